/* Convolution by its definition, in tiles. Numbers that are not finite count as zero.
 *
 * A group makes a stretch of a few rows that share a filter. For each row of the filter, and each
 * DIRECT_TAPS of that, it brings the taps and the samples under them into local memory. An item
 * slides over them with DIRECT_RUN vectors of sums in its registers. */

#define RUN (DIRECT_RUN * LANES)
#define MOST_ROWS (ITEMS < DIRECT_MOST_ROWS ? ITEMS : DIRECT_MOST_ROWS)

typedef struct __attribute__((packed, aligned(sizeof(real)), may_alias)) {
    reals vector;
} unaligned_reals;

#define REALS_AT(pointer) (((SHARED unaligned_reals *)(pointer))->vector)

/* An item's place among the outputs. The items of a row share the work on its part of the tile. */
typedef struct {
    uint filter, signal, output_row, z, y, x;
    uint item, items;
    bool exists;
} place;

INLINE place place_of_item(const struct direct_pass *pass)
{
    const struct geometry *geometry = &pass->geometry;
    const struct convolved_axis *axis = geometry->axis;
    uint rest = pass->first_group + get_group_id(0);
    place mine = {.items = ITEMS == 1 ? 1 : 1U << pass->item_bits};
    mine.item = local_item() & (mine.items - 1);
    mine.x = take_remainder(&rest, pass->stretches) * mine.items * RUN;
    uint row = take_remainder(&rest, pass->row_groups) * (ITEMS >> pass->item_bits) +
               (local_item() >> pass->item_bits);
    mine.filter = rest;
    mine.output_row = mine.filter * geometry->signals * axis[0].output * axis[1].output + row;
    mine.y = take_remainder(&row, pass->height);
    mine.z = take_remainder(&row, pass->depth);
    mine.exists = row < geometry->signals;
    mine.signal = quotient_of(mine.filter, pass->filters) * geometry->signals + row;
    return mine;
}

/* A row of one part of an array. */
typedef struct {
    global const real *array;
    uint start, width, step;
} row_of_reals;

INLINE real finite_element(row_of_reals row, uint x)
{
    real value = x < row.width ? row.array[row.start + x * row.step] : 0;
    return fabs(value) < INFINITY ? value : 0;
}

/* The taps from the filter's element `window` on, in reverse, and the samples that they meet. */
INLINE void load_window(SHARED real *taps, SHARED real *samples, global const real *filter,
                        global const real *signal, uint3 window, uint tap_count, const place *mine,
                        const struct direct_pass *pass)
{
    const struct convolved_axis *axis = pass->geometry.axis;
    uint last_tap = window.x + tap_count - 1, first_x = axis[2].start + mine->x - last_tap;
    uint z = axis[0].start + mine->z - window.z, y = axis[1].start + mine->y - window.y;
    uint signal_row = (mine->signal * axis[0].signal + z) * axis[1].signal + y;
    uint filter_row = (mine->filter * axis[0].filter + window.z) * axis[1].filter + window.y;
    bool exists = mine->exists & (z < axis[0].signal) & (y < axis[1].signal);
    const row_of_reals signals = {signal,
                                  signal_row * axis[2].signal * pass->parts + pass->signal_part,
                                  exists ? axis[2].signal : 0, pass->parts};
    const row_of_reals filters = {filter,
                                  filter_row * axis[2].filter * pass->parts + pass->filter_part,
                                  axis[2].filter, pass->parts};

    /* An item's first loads are all in flight together, and for a wide row they are all it has. */
    uint tail = mine->items * RUN;
    real first_tap = finite_element(filters, last_tap - local_item());
    real first_of_tail = finite_element(signals, first_x + tail + mine->item);
    UNROLL_ON_GPU
    for (uint turn = 0, i = mine->item; turn < RUN; turn++, i += mine->items)
        samples[i] = finite_element(signals, first_x + i);
    NO_UNROLL
    for (uint i = mine->item; i < tap_count; i += mine->items)
        samples[tail + i] =
            i == mine->item ? first_of_tail : finite_element(signals, first_x + tail + i);
    NO_UNROLL
    FOR_SHARE (i, tap_count)
        taps[i] = i == local_item() ? first_tap : finite_element(filters, last_tap - i);
}

INLINE void slide(reals sums[DIRECT_RUN], SHARED const real *taps, SHARED const real *samples,
                  uint tap_count)
{
    NO_UNROLL
    for (uint first = 0; first < tap_count; first += DIRECT_UNROLL) {
        UNROLL
        for (int tap = 0; tap < DIRECT_UNROLL; tap++) {
            UNROLL
            for (int i = 0; i < DIRECT_RUN; i++)
                sums[i] += taps[first + tap] * REALS_AT(samples + first + tap + i * LANES);
        }
    }
}

/* Both of a complex output's parts start with the filter's real part. */
INLINE void store_row(global real *output, SHARED const real *sums, const place *mine,
                      const struct direct_pass *pass)
{
    uint width = pass->geometry.axis[2].output;
    uint count = mine->exists ? min(mine->items * RUN, width - mine->x) : 0;
    uint start = (mine->output_row * width + mine->x) * pass->parts +
                 (pass->signal_part ^ pass->filter_part);
    if (!pass->filter_part) {
        UNROLL_ON_GPU
        for (uint turn = 0, i = mine->item; turn < RUN; turn++, i += mine->items)
            if (i < count)
                output[start + i * pass->parts] = sums[i];
        return;
    }
    for (uint i = mine->item; i < count; i += mine->items)
        output[start + i * pass->parts] += pass->signal_part ? -sums[i] : sums[i];
}

KERNEL convolve_directly(global real *restrict output, global const real *restrict signal,
                         global const real *restrict filter, struct direct_pass pass)
{
    SHARED real taps[DIRECT_TAPS] __attribute__((aligned(64)));
    SHARED real tile[ITEMS * RUN + MOST_ROWS * DIRECT_TAPS];
    const struct convolved_axis *axis = pass.geometry.axis;
    const place mine = place_of_item(&pass);
    SHARED real *samples =
        tile + (local_item() >> pass.item_bits) * (mine.items * RUN + DIRECT_TAPS);
    reals sums[DIRECT_RUN] = {0};

    uint3 window = 0;
    do {
        uint tap_count = min((axis[2].filter - window.x + DIRECT_UNROLL - 1) & -DIRECT_UNROLL,
                             (uint)DIRECT_TAPS);
        load_window(taps, samples, filter, signal, window, tap_count, &mine, &pass);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        slide(sums, taps, samples + mine.item * RUN, tap_count);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        window.x = window.x + DIRECT_TAPS < axis[2].filter ? window.x + DIRECT_TAPS : 0;
        window.y += window.x == 0;
        window.z += window.y == axis[1].filter;
        window.y *= window.y < axis[1].filter;
    } while (window.z < axis[0].filter);

    /* Through the tile, so that adjacent items write adjacent outputs. */
    UNROLL
    for (int i = 0; i < DIRECT_RUN; i++)
        REALS_AT(samples + mine.item * RUN + i * LANES) = sums[i];
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    store_row(output, samples, &mine, &pass);
}
