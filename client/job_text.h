/* Jobs in words: from the command line to a submit's parameters, and from a job object back. */
#ifndef GPUD_CLIENT_JOB_TEXT_H
#define GPUD_CLIENT_JOB_TEXT_H

#include "client/invocation.h"
#include "common/json.h"

/* NULL on an error. */
json_t *job_from_words(const struct invocation *invocation, struct error *error);

/* Such as "pi 270,000,000". The caller frees it. */
char *job_summary(const json_t *job);

bool job_has_ended(const json_t *job);

/* True if it is done. Otherwise the error says what became of it. */
bool job_succeeded(const json_t *job, struct error *error);

/* Prints a line of help for each kind of job. */
void print_job_kinds(void);

#endif
