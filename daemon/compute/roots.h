/* The twiddle tables of the transform. Each has a part for every prime and direction. */
#ifndef GPUD_COMPUTE_ROOTS_H
#define GPUD_COMPUTE_ROOTS_H

#include "daemon/device/device.h"

struct root_tables {
    uint32_t rows;    /* entries in a part of `roots`, and in one level of a part of `row_roots` */
    cl_mem roots;     /* root(i) and its Shoup quotient; the roots are in bit-reversed order */
    cl_mem row_roots; /* root(row << level) * 2^32, for each level of a row */
};

/* Tables for transforms of up to `rows` rows, a power of two, of 2^row_bits cells. */
struct root_tables root_tables_create(struct device *device, uint32_t rows, unsigned row_bits,
                                      unsigned primes);
void root_tables_destroy(struct root_tables *tables);

uint64_t root_tables_bytes(uint32_t rows, unsigned row_bits, unsigned primes);

#endif
