/* What a worker's messages (worker/messages.h), or its death, mean for its job. */
#ifndef GPUD_QUEUE_OUTCOME_H
#define GPUD_QUEUE_OUTCOME_H

#include "daemon/queue/ledger.h"

/* What is known of the attempt that a job is running. Times are in the job's compute_seconds. */
struct attempt_notes {
    double started_at, turn_began_at;
    double first_progress, first_progress_at; /* 0 until it reports any */
    double eta_seconds;
};

/* Any message but "ended". */
void outcome_news(struct job *job, struct attempt_notes *notes, const json_t *message);

/* Takes a small result over. Returns whether the device is now suspect. */
bool outcome_ended(struct job *job, struct attempt_notes *notes, const json_t *message,
                   struct blob **attachment);

/* It is tried again later, and each time later still. */
void outcome_postponed(struct job *job, const char *reason);

/* `how` completes "its worker ...". */
void outcome_lost(struct job *job, const char *how, bool may_be_to_blame);

#endif
