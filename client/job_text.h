/* What a job object says, in words. */
#ifndef GPUD_CLIENT_JOB_TEXT_H
#define GPUD_CLIENT_JOB_TEXT_H

#include "common/error.h"
#include "common/json.h"

/* Such as "pi 270,000,000" or "convolve (2, 48000) @7". The caller frees it. */
char *job_summary(const json_t *job);

bool job_has_ended(const json_t *job);

/* True if it is done. Otherwise the error says what became of it. */
bool job_succeeded(const json_t *job, struct error *error);

#endif
