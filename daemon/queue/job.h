/* A job in memory, and the changes of its state. */
#ifndef GPUD_QUEUE_JOB_H
#define GPUD_QUEUE_JOB_H

#include "daemon/queue/account.h"
#include "daemon/queue/roster.h"
#include "daemon/store/store.h"

/* Why a running job was told to stop. A later one outranks an earlier. */
enum stop_cause {
    STOP_NONE,
    STOP_TURN_IS_OVER,
    STOP_SHUTDOWN,
    STOP_TIME_LIMIT,
    STOP_PAUSE,
    STOP_CANCEL
};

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
    struct account *owner;
    enum job_state shown_state; /* clients see a job stop only once that is durable */
    unsigned holders;           /* requests that keep it in memory */
    unsigned dependents;        /* unfinished jobs that wait for it, and so do the same */
    bool removed;

    /* The scheduler's. */
    bool is_blocked;
    unsigned char postponements;
    unsigned char crowded_device; /* 1 + the index of one whose memory another program held */
    enum stop_cause stop;
    enum lane lane;                      /* while it runs */
    struct fit fit;                      /* known once it has been queued */
    struct line *line;                   /* nullptr unless it is ready to start */
    struct prerequisites *prerequisites; /* one allocation */
    double postponed_until;              /* 0 unless it is postponed */
    LIST_ENTRY(job) among_postponed;

    /* The ledger's. */
    struct ledger *ledger;
    TAILQ_HEAD(, job_waiter) waiters;
    LIST_ENTRY(job) among_unsaved;
    struct event *unsaved_events;
    struct blob *small_inputs, *unsaved_result;
    enum { SAVED, SAVING, CHANGED_WHILE_SAVING, SAVE_FAILED } saving;
};

struct event {
    struct event *next;
    double time;
    char message[];
};

/* Fill in the first three, and the store before anything is saved or fetched. */
struct ledger {
    uv_loop_t *loop;
    const char *state_folder;
    const struct roster *roster;
    struct store *store;
    struct accounts accounts;
    void *by_id;
    LIST_HEAD(, job) unsaved, postponed;
    size_t small_input_bytes, unsaved_results;
    uint64_t arrivals[JOB_STATES]; /* in each state, since the daemon started */
};

/* Moves the job to another state and saves it. A failure, pause or cancellation is logged here.
 * A start is not saved yet: nothing depends on it, and it would delay a tiny job's end. */
void job_change(struct job *job, enum job_state state, const char *reason);

/* Gives back what was set aside for a result that turned out smaller. */
void job_refund_disk(struct job *job, int64_t bytes);

/* Sets what its checkpoints count against its owner's disk limit. */
void job_charge_checkpoints(struct job *job, int64_t bytes);

/* `command` is for the log. */
void job_requeue(struct job *job, const char *command);

/* For a job that is done: it fails, so that `retry` computes it again. */
void job_lose_result(struct job *job);

#endif
