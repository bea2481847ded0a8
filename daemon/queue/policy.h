/* Which job runs where, and when. Pure functions of what they are told, the time included.
 *
 * A device has a lane for long jobs and one for short ones, and each lane is shared fairly among
 * the users who want it. Where memory keeps the two from running side by side, they take turns. */
#ifndef GPUD_QUEUE_POLICY_H
#define GPUD_QUEUE_POLICY_H

#include <stddef.h>
#include <stdint.h>

#include "daemon/worker/messages.h"

/* How a user stands in one lane of all the devices. */
struct share {
    unsigned held; /* so many of the user's jobs are running */
    bool is_waiting;

    /* The policy's. */
    double lead; /* recent device seconds, beyond those of the least served user who has jobs */
    bool had_jobs;
};

/* Nobody saves up more credit, by staying away, than it takes to go first once. */
constexpr double NEWCOMER_LEAD = -1e-3;

/* A job that runs, or the first of a line of like ones that wait. */
struct claim {
    int64_t id, uid, priority;
    const struct share *share;
    uint64_t memory;
    uint64_t devices; /* a bit for each place that it fits */
    size_t crowded;   /* 1 + a place where it found the memory taken by another program */
    enum lane lane;
    bool by_administrator, must_run_alone;

    /* If it runs. */
    bool can_checkpoint, is_leaving;
    double seconds, earlier_seconds; /* of this turn, and of those before */
    double progress;
};

enum service { IN_SERVICE, STARTING, DOWN, DISABLED };

struct place {
    enum service service;
    bool is_cpu, suspect;
    int64_t compute_units;
    uint64_t memory;
    struct claim running[LANES]; /* the id is 0 if the lane is free */
    double seconds_since_long;   /* since a long job last left it */
};

struct situation {
    const struct place *places;
    size_t place_count;
    const struct claim *waiting;
    size_t waiting_count;
    double time_slice;
};

/* From the best to the worst. */
enum prospect {
    STARTS_ALONE,
    STARTS_BESIDE,
    AWAITS_DEPARTURE, /* of the other job, which has been told to stop */
    DISPLACES,
    LACKS_ROOM, /* beside the other job */
    GIVES_WAY,  /* to the other job, which waits too */
    LANE_IS_BUSY,
    NOT_IN_SERVICE,
    FITS_NOWHERE,
};

struct verdict {
    enum prospect prospect;
    size_t place;
    const struct claim *other;
};

enum lane policy_lane(double work, bool on_cpu);

/* The best that a waiting job can hope for now. */
struct verdict policy_assess(const struct situation *situation, const struct claim *claim);

/* The waiting job that should now start or displace another, or nullptr. */
const struct claim *policy_next(const struct situation *situation, struct verdict *verdict);

/* Lets time pass for all the shares of one lane. */
void policy_account(struct share *const shares[], size_t count, double seconds);

#endif
