/* Big numbers in memory: signed 64-bit limbs, the most significant first.
 *
 * A limb lies within base / 2 + 2^35 of zero. That slack lets a carry stop at the next limb, so no
 * operation waits for one to ripple. */

OUTLINE longs load_edge(global const long *limbs, int count, int index)
{
    long some[LANES];
    NO_UNROLL
    for (int i = 0; i < LANES; i++)
        some[i] = index + i >= 0 && index + i < count ? limbs[index + i] : 0;
    return VECTOR_AT(private, long, some);
}

/* Limbs [index, index + LANES) of a span; zeros outside it. */
INLINE longs load_limbs(global const long *limbs, struct span span, int index)
{
    limbs += span.offset;
    if (index >= 0 && index <= span.count - LANES)
        return VECTOR_AT(global const, long, limbs + index);
    if (LANES == 1 || index <= -LANES || index >= span.count)
        return 0;
    return load_edge(limbs, span.count, index);
}

OUTLINE void store_edge(longs value, global long *limbs, int count, int index, bool extend)
{
    long some[LANES];
    VECTOR_AT(private, long, some) = value;
    for (int i = 0; i < LANES; i++)
        if (index + i >= 0 && index + i < count)
            limbs[index + i] = some[i] + (extend && index + i == 0 ? limbs[0] : 0);
}

/* Stores those limbs that fall inside the span. With `extend`, its first limb is added to. */
INLINE void store_limbs(longs value, global long *limbs, struct span span, int index, bool extend)
{
    limbs += span.offset;
    if (index > 0 && index <= span.count - LANES)
        VECTOR_AT(global, long, limbs + index) = value;
    else if (index > -LANES && index < span.count)
        store_edge(value, limbs, span.count, index, extend);
}

/* The multiple of the base that is nearest to `sum`, to within 2^-26 of the base. */
INLINE longs carry_from(longs sum, struct radix radix)
{
    return (signed_product(CONVERT(int, sum >> 32), radix.base_reciprocal) + (1L << 57)) >> 58;
}

/* The limb for a sum below 2^63, given the sum at the next, less significant place. */
INLINE longs balanced(longs sum, longs next_sum, struct radix radix)
{
    return sum - carry_from(sum, radix) * radix.base + carry_from(next_sum, radix);
}
