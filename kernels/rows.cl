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
#define LONGEST_LEAF (CELL << NTT_MAX_LEAF_BITS)

typedef struct {
    global uints *data, *kept;
    global const uints *factor;
    global const uint2 *roots;
    global const uints *row_roots;
    SHARED uints *tile;
    struct row_pass pass;
    uint p;
} rows;

/* Block `index` of a level within row r is block (r << level) + index of the transform, and its
 * root is the product of the roots of those two numbers. So two small tables serve any length. */
INLINE twiddle root_in_row(const rows *row, int level, uint index, enum direction direction)
{
    uint table_rows = row->pass.table_rows, p = row->p;
    uints of_row = row->row_roots[(direction * ROW_BITS + level) * (table_rows / LANES)];
    twiddle of_index = broadcast(row->roots[direction * table_rows + index]);

    /* of_row carries a factor 2^32, and w * 2^32 = quotient * p + remainder gives both parts. */
    uints remainder = below(times(of_row, of_index, p), p);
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
            run_radix8(x, &stage, row->p, direction);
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
            run_radix8(x, &stage, row->p, direction);
            UNROLL
            for (int k = 0; k < 8; k++)
                slot[PADDED(k << shift)] = x[k];
        }
    }
}

/* out[i] = the sum over a cell's j of window[i - j] * factor[j] / 2^32, plus what was there. */
INLINE void multiply_cell(uints *out, const uints *window, const uints *factor, bool accumulate,
                          uint p)
{
    UNROLL
    for (int i = 0; i < CELL; i++) {
        ulongs sum = 0; /* of nine products at most, so below 3p * 2^32 */
        UNROLL
        for (int j = 0; j < CELL; j++)
            sum += wide_product(window[i - j], factor[j]);
        uints part = below(reduce(high_words(sum), low_words(sum), p), 2 * p);
        out[i] = accumulate ? below(out[i] + part, 2 * p) : part;
    }
}

/* Does to one leaf what the mode asks. A product comes back in x, divided by 2^32.
 * `space` holds three leaves. In a spectrum, the leaf's cells start at `first_cell`. */
INLINE void visit_leaf(const rows *row, uints *x, uints *space, uint first_cell, int cells,
                       twiddle w)
{
    int size = cells * CELL;
    uint p = row->p;
    uints *factor = space,
          *window = space + 2 * size; /* window[i] multiplies x^i, for |i| < size */
    bool multiply = row->pass.mode != ROWS_TRANSFORM;

    NO_UNROLL
    for (int cell = 0; cell < cells; cell++) {
        UNROLL
        for (int word = 0; word < CELL; word++) {
            int i = cell * CELL + word, at = word * CELLS + first_cell + cell;
            factor[i] = multiply ? row->factor[at] : 0;
            window[i] = row->pass.mode == ROWS_SQUARE ? factor[i] : below(below(x[i], 2 * p), p);
        }
        if (row->pass.keep) {
            UNROLL
            for (int word = 0; word < CELL; word++)
                row->kept[word * CELLS + first_cell + cell] = window[cell * CELL + word];
        }
    }
    if (!multiply)
        return;

    NO_UNROLL
    for (int start = 0; start < size; start += CELL) {
        UNROLL
        for (int i = 0; i < CELL; i++)
            window[start + i - size] = below(times(window[start + i], w, p), p);
    }
    NO_UNROLL
    for (int start = 0; start < size; start += CELL) {
        NO_UNROLL
        for (int from = 0; from < size; from += CELL)
            multiply_cell(x + start, window + start - from, factor + from, from > 0, p);
    }
}

/* The last level, its two leaves of one cell, and that level's inverse. */
OUTLINE void visit_pair(const rows *row, uint pair)
{
    SHARED uints *slot = row->tile + PADDED(2 * pair);
    twiddle w = root_in_row(row, ROW_BITS - 1, pair, FORWARD);
    uints x[2][CELL], space[3 * CELL];
    if (row->pass.mode != ROWS_SQUARE) {
        UNROLL
        for (int i = 0; i < CELL; i++) {
            x[0][i] = slot[i * PITCH];
            x[1][i] = slot[i * PITCH + 1];
            butterfly(&x[0][i], &x[1][i], w, false, row->p, FORWARD);
        }
    }
    UNROLL_ON_GPU
    for (int side = 0; side < 2; side++, w = negated(w, row->p))
        visit_leaf(row, x[side], space, pair + side * CELLS / 2, 1, w);
    if (row->pass.mode == ROWS_TRANSFORM)
        return;
    w = root_in_row(row, ROW_BITS - 1, pair, INVERSE);
    UNROLL
    for (int i = 0; i < CELL; i++) {
        butterfly(&x[0][i], &x[1][i], w, false, row->p, INVERSE);
        slot[i * PITCH] = x[0][i];
        slot[i * PITCH + 1] = x[1][i];
    }
}

OUTLINE void visit_long_leaf(const rows *row, uint leaf)
{
    int cells = 1 << row->pass.leaf_bits, last_level = ROW_BITS - 1 - row->pass.leaf_bits;
    SHARED uints *slot = row->tile + PADDED(leaf * cells);
    twiddle w = root_in_row(row, last_level, leaf / 2, FORWARD);
    uints x[LONGEST_LEAF], space[3 * LONGEST_LEAF];
    if (row->pass.mode != ROWS_SQUARE) {
        NO_UNROLL
        for (int i = 0; i < cells * CELL; i++)
            x[i] = slot[i % CELL * PITCH + i / CELL];
    }
    visit_leaf(row, x, space, leaf * cells, cells, leaf % 2 ? negated(w, row->p) : w);
    if (row->pass.mode != ROWS_TRANSFORM) {
        NO_UNROLL
        for (int i = 0; i < cells * CELL; i++)
            slot[i % CELL * PITCH + i / CELL] = x[i];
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
        .p = primes[prime],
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
        NO_UNROLL
        FOR_SHARE (leaf, CELLS >> pass.leaf_bits)
            visit_long_leaf(&row, leaf);
    }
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
