/* The structures that the host passes to kernels by value. Both C and OpenCL C read this file. */
#ifndef GPUD_KERNELS_ARGUMENTS_H
#define GPUD_KERNELS_ARGUMENTS_H

#ifdef __OPENCL_VERSION__
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
#else
#include <stdint.h>
#endif

/* The largest primes below 2^30 that have 2^23-th roots of unity. Their product is 2^177.3. */
#define NTT_PRIMES(as)                                                                             \
    as(998244353U), as(897581057U), as(880803841U), as(754974721U), as(645922817U), as(595591169U)
#define NTT_PRIME_COUNT 6
#define LIMB_PRIMES 5 /* those that big numbers use, whose product is 2^148.1 */
#define NTT_MAX_DEPTH 23
#define NTT_MIN_CELL 5
#define NTT_MAX_CELL 9
#define NTT_MAX_LEAF_BITS 3
#define NTT_TOP_LEVELS 3

/* pi = sum over n of (-1)^n / 2^(10n + 6) * sum of weight / (slope * n + offset) */
/* clang-format off */
#define BELLARD_FRACTIONS \
    {-32, 4, 1}, {-1, 4, 3}, {256, 10, 1}, {-64, 10, 3}, {-4, 10, 5}, {-4, 10, 7}, {1, 10, 9}
/* clang-format on */
#define BELLARD_FRACTION_COUNT 7

#define COMBINE_TERMS 3
#define CARRY_HALO 2 /* how many later coefficients a limb depends on */
#define SUM_WORDS 4  /* the 32-bit words of a total that work items add to */

/* The base of the limbs. */
struct radix {
    int64_t base;
    int32_t root;            /* the square root of the base */
    int32_t base_reciprocal; /* 2^90 / base */
    int32_t root_reciprocal; /* 2^60 / root */
    int32_t unused;
};

/* `count` limbs at `offset` in a buffer. The kernel's index i means limb i + shift. */
struct span {
    int32_t offset, count, shift;
};

struct column_pass {
    uint32_t length, table_rows;
    uint32_t stride;         /* vectors from one row of the tile to the next */
    uint32_t height_bits;    /* at least 3 */
    uint32_t width_bits;     /* in vectors */
    uint32_t skipped_levels; /* done by an earlier pass, when fewer than 3 are left */
    struct span limbs;       /* what `split` reads */
};

enum row_mode {
    ROWS_TRANSFORM, /* kept = data */
    ROWS_MULTIPLY,  /* data = data * factor, and kept = data if it is given */
    ROWS_SQUARE,    /* data = factor * factor */
};

struct row_pass {
    uint32_t length, table_rows;
    uint32_t leaf_bits; /* a leaf is 2^leaf_bits cells */
    uint32_t mode, keep;
};

struct join_pass {
    struct radix radix;
    struct span output, addend;
    uint32_t length, table_rows;
    uint32_t extend; /* add to the first output limb instead of replacing it */
    uint32_t scale[LIMB_PRIMES][2];
    /* In base radix.root: the product of all primes but the i-th, and last minus that of all. */
    int32_t cofactor[LIMB_PRIMES + 1][5];
};

struct schoolbook_pass {
    struct radix radix;
    struct span output, addend;
    struct span factor, number; /* the number's shift is for the factor's first limb */
    int32_t weight;
    uint32_t extend, keep;
};

struct combine_pass {
    struct radix radix;
    struct span output, term[COMBINE_TERMS];
    int32_t weight[COMBINE_TERMS];
    uint32_t extend;
};

struct text_pass {
    uint64_t digits; /* the newline follows this many */
    int64_t base;
    int32_t places, hex;
};

struct series_pass {
    uint64_t first_term, end_term;
    uint64_t exponent; /* of term 0 */
};

#endif
