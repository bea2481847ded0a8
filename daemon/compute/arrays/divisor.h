/* Numbers prepared so that a kernel can divide by them with a multiplication. */
#ifndef GPUD_COMPUTE_ARRAYS_DIVISOR_H
#define GPUD_COMPUTE_ARRAYS_DIVISOR_H

#include "kernels/array_arguments.h"

/* 0 gives one whose value says that there is none. */
struct divisor divisor_of(uint32_t value);

struct reciprocal reciprocal_of(uint64_t n);

#endif
