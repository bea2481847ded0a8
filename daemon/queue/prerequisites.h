/* Jobs that wait for others, through `after` or for a result.
 *
 * While a job is unfinished, its prerequisites stay in memory and cannot be removed. If one fails
 * or is cancelled, the job fails and blames it; if that one is retried, so is the job. */
#ifndef GPUD_QUEUE_PREREQUISITES_H
#define GPUD_QUEUE_PREREQUISITES_H

#include "daemon/queue/queue.h"

constexpr int MAX_PREREQUISITES = 1024;

/* For an unfinished job that has just come into the queue. */
void prerequisites_attach(struct queue *queue, struct job *job);

/* The id of one that is not done yet, or 0. */
int64_t prerequisites_awaited(const struct job *job);

/* Queues a failed or cancelled job again, and then those that failed because of it, as far as
 * their owners may have more. */
void retry_with_dependents(struct queue *queue, struct job *job);

#endif
