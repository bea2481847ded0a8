/* What the transforms and convolutions share: a plan that the engine of compute/arrays runs. */
#ifndef GPUD_JOBS_ARRAY_JOB_H
#define GPUD_JOBS_ARRAY_JOB_H

#include "daemon/compute/arrays/convolution.h"
#include "daemon/compute/arrays/transform.h"
#include "daemon/jobs/kind.h"

/* What a kind makes of its parameters. */
struct array_plan {
    computation *compute;
    struct array result;
    union {
        struct transform transform;
        struct convolution convolution;
    } request;
};

struct array_job {
    struct engine engine;
    struct array_plan plan;
    struct array inputs[MAX_INPUTS];
    bool is_recorded;
    struct error failure;
};

/* Reads a list of different axes of an array, each perhaps counted from the end.
 * `count` is 0 if there is none. */
bool take_axes(json_t *request, int rank, int axes[MAX_RANK], int *count, struct error *error);
json_t *axes_to_json(const int *axes, int count);

/* For struct job_kind, which then needs `input_count`, `check`, `plan` and `step`. */
#define ARRAY_KIND                                                                                 \
    .need = array_job_need, .result = array_job_result, .warm_up = array_job_warm_up,              \
    .start = array_job_start, .input = array_job_input, .destroy = array_job_destroy

struct need array_job_need(const struct job_kind *kind, const json_t *params);
struct array array_job_result(const struct job_kind *kind, const json_t *params);
void array_job_warm_up(struct device *device);
void *array_job_start(const struct job_kind *kind, struct device *device, const json_t *params);
struct device_bytes array_job_input(void *job, size_t index);
void array_job_step(void *job, struct step_report *report);
void array_job_destroy(void *job);

#endif
