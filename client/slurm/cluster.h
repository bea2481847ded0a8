/* What gpuctl asks of Slurm, through its commands. An id is "123", or "123_4" in an array. */
#ifndef GPUD_CLIENT_SLURM_CLUSTER_H
#define GPUD_CLIENT_SLURM_CLUSTER_H

#include "common/error.h"
#include "common/json.h"

/* `options` is a list of words for sbatch. The id is 0 if it only tested, as with --test-only. */
bool cluster_submit(const json_t *options, const char *script, int64_t *id, struct error *error);

/* The user's jobs that have not ended, by id, each with a "state" such as "PENDING" and Slurm's
 * "reason" for it; or nullptr. */
json_t *cluster_queue(struct error *error);

/* That of the batch job in which this runs, or nullptr. The caller frees it. */
char *cluster_own_id(void);
bool cluster_requeue_self(struct error *error);

#endif
