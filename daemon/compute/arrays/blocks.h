/* Cuts a convolution into cyclic ones of equal blocks (overlap-save). The whole convolution as one
 * block is a case of that. */
#ifndef GPUD_COMPUTE_ARRAYS_BLOCKS_H
#define GPUD_COMPUTE_ARRAYS_BLOCKS_H

#include "daemon/compute/arrays/geometry.h"

/* Blocks are transformed about this many points at a time, which bounds the memory. */
constexpr uint64_t POINTS_AT_A_TIME = 1 << 24;

struct blocks {
    bool are_possible;
    struct tiling signals, filters, outputs;
    uint64_t for_each_filter;
    unsigned passes; /* of an FFT, on most devices */
};

/* With `twins`, two real blocks make one complex one. A block has `most_points` at most. */
struct blocks blocks_for(const struct geometry *geometry, bool twins, uint64_t most_points);

/* Picks the blocks that a kernel works on, and returns its grid. */
struct grid tiling_select(struct tiling *tiling, uint64_t first, uint64_t count);

#endif
