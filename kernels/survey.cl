/* How large an array's numbers are. The report is the largest key below `ceiling`, and then the
 * keys of SURVEY_SAMPLES elements. A complex array is surveyed as twice as many reals. */

#if DOUBLE
#define DTYPE_REAL DTYPE_FLOAT64
#else
#define DTYPE_REAL DTYPE_FLOAT32
#endif

INLINE uint largest_key(global const void *data, const uint dtype, uint count, uint ceiling)
{
    uint largest = 0;
    uint first = (uint)get_group_id(0) * SURVEY_SPAN + local_item();
    uint turns = min(count - first + local_item() + ITEMS - 1, (uint)SURVEY_SPAN) / ITEMS;
    UNROLL_BY_EIGHT_ON_GPU
    for (uint turn = 0; turn < turns; turn++) {
        uint key = key_of(load_number(data, dtype, min(first + turn * ITEMS, count - 1)).re);
        largest = max(largest, key < ceiling ? key : 0);
    }
    return largest;
}

KERNEL survey(global uint *report, global const void *restrict data, uint dtype, uint count,
              uint ceiling)
{
    SHARED uint found[ITEMS];
    found[local_item()] = dtype == DTYPE_REAL ? largest_key(data, DTYPE_REAL, count, ceiling)
                                              : largest_key(data, dtype, count, ceiling);
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    if (local_item() == 0) {
        uint largest = 0;
        for (uint i = 0; i < ITEMS; i++)
            largest = max(largest, found[i]);
        atomic_max(report, largest);
    }
    if (get_group_id(0) > 0)
        return;
    /* Steps of the golden ratio fall in with no period of the data. */
    FOR_SHARE (i, SURVEY_SAMPLES)
        report[1 + i] = key_of(load_number(data, dtype, mul_hi(i * 2654435769U, count)).re);
}
