/* Exact convolution of integers by its definition. `overflow` receives the index of the first
 * output that does not fit a long. */

/* In two's complement. */
typedef struct {
    ulong low, middle, high;
} int192;

INLINE bool is_negative(long value, uint dtype)
{
    return value < 0 && dtype != DTYPE_UINT64;
}

INLINE ulong magnitude_of(long value, uint dtype)
{
    return is_negative(value, dtype) ? -(ulong)value : value;
}

INLINE void add_product(int192 *sum, long a, long b, const struct integer_pass *pass)
{
    ulong low = (ulong)a * (ulong)b;
    sum->low += low;
    if (!pass->may_overflow)
        return;
    bool a_is_negative = is_negative(a, pass->signal_dtype);
    bool b_is_negative = is_negative(b, pass->filter_dtype);
    ulong middle = mul_hi((ulong)a, (ulong)b) - (a_is_negative ? b : 0) - (b_is_negative ? a : 0);
    ulong carry = sum->low < low;
    sum->middle += middle;
    sum->high += sum->middle < middle;
    sum->middle += carry;
    sum->high += sum->middle < carry;
    sum->high -= a_is_negative != b_is_negative && a != 0 && b != 0;
}

/* The taps that meet the signal at an output, from x to y inclusive. */
INLINE uint2 taps_in_reach(struct convolved_axis axis, uint position)
{
    return (uint2)(max(position, axis.signal - 1) - (axis.signal - 1),
                   min(position, axis.filter - 1));
}

INLINE int192 sum_at(uint index, global const void *signal, global const void *filter,
                     const struct integer_pass *pass)
{
    const struct geometry *geometry = &pass->geometry;
    const struct convolved_axis *axis = geometry->axis;
    uint position[CONVOLVED_AXES];
    uint2 reach[CONVOLVED_AXES];
    UNROLL
    for (int i = CONVOLVED_AXES - 1; i >= 0; i--) {
        position[i] = axis[i].start + index % axis[i].output;
        reach[i] = taps_in_reach(axis[i], position[i]);
        index /= axis[i].output;
    }
    uint which_filter = index / geometry->signals;
    uint which_signal =
        which_filter / geometry->filters * geometry->signals + index % geometry->signals;

    int192 sum = {0};
    for (uint z = reach[0].x; z <= reach[0].y; z++) {
        for (uint y = reach[1].x; y <= reach[1].y; y++) {
            uint taps = ((which_filter * axis[0].filter + z) * axis[1].filter + y) * axis[2].filter;
            uint row = (which_signal * axis[0].signal + position[0] - z) * axis[1].signal +
                       position[1] - y;
            for (uint x = reach[2].x; x <= reach[2].y; x++)
                add_product(&sum,
                            load_integer(signal, pass->signal_dtype,
                                         row * axis[2].signal + position[2] - x),
                            load_integer(filter, pass->filter_dtype, taps + x), pass);
        }
    }
    return sum;
}

KERNEL convolve_integers(global long *restrict output, global uint *overflow,
                         global const void *restrict signal, global const void *restrict filter,
                         struct integer_pass pass)
{
    FOR_SPAN_OF (offset, SMALL_SPAN, (uint)get_group_id(0), pass.end_output - pass.first_output) {
        uint index = pass.first_output + offset;
        int192 sum = sum_at(index, signal, filter, &pass);
        ulong sign = (long)sum.low >> 63;
        output[index] = sum.low;
        if (pass.may_overflow && (sum.middle != sign || sum.high != sign))
            atomic_min(overflow, index);
    }
}
