/* The 64 bits of pi that follow a given bit, by Bellard's formula, without the bits before them. */
#ifndef GPUD_COMPUTE_BELLARD_H
#define GPUD_COMPUTE_BELLARD_H

#include "daemon/compute/shape.h"
#include "daemon/device/device.h"

struct bellard {
    struct device *device;
    struct kernel narrow, wide;
    cl_mem total;
    unsigned lanes;
    uint64_t exponent;
    uint64_t next_term, end_term;
    uint64_t narrow_terms; /* the first so many have 32-bit denominators */
};

/* `position` is at least 64. */
void bellard_init(struct bellard *series, struct device *device, const struct shape *shape,
                  uint64_t position);
void bellard_destroy(struct bellard *series);

/* Queues up to `terms` more terms, and tells whether those were the last. */
bool bellard_advance(struct bellard *series, uint64_t terms);

/* The fraction of 2^position * pi, times 2^64, to within 2. Waits for the device. */
uint64_t bellard_fraction(struct bellard *series);

#endif
