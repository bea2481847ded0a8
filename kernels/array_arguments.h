/* The structures that the host passes to the kernels of array jobs. Both C and OpenCL C read this
 * file. No buffer has more than 2^31 elements, so an index is 32 bits, and a negative one wraps. */
#ifndef GPUD_KERNELS_ARRAY_ARGUMENTS_H
#define GPUD_KERNELS_ARRAY_ARGUMENTS_H

#ifndef __OPENCL_VERSION__
#include "kernels/arguments.h"
#include "kernels/dtype.h"
#endif

#define SPAN 2048      /* the elements that a group of an elementwise kernel takes */
#define SMALL_SPAN 256 /* the same, where an element is much work */
#define SURVEY_SPAN (8 * SPAN)
#define SURVEY_SAMPLES 1024
#define CONVOLVED_AXES 3
#define DIRECT_RUN 15  /* outputs of an item; odd, so that items keep to different banks */
#define DIRECT_TAPS 64 /* that are in local memory at a time */
#define DIRECT_UNROLL 8
#define DIRECT_MOST_ROWS 32
#define FFT_LARGEST_RADIX 16
#define FFT_MOST_STAGES 6
#define FFT_PADDED(size) ((size) / 8 * 9) /* a tile with its gaps */

/* The bits of a float or a double, whichever the kernel computes in. */
typedef uint64_t real_bits;

/* 2^96 / n, with which kernels divide a turn by n. */
struct reciprocal {
    uint64_t high;
    uint32_t low, unused;
};

/* For a number below 2^31, number / value is number * multiplier >> shift. */
struct divisor {
    uint32_t value, multiplier, shift;
};

/* Splits each of a line's blocks into `radix` parts of `gap` points. */
struct fft_stage {
    struct divisor radix, gap;
    uint32_t blocks;
    /* Adjacent items take this many adjacent lines, or butterflies along a line. */
    struct divisor adjacent;
    uint32_t along_line;
};

struct fft_pass {
    struct reciprocal turn; /* of length * rest */
    real_bits scale;
    struct fft_stage stage[FFT_MOST_STAGES];
    uint32_t stages, inverse;
    uint32_t length, rest;
    struct divisor stride, columns; /* rest * stride */
    uint32_t lines, width;          /* a group takes `width` vectors of lines */
    uint32_t part_pitch, line_pitch;
    /* Matrix m is first multiplied by factor (m + skipped) / shared, unless that is 0. Each of a
     * factor's elements serves `repeat` adjacent ones. */
    struct divisor factor_shared, factor_repeat;
    uint32_t factor_skipped, unused;
};

/* Index i below `size` reads index (i + shift) % length, or is zero from `length` on. */
struct view_axis {
    uint32_t size, length, shift, stride;
};

struct gather_pass {
    struct view_axis axis[MAX_RANK]; /* the last one first */
    uint32_t rank, offset, count;
    uint32_t from, to; /* dtypes */
    uint32_t conjugate;
};

/* Data is [outer][length][inner]. */
struct chirp_pass {
    struct reciprocal turn; /* of twice the transform's length */
    uint32_t length, from_length, to_length, inner, count;
    uint32_t inverse;
};

/* Rows of a real signal of `length` points, and of its spectrum. */
struct fold_pass {
    struct reciprocal turn; /* of the length */
    uint32_t length, count;
};

/* The numbers whose keys (kernels/band.cl) are in [low, high). */
struct band {
    uint32_t low, high;
};

/* Position j of block i along an axis is element origin + i * hop + j of the array, provided that
 * it exists and j is in [first, end). */
struct block_axis {
    uint32_t size, length, blocks, hop, origin, first, end;
};

/* The blocks of a stack of arrays. The n-th set of blocks is cut from array
 * n / period * run + n % run, so that one array can meet several filters. */
struct tiling {
    struct block_axis axis[CONVOLVED_AXES];
    uint32_t volume; /* of a block */
    uint32_t twin;   /* a real block's twin, this far along x, is its imaginary part; or 0 */
    uint32_t period, run;
    uint32_t first_block, block_count; /* those in the buffer */
};

struct block_pass {
    real_bits scale[2]; /* their product may not be representable */
    struct tiling tiling;
    struct band band;
    uint32_t is_complex, unused;
};

struct residue_pass {
    struct tiling tiling;
    uint32_t dtype, length, primes, table_rows;
    uint32_t scale[NTT_PRIME_COUNT];
    uint32_t inverse[NTT_PRIME_COUNT]; /* of the product of the primes before each */
};

struct convolved_axis {
    uint32_t signal, filter, output;
    uint32_t start; /* where the output begins in the full convolution */
};

/* Outputs are [pairs][filters][signals][z][y][x]. The signals lack the second of these axes, and
 * the filters the third. */
struct geometry {
    struct convolved_axis axis[CONVOLVED_AXES];
    uint32_t pairs, filters, signals;
};

struct direct_pass {
    struct geometry geometry;
    /* A group takes one of the `stretches` of some rows, with 2^item_bits items for each. */
    uint32_t first_group, item_bits;
    struct divisor stretches, row_groups, height, depth, filters;
    /* A complex convolution is four real ones, each of one part of each array. */
    uint32_t parts, signal_part, filter_part;
};

struct integer_pass {
    struct geometry geometry;
    uint32_t first_output, end_output;
    uint32_t signal_dtype, filter_dtype, may_overflow;
};

#endif
