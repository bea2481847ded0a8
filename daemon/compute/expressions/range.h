/* The integers that a value may be, and what each operation makes of them.
 * Where every operand is a single number, so is the result, which is how constants are folded. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_RANGE_H
#define GPUD_COMPUTE_EXPRESSIONS_RANGE_H

#include "common/array.h"

typedef __int128 int128;

/* An end that would be further out stops here, and is no longer exact. */
constexpr int128 RANGE_LIMIT = (int128)1 << 125;

struct range {
    int128 low, high;
};

struct range range_of_dtype(enum dtype dtype);
bool range_is_within(struct range range, struct range bounds);
struct range range_clamped(struct range range, struct range bounds);

/* A divisor is not 0, and an exponent or a shift is not negative. */
typedef struct range range_rule(struct range a, struct range b);

range_rule range_same, range_union, range_sum, range_difference, range_negative, range_product,
    range_quotient, range_remainder, range_power, range_shifted_left, range_shifted_right,
    range_and, range_or, range_xor, range_inverted, range_absolute, range_sign, range_minimum,
    range_maximum, range_zero, range_unbounded;

#endif
