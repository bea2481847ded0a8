/* slurm --wait: follows a plan's tasks until Slurm has none of them. Ctrl-C leaves them there. */
#ifndef GPUD_CLIENT_SLURM_WAITING_H
#define GPUD_CLIENT_SLURM_WAITING_H

#include "client/slurm/plan.h"

enum exit_status wait_for_tasks(struct plan *plan);

#endif
