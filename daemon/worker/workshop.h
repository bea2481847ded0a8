/* What a lane of a worker has, and what it knows of the job it was given. */
#ifndef GPUD_WORKER_WORKSHOP_H
#define GPUD_WORKER_WORKSHOP_H

#include <stdatomic.h>

#include "daemon/device/conveyor.h"
#include "daemon/jobs/kind.h"
#include "daemon/worker/mailbox.h"

struct workshop {
    uv_loop_t loop;
    struct mailbox daemon;
    const char *state_folder;
    struct device *device;
    struct conveyor *conveyor; /* for one background task at a time */
    struct attempt *attempt;
};

struct assignment {
    struct workshop *workshop;
    int64_t job;
    const struct job_kind *kind;
    json_t *params, *inputs;
    struct blob *small_inputs;
    atomic_bool abandon; /* tells a background task that its file is no longer wanted */
    atomic_uint chunks;  /* counts those that background tasks have taken */
};

/* For a background task: false if it should give up. */
static inline bool assignment_takes_chunk(struct assignment *assignment)
{
    assignment->chunks++;
    return !assignment->abandon;
}

#endif
