/* Writes a submit's inputs to the spool as they arrive, without holding up the loop. */
#ifndef GPUD_SERVER_UPLOAD_H
#define GPUD_SERVER_UPLOAD_H

#include "daemon/server/inputs.h"
#include "daemon/server/request.h"

/* `error` is NULL if all the inputs are in the spool, and as durable as the record asks. */
typedef void upload_done(void *context, const struct error *error);

/* Fills in the record's `upload` and `checksums`. It and the inputs must last until `done`. */
void upload_start(struct request *request, const struct inputs *inputs, struct job_record *record,
                  upload_done *done, void *context);

/* Removes the files of an upload that no job will use. */
void upload_discard(const struct ledger *ledger, int64_t upload);

#endif
