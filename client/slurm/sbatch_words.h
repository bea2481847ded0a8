/* What the user asks of sbatch, by options or by variables, where that bears on gpuctl's script. */
#ifndef GPUD_CLIENT_SLURM_SBATCH_WORDS_H
#define GPUD_CLIENT_SLURM_SBATCH_WORDS_H

#include "client/invocation.h"

struct sbatch_wishes {
    const char *throttle; /* the word --array=%N, or nullptr */
    bool names_gpus, forbids_requeue, moves_log, only_tests;
};

/* False if they cannot go with the script. */
bool read_sbatch_words(const struct invocation *invocation, struct sbatch_wishes *wishes,
                       struct error *error);

#endif
