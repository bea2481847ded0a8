/* The ledger of jobs and the stations that run them, from the daemon's start to its stop. */
#ifndef GPUD_QUEUE_QUEUE_H
#define GPUD_QUEUE_QUEUE_H

#include "daemon/queue/station.h"

struct queue_options {
    const char *state_folder;
    struct station_options stations;
    double time_slice;
    int64_t most_unfinished; /* jobs of one user */
};

struct queue {
    struct ledger ledger;
    struct queue_options options;
    struct station *stations;
    size_t station_count;
    double accounted_at; /* of clock_seconds: the shares are up to date until then */
    uv_timer_t ticker;
    unsigned ticks;
    bool stopping;
    double seconds_to_stop;
    void (*stopped)(struct queue *queue);
};

/* Loads the unfinished jobs, hands the database to the store's thread and starts the workers. */
bool queue_start(struct queue *queue, uv_loop_t *loop, struct database *database,
                 const struct roster *roster, struct queue_options options, struct error *error);

/* Checkpoints the running jobs, ends the workers, and calls `stopped`. Called again, it does not
 * wait for the checkpoints. Once the loop has run dry, call queue_destroy. */
void queue_stop(struct queue *queue, void (*stopped)(struct queue *queue));
void queue_destroy(struct queue *queue);

/* nullptr if there is none. */
struct station *queue_station(const struct queue *queue, const char *device_id);

#endif
