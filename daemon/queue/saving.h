/* Saves a job's changes in the background, again and again until the disk takes them. */
#ifndef GPUD_QUEUE_SAVING_H
#define GPUD_QUEUE_SAVING_H

#include "daemon/queue/job.h"

/* Adds to the job's log, with its next save. */
PRINTF_LIKE(2)
void job_log(struct job *job, const char *format, ...);

/* Takes over a small result, if there is one, to be saved with the job. */
void job_take_result(struct job *job, struct blob **result);

void job_save(struct job *job);
void ledger_retry_saves(struct ledger *ledger);
void job_drop_unsaved(struct job *job);

void job_watch(struct job *job, struct job_waiter *waiter);
void job_unwatch(struct job_waiter *waiter);

#endif
