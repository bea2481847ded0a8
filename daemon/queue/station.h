/* A device, its worker, and the jobs in its lanes. It carries out what the scheduler decides. */
#ifndef GPUD_QUEUE_STATION_H
#define GPUD_QUEUE_STATION_H

#include "daemon/queue/outcome.h"
#include "daemon/queue/supervisor.h"

struct station_options {
    double checkpoint_interval; /* negative: the default rule */
    double stall_seconds;
};

struct berth {
    struct job *job;
    struct attempt_notes notes;
    bool is_sent, has_begun;
    uint64_t starts;
};

struct station {
    struct supervisor supervisor;
    struct ledger *ledger;
    const struct station_options *options;
    size_t index;                             /* in the roster */
    void (*changed)(struct station *station); /* a lane is free, or the worker has come or gone */

    struct berth berths[LANES];
    double long_left_at; /* of clock_seconds */
    uint64_t displacements;
    bool is_closing;
};

/* Fill in ledger, options, index and changed first. */
void station_open(struct station *station);

/* Checkpoints its jobs. Call supervisor_stop when they have gone. */
void station_close(struct station *station);

void station_start_job(struct station *station, enum lane lane, struct job *job);

/* Tells a running job to stop. Its state changes when it has. */
void station_stop_job(struct station *station, struct job *job, enum stop_cause cause);

unsigned station_load(const struct station *station);
uint64_t station_memory_used(const struct station *station);

/* ok, starting, suspect, disabled, missing or failing. */
const char *station_health(const struct station *station);

#endif
