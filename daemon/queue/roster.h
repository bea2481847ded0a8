/* Which devices the daemon uses, as decided at start-up, and which of them a job fits. */
#ifndef GPUD_QUEUE_ROSTER_H
#define GPUD_QUEUE_ROSTER_H

#include "daemon/jobs/kind.h"
#include "daemon/store/records.h"
#include "daemon/worker/messages.h"

struct roster {
    struct device_record devices[MAX_DEVICES];
    size_t count;
    uint64_t memory_cap;   /* 0 for none */
    const char *solo_kind; /* nullptr unless it is a solo daemon (common/solo.h) */
};

struct fit {
    uint64_t devices;  /* a bit for each of the roster's */
    uint64_t fallback; /* CPUs, on which a job that is short on its GPUs would be long */
    uint64_t memory, result_bytes;
    enum lane lane;
    bool has_checkpoints;
};

/* `selection` is "all", ids with commas between, or nullptr: every GPU, or with no GPU the CPUs.
 * A GPU that was used before counts even if it is missing now, unless it was disabled, or
 * the daemon is a solo one, whose folder moves between hosts. */
bool roster_draw_up(struct roster *roster, struct database *database, const char *selection,
                    struct error *error);

struct room roster_capacity(const struct roster *roster, size_t index);

/* `wanted` is a device's id, or nullptr for any. */
struct fit roster_fit(const struct roster *roster, struct need need, const char *wanted);

#endif
