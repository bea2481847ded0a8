/* The last forward levels, the products of the leaves and the first inverse levels, in one pass.
 *
 * A row is a block of CELLS cells, and a cell is CELL consecutive words. The transform stops at
 * leaves, polynomials modulo x^size - w of one cell (or of several, where the primes have no more
 * roots), and multiplies those directly. A group takes LANES rows, one in each lane.
 * Local memory and finished spectra hold word 0 of every cell, then word 1, and so on.
 * Grid: groups of rows, primes. */

#define CELLS (1 << ROW_BITS)
#define ROW_WORDS (CELL * CELLS)
#define PADDED(cell) ((cell) + ((cell) >> 4 << 1)) /* spreads each stage over the banks */
#define PITCH (PADDED(CELLS) + 4)
#define TEAMS ((8 * ITEMS + CELLS - 1) / CELLS) /* which share the words of a cell */

typedef struct {
    global uints *data, *kept;
    global const uints *factor;
    global const uint2 *roots;
    global const uints *row_roots;
    SHARED uints *tile;
    struct row_pass pass;
    modulus m;
} rows;

/* Block `index` of a level within row r is block (r << level) + index of the transform, and its
 * root is the product of the roots of those two numbers. So two small tables serve any length. */
INLINE twiddle root_in_row(const rows *row, int level, uint index, enum direction direction)
{
    uint table_rows = row->pass.table_rows, p = row->m.p;
    uints of_row = row->row_roots[(direction * ROW_BITS + level) * (table_rows / LANES)];
    twiddle of_index = broadcast(row->roots[direction * table_rows + index]);

    /* of_row carries a factor 2^32, and w * 2^32 = quotient * p + remainder gives both parts. */
    uints remainder = below(times(of_row, of_index, row->m), p);
    uints quotient = remainder * -word_inverse(p);
    return (twiddle){high_product(quotient, p) + 1, quotient};
}

INLINE void plan_in_row(radix8 *stage, const rows *row, int top_level, uint block,
                        enum direction direction)
{
    UNROLL
    for (int node = 1; node < 8; node++) {
        int level = level_of(node);
        stage->w[node] =
            root_in_row(row, top_level + level, (block << level) + node - (1 << level), direction);
    }
    stage->first_level = 0;
    stage->end_level = top_level == ROW_BITS - 4 ? 4 - row->pass.leaf_bits : 3;
    stage->from_block_zero = false;
}

/* Moves LANES consecutive words of each eighth of each row between memory and the lanes. */
INLINE void move_words(global uints *data, uints words[8][LANES], enum direction direction)
{
    UNROLL_ON_GPU
    for (int k = 0; k < 8; k++, data += ROW_WORDS / 8 / LANES) {
        if (direction == FORWARD) {
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                words[k][lane] = data[lane * (ROW_WORDS / LANES)];
        }
        transpose(words[k]);
        if (direction == INVERSE) {
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                data[lane * (ROW_WORDS / LANES)] = words[k][lane];
        }
    }
}

/* The row's first three levels, on the way between global and local memory. */
INLINE void outer_stage(const rows *row, enum direction direction)
{
    radix8 stage;
    plan_in_row(&stage, row, 0, 0, direction);
    FOR_SHARE (column, ROW_WORDS / 8 / LANES) {
        uints words[8][LANES];
        if (direction == FORWARD)
            move_words(row->data + column, words, FORWARD);
        NO_UNROLL
        for (uint i = 0; i < LANES; i++) {
            uint word = column * LANES + i;
            SHARED uints *slot = row->tile + word % CELL * PITCH + PADDED(word / CELL);
            uints x[8];
            UNROLL
            for (int k = 0; k < 8; k++)
                x[k] = direction == FORWARD ? words[k][i] : slot[PADDED(k * CELLS / 8)];
            run_radix8(x, &stage, row->m, direction);
            UNROLL
            for (int k = 0; k < 8; k++) {
                if (direction == FORWARD)
                    slot[PADDED(k * CELLS / 8)] = x[k];
                else
                    words[k][i] = x[k];
            }
        }
        if (direction == INVERSE)
            move_words(row->data + column, words, INVERSE);
    }
}

