/* slurm --wait: follows a plan's tasks until Slurm has none of them. Ctrl-C leaves them there. */
#ifndef GPUD_CLIENT_SLURM_VIGIL_H
#define GPUD_CLIENT_SLURM_VIGIL_H

#include "client/slurm/plan.h"

enum exit_status keep_vigil(struct plan *plan);

#endif
