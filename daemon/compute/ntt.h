/* Cyclic convolution modulo several primes, by number-theoretic transforms.
 *
 * Data is one plane of 32-bit residues for each prime. The last NTT_TOP_LEVELS inverse levels are
 * the caller's, who fuses them with its own way out of residues. */
#ifndef GPUD_COMPUTE_NTT_H
#define GPUD_COMPUTE_NTT_H

#include "daemon/compute/roots.h"
#include "daemon/compute/shape.h"
#include "kernels/arguments.h"

constexpr uint32_t NTT_MAX_LENGTH = 1 << 29; /* what five primes can hold of two limbs' products */

/* A length is cell * 2^bits, with a cell of 5 to 9 words, so lengths are at most 20% apart. */
struct ntt_plan {
    uint32_t length;
    unsigned cell, bits;
    unsigned depth; /* the levels of the transform: `bits`, unless the primes run out of roots */
};

struct ntt {
    struct device *device;
    struct shape shape;
    unsigned primes; /* it uses the first so many */
    struct root_tables tables;
    struct kernel split, columns_forward, columns_inverse, rows[NTT_MAX_CELL + 1];
    struct kernel few_rows[NTT_MAX_CELL + 1];
};

/* The shortest plan with at least this many points. */
struct ntt_plan ntt_plan_for(const struct shape *shape, uint32_t points);

size_t ntt_planes_bytes(struct ntt_plan plan, unsigned primes);
uint64_t ntt_tables_bytes(const struct shape *shape, uint32_t max_points, unsigned primes);

void ntt_init(struct ntt *ntt, struct device *device, const struct shape *shape,
              uint32_t max_points, unsigned primes);
void ntt_destroy(struct ntt *ntt);

/* One of these readies `data` for ntt_transform or ntt_multiply. The first fills LIMB_PRIMES
 * planes, with each limb divided by 2^32. For the second, the caller has done the top levels. */
void ntt_begin_with_limbs(struct ntt *ntt, struct ntt_plan plan, cl_mem data, cl_mem limbs,
                          struct span span);
void ntt_begin_with_residues(struct ntt *ntt, struct ntt_plan plan, cl_mem data);

/* Turns `data` into its spectrum. */
void ntt_transform(struct ntt *ntt, struct ntt_plan plan, cl_mem data);

/* These leave in `data` a convolution, times 2^(depth - 32). If `kept` is not nullptr, it receives
 * the spectrum of what `data` was. */
void ntt_multiply(struct ntt *ntt, struct ntt_plan plan, cl_mem data, cl_mem spectrum, cl_mem kept);
void ntt_square(struct ntt *ntt, struct ntt_plan plan, cl_mem data, cl_mem spectrum);

#endif