INLINE void inner_stage(const rows *row, int top_level, enum direction direction)
{
    uint shift = ROW_BITS - 3 - top_level;
    FOR_SHARE (piece, TEAMS * CELLS / 8) {
        uint item = piece % (CELLS / 8), team = piece / (CELLS / 8);
        radix8 stage;
        plan_in_row(&stage, row, top_level, item >> shift, direction);
        SHARED uints *slot = row->tile + team * PITCH + PADDED(first_of_eight(item, shift));
        NO_UNROLL
        for (uint word = team; word < CELL; word += TEAMS, slot += TEAMS * PITCH) {
            uints x[8];
            UNROLL
            for (int k = 0; k < 8; k++)
                x[k] = slot[PADDED(k << shift)];
            run_radix8(x, &stage, row->m, direction);
            UNROLL
            for (int k = 0; k < 8; k++)
                slot[PADDED(k << shift)] = x[k];
        }
    }
}

/* out[i] = the sum over a cell's j of window[i - j] * factor[j] / 2^32, plus what was there. */
INLINE void multiply_cell(uints *out, const uints *window, const uints *factor, bool accumulate,
                          modulus m)
{
    UNROLL
    for (int i = 0; i < CELL; i++) {
        ulongs sum = 0; /* of nine products at most, so below 3p * 2^32 */
        UNROLL
        for (int j = 0; j < CELL; j++)
            sum += wide_product(window[i - j], factor[j]);
        uints part = below(reduce(high_words(sum), low_words(sum), m.p), m.twice);
        out[i] = accumulate ? below(out[i] + part, m.twice) : part;
    }
}

/* A word of the row's own factor, fully reduced. In a spectrum it lies at `at`. */
INLINE uints take_word(const rows *row, uints transformed, size_t at)
{
    uints word = row->pass.mode == ROWS_SQUARE ? row->factor[at]
                                               : below(below(transformed, row->m.twice), row->m.p);
    if (row->pass.keep)
        row->kept[at] = word;
    return word;
}

/* Does to a leaf of one cell what the mode asks. A product comes back in x, divided by 2^32.
 * An index as wide as a pointer lets the compiler fold the words' offsets into their loads. */
INLINE void visit_leaf(const rows *row, uints x[CELL], size_t cell, twiddle w)
{
    uints factor[CELL], window[2 * CELL]; /* window[CELL + i] multiplies x^i, for |i| < CELL */
    bool multiply = row->pass.mode != ROWS_TRANSFORM;
    UNROLL
    for (int i = 0; i < CELL; i++)
        factor[i] = multiply ? row->factor[i * CELLS + cell] : 0;
    UNROLL
    for (int i = 0; i < CELL; i++)
        window[CELL + i] = take_word(row, x[i], i * CELLS + cell);
    if (!multiply)
        return;
    UNROLL
    for (int i = 1; i < CELL; i++)
        window[i] = below(times(window[CELL + i], w, row->m), row->m.p);
    multiply_cell(x, window + CELL, factor, false, row->m);
}

/* The last level, its two leaves of one cell, and that level's inverse. */
OUTLINE void visit_pair(const rows *row, uint pair)
{
    SHARED uints *slot = row->tile + PADDED(2 * pair);
    twiddle w = root_in_row(row, ROW_BITS - 1, pair, FORWARD);
    uints x[2][CELL];
    if (row->pass.mode != ROWS_SQUARE) {
        UNROLL
        for (int i = 0; i < CELL; i++) {
            x[0][i] = slot[i * PITCH];
            x[1][i] = slot[i * PITCH + 1];
            butterfly(&x[0][i], &x[1][i], w, false, row->m, FORWARD);
        }
    }
    UNROLL_ON_GPU
    for (int side = 0; side < 2; side++, w = negated(w, row->m.p))
        visit_leaf(row, x[side], (size_t)pair + side * CELLS / 2, w);
    if (row->pass.mode == ROWS_TRANSFORM)
        return;
    w = root_in_row(row, ROW_BITS - 1, pair, INVERSE);
    UNROLL
    for (int i = 0; i < CELL; i++) {
        butterfly(&x[0][i], &x[1][i], w, false, row->m, INVERSE);
        slot[i * PITCH] = x[0][i];
        slot[i * PITCH + 1] = x[1][i];
    }
}

