/* Which jobs are in memory: every unfinished one, and an ended one only while something is being
 * done to it. */
#ifndef GPUD_QUEUE_LEDGER_H
#define GPUD_QUEUE_LEDGER_H

#include "daemon/queue/saving.h"

void ledger_destroy(struct ledger *ledger);

/* Takes the record over; its owner's account must count it already. `fit` may be nullptr. */
struct job *ledger_adopt(struct ledger *ledger, struct job_record *record, const struct fit *fit);

/* nullptr unless it is in memory. */
struct job *ledger_find(const struct ledger *ledger, int64_t id);

/* For a record just read: a job in memory may have changed since, and stands. Takes it over. */
struct job *ledger_find_or_adopt(struct ledger *ledger, struct job_record *record);

/* Brings a job into memory for the length of a call, now or later. If `job` is nullptr, `error`
 * says why. */
typedef void job_fetched(void *context, struct job *job, const struct error *error);
void ledger_fetch(struct ledger *ledger, int64_t id, job_fetched *fetched, void *context);

/* The visitor must neither bring jobs into memory nor let any go. */
void ledger_each(struct ledger *ledger, void (*visit)(void *context, struct job *job),
                 void *context);

/* Frees the job if it has ended and nothing is being done to it. */
void job_release(struct job *job);

/* Keeps a new job's small inputs in memory, if there is room, so that its start need not wait for
 * the database. job_take_inputs gives them up, or nullptr. */
void job_keep_inputs(struct job *job, struct blob **inputs);
struct blob *job_take_inputs(struct job *job);

#endif
