/* How a length is cut into passes, and a pass into stages. */
#ifndef GPUD_COMPUTE_ARRAYS_FFT_PLAN_H
#define GPUD_COMPUTE_ARRAYS_FFT_PLAN_H

#include "daemon/compute/arrays/divisor.h"

constexpr int MAX_PASSES = 8;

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

/* Fills in a pass's stages from its length, but for which items are adjacent. No even radix is
 * above `largest`, which is at least 4. */
void choose_stages(struct fft_pass *pass, uint32_t largest);

#endif
