/* Big fixed-point numbers on the device.
 *
 * The limb at place i counts units of base^-i: place 0 is the integer part, and an integer's other
 * limbs are at negative places. Limbs are signed and near base / 2 at most (see kernels/limbs.cl),
 * so a small number starts with zero limbs, and dropping the last limbs rounds.
 *
 * An operation computes its whole result and writes only the places that its output has. The
 * output's buffer must not be an addend's or a term's; it may be a factor's. Nothing here waits. */
#ifndef GPUD_COMPUTE_BIGNUM_H
#define GPUD_COMPUTE_BIGNUM_H

#include "daemon/compute/ntt.h"
#include "daemon/compute/radix.h"

/* Places [first, end), from limb `offset` of a buffer. */
struct big {
    cl_mem buffer;
    int offset, first, end;
};

/* A number that is ready to be a factor. If its products are long it is transformed, and they are
 * modulo base^plan.length - 1. If they are short, the plan's length is 0 and the first reads the
 * number's own limbs, which must not change until then. */
struct spectrum {
    cl_mem buffer;
    struct ntt_plan plan;
    struct big number;
};

/* output = weight * (the factors) + addend
 *
 * The product may wrap around, so the result is right if it fits in fewer places than the transform
 * is long, however long the product and the addend (twice that, at most) are themselves. */
struct product {
    struct big output;
    int weight; /* below 2^24; times the shorter factor's places, NTT_MAX_LENGTH at most */
    struct big addend;
    bool extend;           /* add to the output's first limb; the addition must be small */
    struct spectrum *kept; /* receives the spectrum of the factor that was not yet transformed */
};

struct term {
    int weight; /* the weights' magnitudes must sum to 12 at most */
    struct big number;
};

struct arithmetic {
    struct device *device;
    bool hex;
    struct radix radix;
    struct ntt ntt;
    struct kernel join, schoolbook, combine;
    struct join_pass join_constants;
    uint32_t residue_scale[LIMB_PRIMES];
    cl_mem work;            /* planes of the product in progress */
    struct spectrum factor; /* the latest big_transform */
    struct big one;
};

/* For results that fit in `max_places`. */
void arithmetic_init(struct arithmetic *arithmetic, struct device *device,
                     const struct shape *shape, bool hex, int max_places);
void arithmetic_destroy(struct arithmetic *arithmetic);

/* The device memory that this takes on any shape of device. No buffer is larger than a spectrum. */
uint64_t arithmetic_bytes(int max_places);
uint64_t spectrum_bytes(int result_places);

cl_mem big_allocate(struct device *device, int places);

/* Places [first, end) at the start of a buffer. */
struct big big_in(cl_mem buffer, int first, int end);

/* Those of its places that lie in [first, end). */
struct big big_part(struct big number, int first, int end);

void big_set(struct arithmetic *arithmetic, struct big output, const mpf_t value);
void big_set_power_of_two(struct arithmetic *arithmetic, struct big output, long exponent);

/* Waits for the device. */
void big_read(struct arithmetic *arithmetic, struct big number, int64_t *limbs);

/* output = half the weighted sum. Unused terms are left zeroed. */
void big_half_sum(struct arithmetic *arithmetic, struct big output,
                  const struct term terms[COMBINE_TERMS]);

#define TERMS(...) ((const struct term[COMBINE_TERMS]){__VA_ARGS__})

/* Adds the tail's first limb, which must be small, to the number's, and appends the others. */
void big_extend(struct arithmetic *arithmetic, struct big number, struct big tail);

/* Makes `number` the factor of the next products, whose results must fit in `result_places`. */
void big_transform(struct arithmetic *arithmetic, struct big number, int result_places);
void big_transform_into(struct arithmetic *arithmetic, struct spectrum *spectrum, struct big number,
                        int result_places);

void big_multiply(struct arithmetic *arithmetic, struct big number, struct product product);
void big_multiply_by(struct arithmetic *arithmetic, struct spectrum *factor, struct big number,
                     struct product product);
void big_square(struct arithmetic *arithmetic, struct spectrum *spectrum, struct product product);

#endif
