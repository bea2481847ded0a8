/* Tells the policy how things stand, and has the stations do what it decides. */
#ifndef GPUD_QUEUE_SCHEDULER_H
#define GPUD_QUEUE_SCHEDULER_H

#include "daemon/queue/queue.h"

/* Starts whatever can start now. Call it after anything that may allow that. */
void schedule(struct queue *queue);

/* Why a queued job is not running. The caller frees it. */
char *wait_reason(const struct queue *queue, const struct job *job);

#endif
