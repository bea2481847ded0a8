/* What has been submitted from a folder, so that a job that Slurm still has is not sent twice. */
#ifndef GPUD_CLIENT_SLURM_REGISTER_H
#define GPUD_CLIENT_SLURM_REGISTER_H

#include "client/slurm/plan.h"

/* Waits until no other command is submitting from the folder. The caller closes `lock`, unless it
 * is -1. */
bool register_lock(const struct plan *plan, int *lock, struct error *error);

/* Gives an id to each unfinished task that Slurm has. False if a different job has its place. */
bool register_consult(struct plan *plan, struct error *error);

/* Gives their ids to the tasks that have been submitted as `id`, and records those of all. */
bool register_submission(struct plan *plan, int64_t id, struct error *error);

#endif
