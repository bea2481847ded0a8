/* The batch script for a plan's tasks that are to be submitted, and sbatch's options. */
#ifndef GPUD_CLIENT_SLURM_SCRIPT_H
#define GPUD_CLIENT_SLURM_SCRIPT_H

#include "client/slurm/plan.h"

struct batch_script {
    char *text;
    /* The user's, and those that the script rests on. It has them as directives too, so that it
     * can be submitted by hand, but only on the command line do they outrank $SBATCH_*. */
    json_t *options;
};

/* Whatever happens, end with batch_script_clear. */
bool batch_script_write(struct batch_script *script, const struct plan *plan, struct error *error);
void batch_script_clear(struct batch_script *script);

#endif
