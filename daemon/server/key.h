/* A submit whose key an earlier job has. It is answered with that job, or refused. */
#ifndef GPUD_SERVER_KEY_H
#define GPUD_SERVER_KEY_H

#include "daemon/server/inputs.h"
#include "daemon/store/records.h"

/* The jobs that give the inputs may be gone by now, but the earlier one knows their results. */
bool key_describes_inputs(const struct job_record *earlier, struct inputs *inputs,
                          struct error *error);

/* The inputs' bytes are compared once the record has their checksums. */
bool key_fits(const struct job_record *earlier, const struct job_record *record,
              struct error *error);

#endif
