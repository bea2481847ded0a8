/* One pass of an FFT of any smooth length: several stages between one read and one write.
 *
 * The source is [matrix][length][rest][stride], and the target [matrix][rest][length][stride], so
 * that the last pass, where `rest` is 1, leaves the spectrum in order (Stockham). A line is the
 * `length` points that differ only in that index. A group decimates a few adjacent lines in
 * frequency. The first stage reads the source, the last writes the target, and between them the
 * lines are in local memory, where each of the first stage's parts starts at an odd pitch.
 * A stage's twiddles are those of the whole transform of length * rest points, so none is left
 * between passes. The inverse is the forward transform between two conjugations. */

#define TILE_SIZE (FFT_PADDED(TILE_BYTES) / sizeof(complexes))

#if LANES == 1
#define LANE_NUMBERS 0
#else
#define LANE_NUMBERS ((uints)(0, 1, 2, 3, 4, 5, 6, 7))
#endif

#define FOR_POINTS(k, radix)                                                                       \
    UNROLL_ON_GPU                                                                                  \
    for (uint k = 0; k < (radix); k++)

INLINE void read_source(complexes x[], uint radix, global const pair *source,
                        global const pair *factors, uints line, uint position,
                        const struct fft_pass *pass)
{
    uint gap = pass->stage[0].gap.value;
    uint columns = pass->columns.value;
    uints matrix = quotients_of(line, pass->columns), column = line - matrix * columns;
    uints start = (matrix * pass->length + position) * columns + column;
    FOR_POINTS (k, radix)
        x[k] = load_pairs(source, start + k * gap * columns);

    if (pass->factor_shared.value) {
        columns = quotient_of(columns, pass->factor_repeat);
        matrix = quotients_of(matrix + pass->factor_skipped, pass->factor_shared);
        start = (matrix * pass->length + position) * columns +
                quotients_of(column, pass->factor_repeat);
        FOR_POINTS (k, radix)
            x[k] = product(x[k], load_pairs(factors, start + k * gap * columns));
    }
}

/* Writes points first, first + step, and so on. */
INLINE void write_target(global pair *target, const complexes x[], uint radix, uints line,
                         uint first, uint step, const struct fft_pass *pass)
{
    uint stride = pass->stride.value;
    real scale = REAL_FROM(pass->scale), imaginary_scale = pass->inverse ? -scale : scale;
    uints start = (quotients_of(line, pass->stride) * (pass->length - 1) + first) * stride + line;
    FOR_POINTS (k, radix)
        store_pairs(target, start + k * step * stride,
                    (complexes){x[k].re * scale, x[k].im * imaginary_scale});
}

/* Decimation leaves the outputs with their digits in reverse. */
INLINE uint reverse_middle_digits(uint number, const struct fft_pass *pass)
{
    uint reversed = 0;
    NO_UNROLL
    for (uint i = 1; i + 1 < pass->stages; i++)
        reversed =
            reversed * pass->stage[i].radix.value + take_remainder(&number, pass->stage[i].radix);
    return reversed;
}

/* Where a butterfly's points are in its line in the tile, and in their block. */
typedef struct {
    uint slot, step, position;
} points;

/* After the first stage, adjacent butterflies are in different parts, and so in different banks. */
INLINE points points_of(uint butterfly, uint turn, const struct fft_pass *pass)
{
    struct fft_stage stage = pass->stage[turn];
    if (turn == 0)
        return (points){butterfly, pass->part_pitch, butterfly};
    uint block = butterfly, part = take_remainder(&block, pass->stage[0].radix);
    uint position = take_remainder(&block, stage.gap);
    if (turn + 1 == pass->stages)
        block = reverse_middle_digits(block, pass);
    return (points){part * pass->part_pitch + block * stage.radix.value * stage.gap.value +
                        position,
                    stage.gap.value, position};
}

INLINE void run_butterfly(uint task, uint turn, uint radix, global pair *target,
                          global const pair *source, global const pair *factors,
                          SHARED complexes *tile, const struct fft_pass *pass)
{
    struct fft_stage stage = pass->stage[turn];
    uint slow = task, fast = take_remainder(&slow, stage.adjacent);
    uint butterfly = stage.along_line ? fast : slow, place = stage.along_line ? slow : fast;
    uint first_line = ((uint)get_group_id(0) * pass->width + place) * LANES;
    if (first_line >= pass->lines)
        return;
    uints line = min(first_line + LANE_NUMBERS, (uints)(pass->lines - 1)); /* spare lanes repeat */
    points at = points_of(butterfly, turn, pass);
    tile += place * pass->line_pitch + at.slot;

    complexes x[FFT_LARGEST_RADIX];
    if (turn == 0) {
        read_source(x, radix, source, factors, line, at.position, pass);
    } else {
        FOR_POINTS (k, radix)
            x[k] = tile[k * at.step];
    }
    uints offset =
        quotients_of(line, pass->stride) - quotients_of(line, pass->columns) * pass->rest;
    transform_points(x, radix, turn == 0 && pass->inverse, stage.gap.value * pass->rest > 1,
                     part_of_turn((at.position * pass->rest + offset) * stage.blocks, pass->turn));
    if (turn + 1 == pass->stages) {
        write_target(target, x, radix, line, butterfly, stage.blocks, pass);
    } else {
        FOR_POINTS (k, radix)
            tile[k * at.step] = x[k];
    }
}

#define RUN_STAGE(radix)                                                                           \
    NO_UNROLL                                                                                      \
    FOR_SHARE (task, pass.stage[turn].blocks * pass.stage[turn].gap.value * pass.width)            \
    run_butterfly(task, turn, radix, target, source, factors, tile, &pass)
#define STAGE_CASE(radix)                                                                          \
    case radix:                                                                                    \
        RUN_STAGE(radix);                                                                          \
        break;

KERNEL fft_pass(global pair *restrict target, global const pair *restrict source,
                global const pair *restrict factors, struct fft_pass pass)
{
    SHARED complexes tile[TILE_SIZE];
    uint turn = 0;
    do {
#if ON_CPU
        RUN_STAGE(pass.stage[turn].radix.value);
#else
        /* Only a constant radix keeps the points in a GPU's registers. */
        switch (pass.stage[turn].radix.value) {
            FOR_EACH_RADIX(STAGE_CASE)
        }
#endif
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    } while (++turn < pass.stages);
}
