/* A submit's parameters, read and checked. */
#ifndef GPUD_SERVER_JOB_FORM_H
#define GPUD_SERVER_JOB_FORM_H

#include "daemon/base/blob.h"
#include "daemon/queue/queue.h"
#include "daemon/server/inputs.h"

struct job_form {
    struct job_record record;
    const struct job_kind *kind;
    uint64_t size; /* of the bytes that the request says will follow it */
    struct inputs inputs;
    json_t *prerequisites; /* their ids */
    struct fit fit;
    struct blob *small_inputs;
};

/* Takes all that is not the kind's own. Whatever happens, end with form_clear. */
bool form_read(struct job_form *form, json_t *params, struct error *error);

/* Reads the rest, once the inputs that are other jobs' results have been filled in. The job
 * must fit a device of `queue`, unless that is nullptr. */
bool form_check(struct job_form *form, json_t *params, const struct queue *queue,
                struct error *error);

void form_clear(struct job_form *form);

#endif
