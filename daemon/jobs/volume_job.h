/* What `render` and `mesh` share. Their parameters hold "inputs", "inside", and "spacing" if it was
 * given. */
#ifndef GPUD_JOBS_VOLUME_JOB_H
#define GPUD_JOBS_VOLUME_JOB_H

#include "daemon/compute/volumes/volume.h"
#include "daemon/jobs/kind.h"

/* A job's own structure starts with this. */
struct volume_job {
    struct volume volume;
    bool is_prepared;
    struct error failure;
};

/* The input as a volume. It takes "spacing" and "inside" out of `request`. */
bool take_volume(json_t *request, const struct array *input, struct array *volume,
                 enum inside *inside, struct error *error);

/* The same for checked parameters. */
void job_volume(const json_t *params, struct volume *volume, enum inside *inside);

/* A level or a bound must be one that a float can hold. */
bool check_value(double value, const char *key, struct error *error);

/* Adds the volume's own to what a job needs besides. */
struct need volume_job_need(const struct volume *volume, uint64_t memory, uint64_t result_bytes,
                            double work);

void volume_job_warm_up(struct device *device);
void volume_job_load(struct volume_job *job, struct device *device);
struct device_bytes volume_job_input(void *job, size_t index);
void volume_job_fail(struct volume_job *job, struct step_report *report);
void volume_job_finish(struct volume_job *job, struct device_bytes result,
                       struct step_report *report);

#endif
