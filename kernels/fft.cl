/* One pass of an FFT of any smooth length: several levels between one read and one write.
 *
 * The source is [matrix][length][rest][stride], and the target [matrix][rest][length][stride], so
 * that the last pass, where `rest` is 1, leaves the spectrum in order (Stockham). A line is the
 * `length` points that differ only in that index. A group takes a few adjacent lines into local
 * memory, decimates them in frequency there, in place, and writes them out in order. Each stage's
 * twiddles are those of the whole transform of length * rest points, so none is left between
 * passes. The inverse is the forward transform between two conjugations. */

#define TILE_SIZE (TILE_BYTES / sizeof(complexes))

/* Spreads any power-of-two stride over the banks. */
#if ITEMS == 1
#define SLOT(index) (index)
#else
#define SLOT(index) ((index) ^ (((index) >> 4 ^ (index) >> 8) & 15))
#endif

#if LANES == 1
#define LANE_NUMBERS 0
#else
#define LANE_NUMBERS ((uints)(0, 1, 2, 3, 4, 5, 6, 7))
#endif

/* An item keeps to one line, and takes every point_step-th point; a lone item takes everything. */
typedef struct {
    uint line, end_line, point, point_step;
} share;

/* Adjacent items take what is adjacent in memory. */
INLINE share share_of(const struct fft_pass *pass, bool points_are_adjacent)
{
    uint width = 1U << pass->width_bits, item = local_item();
    uint first_line = get_group_id(0) * width * LANES;
    uint lines = min(width, (pass->lines - first_line + LANES - 1) / LANES);
    if (ITEMS == 1)
        return (share){0, lines, 0, 1};
    uint step = ITEMS >> pass->width_bits;
    uint line = points_are_adjacent ? item * width / ITEMS : item & (width - 1);
    uint point = points_are_adjacent ? item & (step - 1) : item >> pass->width_bits;
    return (share){line, min(line + 1, lines), point, step};
}

#if ITEMS == 1
#define FOR_LINES(index, mine) for (uint index = 0; index < (mine).end_line; index++)
#else
#define FOR_LINES(index, mine)                                                                     \
    for (uint index = (mine).line; index < (mine).end_line; index = ITEMS)
#endif

/* Lanes past the last line repeat it. */
INLINE uints line_numbers(const struct fft_pass *pass, uint line)
{
    uint first = (((uint)get_group_id(0) << pass->width_bits) + line) * LANES;
    return min(first + LANE_NUMBERS, (uints)(pass->lines - 1));
}

INLINE void load_tile(SHARED complexes *tile, global const pair *restrict source,
                      global const pair *restrict factors, const struct fft_pass *pass,
                      const bool multiply)
{
    uint columns = pass->rest * pass->stride;
    real sign = pass->inverse ? -1 : 1;
    share mine = share_of(pass, columns == 1);
    FOR_LINES (line, mine) {
        uints number = line_numbers(pass, line), matrix = number / columns;
        uints column = number - matrix * columns, start = matrix * columns * pass->length + column;
        uint factor_step = multiply ? columns / pass->factor_repeat : 0;
        uints factor_start = multiply ? column / pass->factor_repeat +
                                            (matrix + pass->factor_skipped) / pass->factor_shared *
                                                factor_step * pass->length
                                      : (uints)0;
        UNROLL_BY_EIGHT_ON_GPU
        for (uint point = mine.point; point < pass->length; point += mine.point_step) {
            complexes value = load_pairs(source, start + point * columns);
            if (multiply)
                value = product(value, load_pairs(factors, factor_start + point * factor_step));
            tile[SLOT((point << pass->width_bits) + line)] = (complexes){value.re, value.im * sign};
        }
    }
}

