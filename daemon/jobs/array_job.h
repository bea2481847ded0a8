/* What the kinds of job on arrays share. Their parameters hold "inputs", a description of each. */
#ifndef GPUD_JOBS_ARRAY_JOB_H
#define GPUD_JOBS_ARRAY_JOB_H

#include "daemon/compute/arrays/engine.h"
#include "daemon/jobs/kind.h"

struct array_job {
    struct engine engine;
    computation *compute;
    struct array inputs[MAX_INPUTS], result;
    bool is_recorded;
    struct error failure;
    max_align_t request[]; /* the computation's */
};

struct array job_input(const json_t *params, size_t index);

/* Reads a list of different axes of an array, each perhaps counted from the end.
 * `count` is 0 if there is none. */
bool take_axes(json_t *request, int rank, int axes[MAX_RANK], int *count, struct error *error);
json_t *axes_to_json(const int *axes, int count);

struct room array_job_need(computation *compute, const void *request, struct array result);

/* The request is copied. */
struct array_job *array_job_start(struct device *device, const json_t *params, computation *compute,
                                  const void *request, size_t request_size, struct array result);

/* For struct job_kind. */
void array_job_warm_up(struct device *device);
struct device_bytes array_job_input(void *job, size_t index);
void array_job_step(void *job, struct step_report *report);
void array_job_destroy(void *job);

#endif
