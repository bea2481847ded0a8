/* Half of a weighted sum of big numbers. */

INLINE longs weighted_sum(global const long *terms[COMBINE_TERMS], const struct combine_pass *pass,
                          int index)
{
    longs sum = 0;
    UNROLL
    for (int i = 0; i < COMBINE_TERMS; i++)
        sum += load_limbs(terms[i], pass->term[i], index + pass->term[i].shift) * pass->weight[i];
    return sum;
}

/* An odd limb passes half a unit down to the next. */
INLINE longs halved(longs previous, longs sum, long base)
{
    return (sum >> 1) + (-(previous & 1) & (base >> 1));
}

KERNEL combine(global long *restrict output, global const long *first, global const long *second,
               global const long *third, struct combine_pass pass)
{
    global const long *terms[COMBINE_TERMS] = {first, second, third};
    int index = get_global_id(0) * LANES;
    longs previous = weighted_sum(terms, &pass, index - 1);
    longs sum = weighted_sum(terms, &pass, index), next = weighted_sum(terms, &pass, index + 1);
    longs limb = balanced(halved(previous, sum, pass.radix.base),
                          halved(sum, next, pass.radix.base), pass.radix);
    store_limbs(limb, output, pass.output, index, pass.extend);
}
