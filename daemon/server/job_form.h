/* A submit's parameters, read and checked. */
#ifndef GPUD_SERVER_JOB_FORM_H
#define GPUD_SERVER_JOB_FORM_H

#include "daemon/server/inputs.h"
#include "daemon/server/request.h"

struct job_form {
    struct job_record record;
    const struct job_kind *kind;
    struct inputs inputs;
    json_t *prerequisites; /* their ids */
    struct fit fit;
    struct blob *small_inputs;
};

/* Reads all that is not the kind's own. `has_bytes` is false if none follow the request, whatever
 * its size says. Whatever happens, end with form_clear. */
bool form_read(struct job_form *form, struct request *request, bool has_bytes, struct error *error);

/* Reads the rest, once the inputs that are other jobs' results have been filled in. */
bool form_check(struct job_form *form, const struct request *request, struct error *error);

void form_clear(struct job_form *form);

#endif
