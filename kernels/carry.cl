/* From a product's coefficients, TILE_COLUMNS consecutive ones at a time, to its limbs. */

/* A coefficient is low + middle * base + high * base^2. */
typedef struct {
    long low[TILE_COLUMNS], middle[TILE_COLUMNS];
    int high[TILE_COLUMNS];
} coefficients;

/* Splits a sum below 2^60 into quotient * root + remainder, with |remainder| < 1.6 * root. */
INLINE ints divide_by_root(longs sum, struct radix radix, ints *remainder)
{
    longs scaled = signed_product(CONVERT(int, sum >> 30), radix.root_reciprocal);
    ints quotient = CONVERT(int, scaled >> 30) + 1;
    *remainder = AS(int, CONVERT(uint, sum) - AS(uint, quotient) * (uint)radix.root);
    return quotient;
}

/* The coefficient is the sum of digit[i] * root^i, plus top * root^4. */
INLINE void store_coefficient(SHARED coefficients *tile, int slot, const longs digit[4], ints top,
                              struct radix radix)
{
    ints low_rest, low_carry = divide_by_root(digit[1], radix, &low_rest);
    ints middle_rest, middle_carry = divide_by_root(digit[3], radix, &middle_rest);
    VECTOR_AT(SHARED, long, &tile->low[slot]) = digit[0] + signed_product(low_rest, radix.root);
    VECTOR_AT(SHARED, long, &tile->middle[slot]) =
        digit[2] + signed_product(middle_rest, radix.root) + CONVERT(long, low_carry);
    VECTOR_AT(SHARED, int, &tile->high[slot]) = top + middle_carry;
}

INLINE longs sum_at(SHARED const coefficients *tile, int slot)
{
    return VECTOR_AT(SHARED const, long, &tile->low[slot]) +
           VECTOR_AT(SHARED const, long, &tile->middle[slot + 1]);
}

/* From the coefficient at `slot` and the CARRY_HALO after it. */
INLINE longs limb_at(SHARED const coefficients *tile, int slot, struct radix radix)
{
    return balanced(sum_at(tile, slot), sum_at(tile, slot + 1), radix) +
           CONVERT(long, VECTOR_AT(SHARED const, int, &tile->high[slot + 2]));
}
