/* Exact convolution of integers, directly or by number-theoretic transforms. */
#ifndef GPUD_COMPUTE_ARRAYS_EXACT_H
#define GPUD_COMPUTE_ARRAYS_EXACT_H

#include "daemon/compute/arrays/geometry.h"

constexpr uint32_t NO_OVERFLOW = UINT32_MAX;

struct exact_convolution {
    const struct geometry *geometry;
    enum method method;
    struct operand signal, filter;
    double largest_product;
    enum slot output; /* int64 */
};

/* All the calls in one computation must have the same geometry, method and largest product. */
void convolve_exactly(struct engine *engine, const struct exact_convolution *task);

/* The index of the first output that did not fit, or NO_OVERFLOW. Waits for the device. */
uint32_t first_overflow(struct engine *engine);

#endif
