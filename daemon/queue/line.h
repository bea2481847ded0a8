/* A user's jobs that are ready to start and fit alike, by priority and then by age.
 * The scheduler looks only at the first of each line, so a long queue costs it nothing. */
#ifndef GPUD_QUEUE_LINE_H
#define GPUD_QUEUE_LINE_H

#include "daemon/queue/job.h"

struct line {
    void *jobs; /* a tsearch tree, never empty */
    struct job *first;
    LIST_ENTRY(line) link;
};

/* Puts the job into its line or out of it, as befits it now. */
void line_up(struct job *job);

/* Harmless for a job that is in no line. */
void line_leave(struct job *job);

/* A blocked job waits for others, and is kept out of the line so that it slows nobody. */
void job_block(struct job *job, bool is_blocked);

/* Keeps a queued job out of the line, for twice as long as the last time. */
void job_postpone(struct job *job);
void job_end_postponement(struct job *job);

/* Those whose time has come. */
void ledger_end_postponements(struct ledger *ledger);

#endif
