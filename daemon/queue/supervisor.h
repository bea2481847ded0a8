/* Keeps one worker process alive for one device: starts it, notices when it dies or stalls, and
 * starts another. It knows nothing of jobs beyond whether each lane has one. */
#ifndef GPUD_QUEUE_SUPERVISOR_H
#define GPUD_QUEUE_SUPERVISOR_H

#include "daemon/store/records.h"
#include "daemon/worker/mailbox.h"
#include "daemon/worker/messages.h"

struct supervisor;

struct supervisor_events {
    void (*ready)(struct supervisor *supervisor);
    void (*message)(struct supervisor *supervisor, enum lane lane, const json_t *message,
                    struct blob **attachment);
    /* `how` completes "its worker ...". Also called when the worker had no job. */
    void (*lost)(struct supervisor *supervisor, const char *how);
};

/* How long a lane has been silent, and how long it may be. */
struct expectation {
    bool is_pending; /* a message is due */
    double silence, patience;
};

struct supervisor {
    struct device_record device;
    enum { WORKER_DOWN, WORKER_STARTING, WORKER_READY, WORKER_LEAVING } state;
    bool missing;
    char *trouble; /* why the last start failed; nullptr once one succeeds */
    uint64_t starts;

    const struct supervisor_events *events;
    uv_loop_t *loop;
    const char *state_folder, *solo_kind;
    double stall_seconds;
    struct worker_process *process;
    struct expectation expectations[LANES];
    double restart_in, restart_delay;
    bool stalled, stopping;
};

/* Fill in the device, and the fields from `events` to `stall_seconds`, first. */
void supervisor_start(struct supervisor *supervisor);

/* The worker is gone once the loop has run dry. Keep ticking until then. */
void supervisor_stop(struct supervisor *supervisor);

/* Time is counted in ticks, so that a daemon that was itself suspended blames no worker. */
void supervisor_tick(struct supervisor *supervisor, double seconds);

/* Takes the message over. A "start" makes the lane busy until it says "ended". */
void supervisor_send(struct supervisor *supervisor, enum lane lane, json_t *message,
                     const struct blob *attachment);

#endif
