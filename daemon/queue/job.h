/* Jobs in memory, and the ledger that keeps them in step with the database.
 *
 * An unfinished job is always in memory; an ended one only while something is being done to it.
 * Changes are saved in the background, again and again until the disk takes them. */
#ifndef GPUD_QUEUE_JOB_H
#define GPUD_QUEUE_JOB_H

#include "daemon/jobs/kind.h"
#include "daemon/store/records.h"
#include "daemon/store/store.h"

/* Why a running job was told to stop. A later one outranks an earlier. */
enum stop_cause { STOP_NONE, STOP_SHUTDOWN, STOP_TIME_LIMIT, STOP_PAUSE, STOP_CANCEL };

#define RESULT_IS_DAMAGED "its stored result is damaged; retry computes it again"

struct job;

/* Woken each time the job's changes have all been saved, or could not be. */
struct job_waiter {
    void (*wake)(struct job_waiter *waiter, struct job *job, const struct error *error);
    struct job *watched;
    TAILQ_ENTRY(job_waiter) link;
};

struct job {
    struct job_record record;
    enum job_state shown_state; /* clients see a job stop only once that is durable */
    struct room need;
    unsigned holders;    /* requests that keep it in memory */
    unsigned dependents; /* unfinished jobs that wait for it, and so do the same */
    bool removed;

    /* The scheduler's. */
    struct prerequisites *prerequisites; /* one allocation */
    enum stop_cause stop;
    double postponed_until, postponement;
    double earlier_seconds, eta_seconds;
    struct {
        double progress, seconds;
    } first_report;

    /* The ledger's. */
    struct ledger *ledger;
    TAILQ_HEAD(, job_waiter) waiters;
    bool is_blocked;
    TAILQ_ENTRY(job) in_line;
    LIST_ENTRY(job) among_unsaved;
    json_t *unsaved_events;
    enum { SAVED, SAVING, CHANGED_WHILE_SAVING, SAVE_FAILED } saving;
};

struct ledger {
    uv_loop_t *loop;
    struct store *store;
    const char *state_folder;
    void *by_id;
    TAILQ_HEAD(job_line, job)
    line; /* the queued jobs that are not blocked, by priority and then by age */
    LIST_HEAD(, job) unsaved;
};

void ledger_init(struct ledger *ledger, uv_loop_t *loop, const char *state_folder);
void ledger_destroy(struct ledger *ledger);

/* Takes the record over. */
struct job *ledger_adopt(struct ledger *ledger, struct job_record *record);

/* NULL unless it is in memory. */
struct job *ledger_find(const struct ledger *ledger, int64_t id);

/* For a record just read: a job in memory may have changed since, and stands. Takes it over. */
struct job *ledger_find_or_adopt(struct ledger *ledger, struct job_record *record);

/* Brings a job into memory for the length of a call, now or later. If `job` is NULL, `error` says
 * why. */
typedef void job_fetched(void *context, struct job *job, const struct error *error);
void ledger_fetch(struct ledger *ledger, int64_t id, job_fetched *fetched, void *context);

/* The visitor must neither bring jobs into memory nor let any go. */
void ledger_each(struct ledger *ledger, void (*visit)(void *context, struct job *job),
                 void *context);

void ledger_retry_saves(struct ledger *ledger);

/* Frees the job if it has ended and nothing is being done to it. */
void job_release(struct job *job);

/* Adds to the job's log, with its next save. */
void job_log(struct job *job, const char *format, ...) PRINTF_LIKE(2);
void job_save(struct job *job);

/* Moves the job to another state and saves it. A failure, pause or cancellation is logged here. */
void job_change(struct job *job, enum job_state state, const char *reason);

/* A blocked job waits for others, and is kept out of the line so that it slows nobody. */
void job_block(struct job *job, bool is_blocked);

/* `command` is for the log. */
void job_requeue(struct job *job, const char *command);

/* For a job that is done: it fails, so that `retry` computes it again. */
void job_lose_result(struct job *job);

void job_watch(struct job *job, struct job_waiter *waiter);
void job_unwatch(struct job_waiter *waiter);

#endif
