/* The files that a list's jobs read and write. They run in any order and more than once, so no file
 * may be written by one and used by another, nor be a job's own input. */
#ifndef GPUD_CLIENT_SLURM_CLAIMS_H
#define GPUD_CLIENT_SLURM_CLAIMS_H

#include "client/payload.h"
#include "common/json.h"

/* `claims` starts as an empty object. False if the job clashes with one before it. */
bool claim_files(json_t *claims, const struct payload *inputs, const char *result,
                 struct error *error);

/* One path for all the spellings of a file that need not exist yet. The caller frees it. */
char *real_place(const char *path);

#endif
