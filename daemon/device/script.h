/* Launches that are recorded now and queued later, a few at a time. A computation can then be
 * written from start to end, and still be run in steps. */
#ifndef GPUD_DEVICE_SCRIPT_H
#define GPUD_DEVICE_SCRIPT_H

#include "daemon/device/device.h"

/* Starts zeroed. */
struct script {
    struct recorded_launch **launches;
    size_t count, capacity, played;
};

/* The arguments' bytes are copied. */
void script_add(struct script *script, struct kernel kernel, struct grid grid,
                const struct argument *arguments);

/* Queues the next `most` launches, and tells whether any are left. */
bool script_play(struct script *script, struct device *device, size_t most);

void script_clear(struct script *script);

#endif