/* Moves the window down to cell `index` of a long leaf. Below 0 that wraps around, times w. */
INLINE void slide_window(uints window[2 * CELL], const rows *row, uint first_cell, int index,
                         twiddle w)
{
    uint cell = first_cell + (index & ((1 << row->pass.leaf_bits) - 1));
    UNROLL
    for (int i = 0; i < CELL; i++) {
        uints word = row->tile[i * PITCH + PADDED(cell)];
        window[CELL + i] = window[i];
        window[i] = index < 0 ? below(times(word, w, row->m), row->m.p) : word;
    }
}

/* One cell of a long leaf's product. Others still need the tile, so it waits in the row's data. */
OUTLINE void multiply_in_long_leaf(const rows *row, uint cell)
{
    uint bits = row->pass.leaf_bits, leaf = cell >> bits, first_cell = leaf << bits;
    twiddle w = root_in_row(row, ROW_BITS - 1 - bits, leaf / 2, FORWARD);
    w = leaf % 2 ? negated(w, row->m.p) : w;
    uints product[CELL] = {0}, window[2 * CELL] = {0};
    slide_window(window, row, first_cell, cell - first_cell, w);
    NO_UNROLL
    for (uint from = first_cell; from < first_cell + (1 << bits); from++) {
        uints factor[CELL];
        UNROLL
        for (int i = 0; i < CELL; i++)
            factor[i] = row->factor[i * CELLS + from];
        slide_window(window, row, first_cell, cell - from - 1, w);
        multiply_cell(product, window + CELL, factor, true, row->m);
    }
    UNROLL
    for (int i = 0; i < CELL; i++)
        row->data[i * CELLS + cell] = product[i];
}

/* Brings the row's own factor into the tile, or else the products. */
OUTLINE void fill_long_leaves(const rows *row, bool with_products)
{
    NO_UNROLL
    FOR_SHARE (cell, CELLS) {
        UNROLL
        for (int i = 0; i < CELL; i++) {
            SHARED uints *slot = row->tile + i * PITCH + PADDED(cell);
            uint at = i * CELLS + cell;
            *slot = with_products ? row->data[at] : take_word(row, *slot, at);
        }
    }
}

KERNEL transform_rows(global uints *data, global uints *kept, global const uints *factor,
                      global const uint2 *restrict roots, global const uints *restrict row_roots,
                      struct row_pass pass)
{
    SHARED uints tile[CELL * PITCH];
    uint prime = get_group_id(1), part = table_part(prime, FORWARD);
    size_t start = (size_t)prime * (pass.length / LANES) + get_group_id(0) * ROW_WORDS;
    const rows row = {
        .data = data + start,
        .kept = kept + start,
        .factor = factor + start,
        .roots = roots + part * pass.table_rows,
        .row_roots = row_roots + part * ROW_BITS * (pass.table_rows / LANES) + get_group_id(0),
        .tile = tile,
        .pass = pass,
        .m = primes[prime],
    };
    bool forward = pass.mode != ROWS_SQUARE, inverse = pass.mode != ROWS_TRANSFORM;

    if (forward)
        outer_stage(&row, FORWARD);
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    UNROLL
    for (int level = 3; level < ROW_BITS - 1; level += 3) {
        if (forward)
            inner_stage(&row, level, FORWARD);
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    }
    if (pass.leaf_bits == 0) {
        NO_UNROLL
        FOR_SHARE (pair, CELLS / 2)
            visit_pair(&row, pair);
    } else {
        fill_long_leaves(&row, false);
    }
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    if (pass.leaf_bits > 0 && inverse) {
        NO_UNROLL
        FOR_SHARE (cell, CELLS)
            multiply_in_long_leaf(&row, cell);
    }
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    if (pass.leaf_bits > 0 && inverse)
        fill_long_leaves(&row, true);
    UNROLL
    for (int level = ROW_BITS - 4; level > 0; level -= 3) {
        SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
        if (inverse)
            inner_stage(&row, level, INVERSE);
    }
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (inverse)
        outer_stage(&row, INVERSE);
}
