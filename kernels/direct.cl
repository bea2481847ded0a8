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
    place mine = {.items = ITEMS >> pass->row_bits};
    uint rows = geometry->signals * axis[0].output * axis[1].output;
    uint stretches = (axis[2].output - 1) / (mine.items * RUN) + 1;
    uint row_groups = ((rows - 1) >> pass->row_bits) + 1;
    uint group = pass->first_group + get_group_id(0);
    uint row = (group / stretches % row_groups << pass->row_bits) + local_item() / mine.items;

    mine.item = local_item() % mine.items;
    mine.exists = row < rows;
    mine.filter = group / stretches / row_groups;
    mine.output_row = mine.filter * rows + row;
    mine.x = group % stretches * mine.items * RUN;
    mine.y = row % axis[1].output;
    mine.z = row / axis[1].output % axis[0].output;
    mine.signal =
        mine.filter / geometry->filters * geometry->signals + row / axis[1].output / axis[0].output;
    return mine;
}

/* The taps from `first_tap` on, in reverse, and the samples that they meet. */
INLINE void load_window(SHARED real *taps, SHARED real *samples, global const real *filter,
                        global const real *signal, uint filter_row, uint first_tap, uint tap_count,
                        const place *mine, const struct direct_pass *pass)
{
    const struct convolved_axis *axis = pass->geometry.axis;
    uint filter_start =
        (mine->filter * axis[0].filter * axis[1].filter + filter_row) * axis[2].filter;
    FOR_SHARE (i, tap_count) {
        uint tap = first_tap + tap_count - 1 - i;
        real value = tap < axis[2].filter ? filter[(size_t)(filter_start + tap) * pass->parts] : 0;
        taps[i] = only_in_band(value, pass->finite);
    }

    uint z = axis[0].start + mine->z - filter_row / axis[1].filter;
    uint y = axis[1].start + mine->y - filter_row % axis[1].filter;
    uint first_x = axis[2].start + mine->x - (first_tap + tap_count - 1);
    uint row_start = ((mine->signal * axis[0].signal + z) * axis[1].signal + y) * axis[2].signal;
    uint width = mine->exists & (z < axis[0].signal) & (y < axis[1].signal) ? axis[2].signal : 0;
    UNROLL_BY_EIGHT_ON_GPU
    for (uint i = mine->item; i < mine->items * RUN + tap_count; i += mine->items) {
        uint x = first_x + i;
        real value = x < width ? signal[(size_t)(row_start + x) * pass->parts] : 0;
        samples[i] = only_in_band(value, pass->finite);
    }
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
    output += (size_t)(mine->output_row * width + mine->x) * pass->parts +
              (pass->signal_part ^ pass->filter_part);
    for (uint i = mine->item; i < count; i += mine->items) {
        real sum = pass->signal_part & pass->filter_part ? -sums[i] : sums[i];
        output[i * pass->parts] = pass->filter_part ? output[i * pass->parts] + sum : sum;
    }
}

KERNEL convolve_directly(global real *restrict output, global const real *restrict signal,
                         global const real *restrict filter, struct direct_pass pass)
{
    SHARED real taps[DIRECT_TAPS] __attribute__((aligned(64)));
    SHARED real tile[ITEMS * RUN + MOST_ROWS * DIRECT_TAPS];
    const struct convolved_axis *axis = pass.geometry.axis;
    const place mine = place_of_item(&pass);
    SHARED real *samples = tile + local_item() / mine.items * (mine.items * RUN + DIRECT_TAPS);
    reals sums[DIRECT_RUN] = {0};

    uint windows_in_row = (axis[2].filter - 1) / DIRECT_TAPS + 1, window = 0;
    do {
        uint first_tap = window % windows_in_row * DIRECT_TAPS;
        uint tap_count = min((axis[2].filter - first_tap + DIRECT_UNROLL - 1) & -DIRECT_UNROLL,
                             (uint)DIRECT_TAPS);
        load_window(taps, samples, filter + pass.filter_part, signal + pass.signal_part,
                    window / windows_in_row, first_tap, tap_count, &mine, &pass);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        slide(sums, taps, samples + mine.item * RUN, tap_count);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    } while (++window < axis[0].filter * axis[1].filter * windows_in_row);

    /* Through the tile, so that adjacent items write adjacent outputs. */
    UNROLL
    for (int i = 0; i < DIRECT_RUN; i++)
        REALS_AT(samples + mine.item * RUN + i * LANES) = sums[i];
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    store_row(output, samples, &mine, &pass);
}
