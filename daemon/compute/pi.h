/* Digits of pi, computed and checked in steps. */
#ifndef GPUD_COMPUTE_PI_H
#define GPUD_COMPUTE_PI_H

#include "daemon/compute/pi_check.h"

constexpr int PI_GUARD_DIGITS = 18;

struct pi_request {
    uint64_t digits;
    bool hex;
    unsigned guard_digits; /* doubled whenever they cannot settle the last digit */
};

enum pi_phase {
    PI_ITERATE,
    PI_DIVIDE,
    PI_WRITE,
    PI_EXAMINE,
    PI_SUM_SERIES,
    PI_JUDGE,
    PI_RIGHT,
    PI_WRONG
};

struct pi {
    struct pi_request request;
    enum pi_phase phase; /* what the next step does */
    const char *objection;
    uint64_t fingerprint; /* of the result, taken before it was checked */
    struct arithmetic arithmetic;
    struct gauss_legendre iteration;
    struct pi_fraction fraction;
    struct digits digits;
    struct pi_check check;
    struct kernel fingerprinter;
};

/* The most digits that the longest transform allows. */
uint64_t pi_max_digits(bool hex);

/* The length of the numbers that a request is computed with. */
int pi_places(struct pi_request request);

/* The device memory that a request takes, and its largest buffer. */
uint64_t pi_bytes(struct pi_request request);
uint64_t pi_largest_buffer(struct pi_request request);

/* Builds or loads every kernel that any request needs. */
struct pi *pi_create(struct device *device, const struct shape *shape, struct pi_request request);
void pi_destroy(struct pi *pi);

/* Before the first step; see gauss_legendre_skip_to. */
void pi_skip_to(struct pi *pi, int iteration);

/* Queues the next step; the last one waits. Call it until the phase is PI_RIGHT or PI_WRONG. */
void pi_step(struct pi *pi);

/* The share of the time that the steps so far take. */
double pi_progress(const struct pi *pi);

#endif
