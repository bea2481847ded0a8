/* A job that has a daemon to itself: what `run --state-dir` runs, and what `slurm` submits. */
#ifndef GPUD_CLIENT_SOLO_JOB_H
#define GPUD_CLIENT_SOLO_JOB_H

#include "client/fetch.h"
#include "client/job_order.h"
#include "client/solo/digest.h"

struct solo_job {
    struct job_order order;
    /* These do not make it a different job, so they are not in the order. */
    char *name, *device;
    double time_limit;
    char *pattern; /* of -o, or else of its "output"; or nullptr */
    struct destination destination;
    struct digest output_options; /* of the options that change only the result's file */
};

/* The invocation's words are a job's, or one word that is a line of a file of jobs. Whatever
 * happens, end with solo_job_clear. */
bool solo_job_init(struct solo_job *job, const struct invocation *invocation, struct error *error);
void solo_job_clear(struct solo_job *job);

/* Fills {id} and {name} into the pattern, as the daemon cannot, and makes it the destination's. */
void solo_job_number(struct solo_job *job, size_t number);

bool solo_job_read_inputs(struct solo_job *job, struct error *error);

/* Equal for two jobs with the same parameters and the same bytes in their inputs. */
bool solo_job_identify(const struct solo_job *job, enum file_digest way, struct digest *identity,
                       struct error *error);

#endif
