/* Decides at start-up which devices the daemon uses. */
#ifndef GPUD_QUEUE_ROSTER_H
#define GPUD_QUEUE_ROSTER_H

#include "daemon/device/discovery.h"
#include "daemon/store/records.h"

struct roster {
    struct device_record devices[MAX_DEVICES];
    size_t count;
};

/* `selection` is "all", ids with commas between, or NULL: every GPU, or with no GPU the CPUs.
 * A GPU that was used before counts even if it is missing now, unless it was disabled. */
bool roster_draw_up(struct roster *roster, struct database *database, const char *selection,
                    struct error *error);

#endif
