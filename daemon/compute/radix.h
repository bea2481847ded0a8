/* The two bases that numbers are computed in, so that their digits need no conversion. */
#ifndef GPUD_COMPUTE_RADIX_H
#define GPUD_COMPUTE_RADIX_H

#include <gmp.h>

#include "kernels/arguments.h"

/* Limbs of 18 decimal or of 15 hexadecimal digits. */
struct radix radix_for(bool hex);
int radix_digits(bool hex);
double radix_bits(struct radix radix);

/* Writes an integer as `count` digits within base / 2 of zero, the most significant first.
 * The first takes whatever does not fit the others. */
void balanced_digits(int64_t *digits, int count, const mpz_t value, int64_t base);

#endif
