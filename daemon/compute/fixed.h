/* Squares, square roots, quotients and powers of big numbers.
 *
 * A result of n places is right to within 64 units of its last place, and needs an arithmetic for
 * n + FIXED_SPARE_PLACES. No transform is longer than that. `scratch` holds n limbs. */
#ifndef GPUD_COMPUTE_FIXED_H
#define GPUD_COMPUTE_FIXED_H

#include "daemon/compute/bignum.h"

constexpr int FIXED_SPARE_PLACES = 8;
constexpr int FIXED_MIN_PLACES = 8;

/* How many leading places of a result one Newton step needs in order to double them. */
int fixed_half(int places);

/* Newton's method starts from leading places that are already right to a few units. */
struct newton {
    cl_mem inverse; /* holds fixed_half(places) limbs */
    int known;      /* at least 3 */
    cl_mem scratch;
};

/* Squares a number below 1 whose first place is in the first half. `scratch` may be its buffer.
 * Returns the square, in `output`, without its leading zeros. */
struct big fixed_square(struct arithmetic *arithmetic, cl_mem output, struct big number,
                        cl_mem scratch);

struct root_room {
    cl_mem spectrum; /* of fixed_root_bytes */
    cl_mem limbs;    /* another scratch */
};

/* For a number in [1/4, 1]. The known places are those of `root` and of inverse = 1 / (2 root).
 * Both are improved where they are, the inverse to at least a quarter of the places. */
void fixed_root(struct arithmetic *arithmetic, struct big root, struct big number,
                struct newton start, struct root_room room);
uint64_t fixed_root_bytes(int places);

/* For a numerator up to 1 and a divisor in [1/8, 1].
 * The known places are those of inverse = 1 / (2 divisor). */
void fixed_divide(struct arithmetic *arithmetic, struct big quotient, struct big numerator,
                  struct big divisor, struct newton start);

/* Returns the integer 2^exponent, in `output`. */
struct big fixed_power_of_two(struct arithmetic *arithmetic, cl_mem output, uint64_t exponent);

#endif
