/* What the host passes to the kernels of `map`. Both C and OpenCL C read this file. */
#ifndef GPUD_KERNELS_MAP_ARGUMENTS_H
#define GPUD_KERNELS_MAP_ARGUMENTS_H

#ifndef __OPENCL_VERSION__
#include "kernels/array_arguments.h"
#endif

#define MAP_SPAN 16384 /* the elements that a group takes, if its items take several runs */
#define INDEX_NAMES 3  /* i, j and k */
#define MAP_TOTAL_BYTES 32
#define NO_FAILURE 0xffffffffU

enum edge { EDGE_ZERO, EDGE_WRAP, EDGE_CLAMP };
enum reduction { NO_REDUCTION, REDUCES_TO_SUM, REDUCES_TO_LEAST, REDUCES_TO_MOST };

/* Axes count from the last, along which an item takes a run of elements. */
struct map_pass {
    struct divisor runs_in_row, lengths[MAX_RANK];
    uint32_t strides[MAX_INPUTS][MAX_RANK]; /* 0 where an input is broadcast */
    uint32_t is_along[INDEX_NAMES][MAX_RANK];
    uint32_t rank, count, runs;
    uint32_t skew_mask; /* if not 0, a row's first run ends early, so that the others are aligned */
    uint32_t groups, first_group, turns; /* an item takes a run in each turn */
    uint32_t step;
};

/* The failures are the first step in which a check failed, and then the first element of that step
 * at which each check did. */
enum { FAILED_STEP, FAILED_POSITIONS };

#endif
