/* The `inputs` of a submit. Each is an array whose bytes follow the request, a small array written
 * in JSON, or another job's result. */
#ifndef GPUD_SERVER_INPUTS_H
#define GPUD_SERVER_INPUTS_H

#include "daemon/jobs/kind.h"

struct inputs {
    size_t count;
    struct array arrays[MAX_INPUTS]; /* those of jobs are for the caller to fill in */
    int64_t jobs[MAX_INPUTS];        /* 0 for an array of the client's */
    void *inline_bytes[MAX_INPUTS];
};

/* Whatever happens, end with inputs_clear. `size` is that of the bytes after the request. */
bool take_inputs_of(const struct job_kind *kind, json_t *params, uint64_t size,
                    struct inputs *inputs, struct error *error);
void inputs_clear(struct inputs *inputs);

/* The bytes of all those that are not other jobs' results. */
uint64_t inputs_own_bytes(const struct inputs *inputs);

/* As a job's parameters hold them. */
json_t *inputs_to_json(const struct inputs *inputs);

#endif
