/* How a length is cut into passes, and a pass into stages. */
#ifndef GPUD_COMPUTE_ARRAYS_FFT_PLAN_H
#define GPUD_COMPUTE_ARRAYS_FFT_PLAN_H

#include <stdbool.h>

#include "kernels/array_arguments.h"

#define MAX_PASSES 8

struct fft_plan {
    unsigned passes;
    uint32_t lengths[MAX_PASSES];
};

/* Whether it has no prime factor above 13. */
bool is_smooth(uint64_t length);

/* A length that is quick to transform, and at most an eighth above `least`. */
uint64_t quick_length(uint64_t least);

/* For a smooth length: the fewest passes of at most `longest` points, as even as they can be. */
struct fft_plan fft_plan_for(uint32_t length, uint32_t longest);

/* Fills in a pass's radices from its length. */
void choose_radices(struct fft_pass *pass);

struct reciprocal reciprocal_of(uint64_t n);

#endif
