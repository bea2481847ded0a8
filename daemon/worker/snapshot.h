/* A job's state on its way to and from a checkpoint. */
#ifndef GPUD_WORKER_SNAPSHOT_H
#define GPUD_WORKER_SNAPSHOT_H

#include "daemon/worker/workshop.h"

/* A copy on the device, so that the job can go on while it is written. Starts zeroed. */
struct snapshot {
    int64_t step;
    char *description;
    struct device_bytes parts[MAX_STATE_PARTS];
};

/* Waits for the device. */
void snapshot_take(struct snapshot *snapshot, const struct assignment *assignment,
                   const struct saved_state *state);
void snapshot_release(struct snapshot *snapshot);
uint64_t snapshot_size(const struct snapshot *snapshot);

/* Runs off the stepping thread. */
bool snapshot_write(const struct snapshot *snapshot, struct assignment *assignment,
                    struct error *error);

/* The job as it was at a checkpoint, or nullptr. Calls `pulse` now and then, since it may take
 * long. */
void *snapshot_restore(struct assignment *assignment, int64_t step,
                       void (*pulse)(struct assignment *), struct error *error);

/* Whether `at_risk` seconds of work are worth a checkpoint, if the last took `cost` seconds to
 * write. A negative interval asks for the default rule. */
bool checkpoint_is_due(double interval, double at_risk, double cost);

#endif
