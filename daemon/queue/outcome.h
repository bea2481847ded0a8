/* What a worker's messages (worker/messages.h), or its death, mean for its job. */
#ifndef GPUD_QUEUE_OUTCOME_H
#define GPUD_QUEUE_OUTCOME_H

#include "daemon/queue/job.h"

void outcome_begin(struct job *job);

/* Any message but "ended". */
void outcome_news(struct job *job, const json_t *message);

/* Returns whether the device is now suspect. */
bool outcome_ended(struct job *job, const json_t *message);

/* `how` completes "its worker ...". */
void outcome_lost(struct job *job, const char *how, bool may_be_to_blame);

#endif
