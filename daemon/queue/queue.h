/* The scheduler: gives queued jobs to free devices, and stops them when it must. */
#ifndef GPUD_QUEUE_QUEUE_H
#define GPUD_QUEUE_QUEUE_H

#include "daemon/queue/job.h"
#include "daemon/queue/policy.h"
#include "daemon/queue/roster.h"
#include "daemon/queue/supervisor.h"

struct queue_options {
    const char *state_folder;
    uint64_t device_memory;     /* 0: no cap */
    double checkpoint_interval; /* negative: the default rule */
    double stall_seconds;
};

/* A device, its worker and the job on it. */
struct station {
    struct supervisor supervisor;
    struct queue *queue;
    struct room capacity;
    struct job *job;
    bool job_has_begun;
};

struct queue {
    struct ledger ledger;
    struct queue_options options;
    struct station *stations;
    size_t station_count;
    uv_timer_t ticker;
    unsigned ticks;
    bool stopping;
    double seconds_to_stop;
    void (*stopped)(struct queue *queue);
};

/* Loads the unfinished jobs, then hands the database to the store's thread and starts the workers.
 */
bool queue_start(struct queue *queue, uv_loop_t *loop, struct database *database,
                 const struct roster *roster, struct queue_options options, struct error *error);

/* Checkpoints the running jobs, ends the workers, and calls `stopped`. Called again, it does not
 * wait for the checkpoints. Once the loop has run dry, call queue_destroy. */
void queue_stop(struct queue *queue, void (*stopped)(struct queue *queue));
void queue_destroy(struct queue *queue);

/* Starts whatever can start now. */
void queue_dispatch(struct queue *queue);

/* Tells a running job to stop. Its state changes when it has. */
void queue_stop_job(struct queue *queue, struct job *job, enum stop_cause cause);

/* NULL if there is none. */
struct station *queue_station(const struct queue *queue, const char *device_id);

/* Why a queued job is not running. The caller frees it. */
char *queue_wait_reason(const struct queue *queue, const struct job *job);

#endif