/* Splits each of `blocks` blocks in `radix` parts. `offset` is the line's index in `rest`. */
INLINE void run_stage(SHARED complexes *tile, const struct fft_pass *pass, share mine, uint line,
                      uints offset, uint blocks, uint block_length, const int radix)
{
    uint gap = block_length / radix, step = gap << pass->width_bits;
    uint over_gap = (1U << 31) / gap + 1;
    NO_UNROLL
    for (uint index = mine.point; index < blocks * gap; index += mine.point_step) {
        uint block = (ulong)index * over_gap >> 31, position = index - block * gap;
        uint first = ((block * block_length + position) << pass->width_bits) + line;
        complexes x[16], y[16];
        UNROLL
        for (int k = 0; k < radix; k++)
            x[k] = tile[SLOT(first + k * step)];
        dft(y, x, radix);
        if (gap * pass->rest > 1)
            multiply_by_powers(
                y, part_of_turn((position * pass->rest + offset) * blocks, pass->turn), radix);
        UNROLL
        for (int k = 0; k < radix; k++)
            tile[SLOT(first + k * step)] = y[k];
    }
}

#define STAGE(radix)                                                                               \
    case radix:                                                                                    \
        run_stage(tile, pass, mine, line, offset, blocks, block_length, radix);                    \
        break;

OUTLINE void run_stage_of(uint radix, SHARED complexes *tile, const struct fft_pass *pass,
                          uint blocks, uint block_length)
{
    share mine = share_of(pass, false);
    FOR_LINES (line, mine) {
        uints offset = line_numbers(pass, line) / pass->stride % pass->rest;
        switch (radix) {
            STAGE(2)
            STAGE(3)
            STAGE(4)
            STAGE(5)
            STAGE(7)
            STAGE(8)
            STAGE(11)
            STAGE(13)
            STAGE(16)
        }
    }
}

INLINE uint first_radix(ulong radices)
{
    return radices & ((1 << RADIX_BITS) - 1);
}

/* Where the outputs k, k + length / last_radix, ... are, side by side: k's digits in reverse. */
INLINE uint reversed_digits(uint k, const struct fft_pass *pass)
{
    uint reversed = 0;
    for (ulong radices = pass->radices; radices >> RADIX_BITS; radices >>= RADIX_BITS) {
        uint radix = first_radix(radices), quotient = k / radix;
        reversed = reversed * radix + k - quotient * radix;
        k = quotient;
    }
    return reversed * pass->last_radix;
}

INLINE void store_tile(global pair *restrict target, SHARED const complexes *tile,
                       const struct fft_pass *pass)
{
    uint gap = pass->length / pass->last_radix;
    real scale = REAL_FROM(pass->scale), imaginary_scale = pass->inverse ? -scale : scale;
    share mine = share_of(pass, pass->stride == 1);
    FOR_LINES (line, mine) {
        uints number = line_numbers(pass, line), row = number / pass->stride;
        uints start = row * pass->stride * (pass->length - 1) + number;
        NO_UNROLL
        for (uint k = mine.point; k < gap; k += mine.point_step) {
            uint first = reversed_digits(k, pass);
            UNROLL_BY_EIGHT_ON_GPU
            for (uint i = 0; i < pass->last_radix; i++) {
                complexes value = tile[SLOT(((first + i) << pass->width_bits) + line)];
                store_pairs(target, start + (k + i * gap) * pass->stride,
                            (complexes){value.re * scale, value.im * imaginary_scale});
            }
        }
    }
}

KERNEL fft_pass(global pair *restrict target, global const pair *restrict source,
                global const pair *restrict factors, struct fft_pass pass)
{
    SHARED complexes tile[TILE_SIZE];
    if (pass.factor_shared)
        load_tile(tile, source, factors, &pass, true);
    else
        load_tile(tile, source, factors, &pass, false);
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);

    uint blocks = 1, block_length = pass.length;
    ulong radices = pass.radices;
    do {
        uint radix = first_radix(radices);
        run_stage_of(radix, tile, &pass, blocks, block_length);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        blocks *= radix;
        block_length /= radix;
    } while (radices >>= RADIX_BITS);
    store_tile(target, tile, &pass);
}
