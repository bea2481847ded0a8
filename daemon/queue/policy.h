/* Which device a job should run on. A pure function of what it is told. */
#ifndef GPUD_QUEUE_POLICY_H
#define GPUD_QUEUE_POLICY_H

#include "daemon/jobs/kind.h"

enum availability { DEVICE_FREE, DEVICE_BUSY, DEVICE_STARTING, DEVICE_DOWN, DEVICE_DISABLED };

struct candidate {
    const char *id;
    struct room capacity;
    enum availability availability;
    bool is_cpu, suspect;
    int64_t compute_units;
};

/* The device that the job runs on if that one is free, or else waits for; NULL if it fits none.
 * `wanted` is a device's id, or NULL for any. */
const struct candidate *policy_choose(const struct candidate *candidates, size_t count,
                                      struct room need, const char *wanted);

#endif
