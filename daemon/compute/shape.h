/* How the kernels are cut to suit a kind of device. Results never depend on it. */
#ifndef GPUD_COMPUTE_SHAPE_H
#define GPUD_COMPUTE_SHAPE_H

#include "daemon/device/discovery.h"

struct shape {
    unsigned lanes;
    unsigned flat_items; /* in a group of a kernel whose items share nothing */
    unsigned row_bits;   /* 7 or 10 */
    unsigned row_items;
    unsigned few_rows, few_row_items; /* so few would leave most of the device idle */
    unsigned column_lanes, column_items, column_tile_bits, column_max_levels;
    unsigned join_items, join_columns, join_halo;
    unsigned schoolbook_places; /* the longest product that takes no transform */
    unsigned schoolbook_items, schoolbook_columns, schoolbook_terms;
    unsigned seed_places; /* the most that the host computes, for Newton's method to start from */
    unsigned max_depth;   /* of a transform; tests lower it to reach long leaves */

    unsigned array_items; /* in a group of a kernel that goes over an array's elements */
    unsigned fft_lanes, fft_items, fft_tile_bytes;
    unsigned direct_items;
    unsigned map_run, map_run_bytes; /* the most that an item takes of a row at a time */
    unsigned launches_in_step;
    unsigned launch_bits; /* a launch that can be cut has about 2 to this many operations */
};

extern const struct shape shape_cpu, shape_gpu, shape_compact;

/* Without AVX-512, half the lanes are as fast, and halve the shortest transform. The lengths are
 * then shape_compact's, so estimates of memory need not try this one. */
struct shape shape_narrow_cpu(void);

struct shape shape_for(const struct device_info *device);

#endif
