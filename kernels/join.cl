/* From residues to limbs: the last three inverse levels, the Chinese remainder theorem, an addend
 * and the carries. Everything is cyclic, that is, modulo base^length - 1.
 *
 * Each plane is seen as a matrix of eight rows. A group takes TILE_COLUMNS columns, of which the
 * last HALO_COLUMNS only supply carries and are the next group's first. */

/* A coefficient of the product: low + middle * base + high * base^2. */
typedef struct {
    long low[8][TILE_COLUMNS], middle[8][TILE_COLUMNS];
    int high[8][TILE_COLUMNS];
} coefficients;

INLINE int wrapped(int index, int length)
{
    return index >= length ? index - length : index;
}

/* The position in `span`, in [0, length), of a row's column. */
INLINE int position(struct span span, int row, int column, int length)
{
    return wrapped(wrapped(row * (length / 8) + column, length) + span.shift, length);
}

INLINE bool reaches_output(const struct join_pass *pass, int row, int column)
{
    int at = position(pass->output, row, column, pass->length);
    return at < pass->output.count + JOIN_HALO || at > (int)pass->length - LANES;
}

INLINE longs folded_addend(global const long *addend, const struct join_pass *pass, int row,
                           int column)
{
    int length = pass->length, at = position(pass->addend, row, column, length);
    longs sum =
        load_limbs(addend, pass->addend, at) + load_limbs(addend, pass->addend, at + length);
    return LANES == 1 ? sum : sum + load_limbs(addend, pass->addend, at - length);
}

/* Splits a sum below 2^60 into quotient * root + remainder, with |remainder| < 1.6 * root. */
INLINE ints divide_by_root(longs sum, struct radix radix, ints *remainder)
{
    longs scaled = signed_product(CONVERT(int, sum >> 30), radix.root_reciprocal);
    ints quotient = CONVERT(int, scaled >> 30) + 1;
    *remainder = AS(int, CONVERT(uint, sum) - AS(uint, quotient) * (uint)radix.root);
    return quotient;
}

/* The coefficient is the sum of share[i] * cofactor[i], less the nearest multiple of all primes. */
INLINE void find_shares(ints share[LIMB_PRIMES + 1], uints residues[LIMB_PRIMES][8], int row,
                        const struct join_pass *pass)
{
    ints multiples = 1 << 25; /* with 26 bits of fraction */
    UNROLL
    for (int i = 0; i < LIMB_PRIMES; i++) {
        uint p = primes[i];
        twiddle scale = broadcast((uint2)(pass->scale[i][0], pass->scale[i][1]));
        uints shifted = below(below(times(residues[i][row], scale, p) + p / 2, 2 * p), p);
        share[i] = AS(int, shifted - p / 2);
        multiples += (share[i] >> 16) * (int)((1UL << 42) / p);
    }
    share[LIMB_PRIMES] = multiples >> 26;
}

INLINE void store_coefficient(SHARED coefficients *tile, int row, int slot, longs addend,
                              const ints share[LIMB_PRIMES + 1], const struct join_pass *pass)
{
    longs sum[4] = {addend, 0, 0, 0};
    UNROLL
    for (int digit = 0; digit < 4; digit++) {
        UNROLL
        for (int i = 0; i <= LIMB_PRIMES; i++)
            sum[digit] += signed_product(share[i], pass->cofactor[i][digit]);
    }
    int root = pass->radix.root;
    ints low_rest, low_carry = divide_by_root(sum[1], pass->radix, &low_rest);
    ints middle_rest, middle_carry = divide_by_root(sum[3], pass->radix, &middle_rest);
    VECTOR_AT(SHARED, long, &tile->low[row][slot]) = sum[0] + signed_product(low_rest, root);
    VECTOR_AT(SHARED, long, &tile->middle[row][slot]) =
        sum[2] + signed_product(middle_rest, root) + CONVERT(long, low_carry);
    VECTOR_AT(SHARED, int, &tile->high[row][slot]) =
        share[LIMB_PRIMES] * pass->cofactor[LIMB_PRIMES][4] + middle_carry;
}

/* A column past the right edge is one from the left edge, a row further on. */
INLINE void load_column(uints x[8], global const uints *planes, global const uint2 *roots,
                        int column, int prime, const struct join_pass *pass)
{
    uint width = pass->length / 8;
    planes += (size_t)prime * (pass->length / LANES) + wrapped(column, width) / LANES;
    UNROLL
    for (int k = 0; k < 8; k++)
        x[k] = planes[k * (width / LANES)];
    run_top_levels(x, roots, pass->table_rows, prime, INVERSE);
    if (column >= width) {
        uints first = x[0];
        UNROLL
        for (int k = 0; k < 7; k++)
            x[k] = x[k + 1];
        x[7] = first;
    }
}

OUTLINE void gather_column(SHARED coefficients *tile, int slot, int column,
                           global const uints *planes, global const long *addend,
                           global const uint2 *roots, const struct join_pass *pass)
{
    uints residues[LIMB_PRIMES][8];
    UNROLL_ON_GPU
    for (int prime = 0; prime < LIMB_PRIMES; prime++)
        load_column(residues[prime], planes, roots, column, prime, pass);
    UNROLL_ON_GPU
    for (int row = 0; row < 8; row++) {
        if (!reaches_output(pass, row, column))
            continue;
        ints share[LIMB_PRIMES + 1];
        find_shares(share, residues, row, pass);
        store_coefficient(tile, row, slot, folded_addend(addend, pass, row, column), share, pass);
    }
}

/* What the coefficients at `slot` and after it add up to at that place. */
INLINE longs sum_at(SHARED const coefficients *tile, int row, int slot)
{
    return VECTOR_AT(SHARED const, long, &tile->low[row][slot]) +
           VECTOR_AT(SHARED const, long, &tile->middle[row][slot + 1]);
}

OUTLINE void carry_column(SHARED const coefficients *tile, int slot, int column,
                          global long *output, const struct join_pass *pass)
{
    int length = pass->length;
    UNROLL_ON_GPU
    for (int row = 0; row < 8; row++) {
        int at = position(pass->output, row, column, length);
        if (at >= pass->output.count && at <= length - LANES)
            continue;
        longs limb = balanced(sum_at(tile, row, slot), sum_at(tile, row, slot + 1), pass->radix) +
                     CONVERT(long, VECTOR_AT(SHARED const, int, &tile->high[row][slot + 2]));
        store_limbs(limb, output, pass->output, at, pass->extend);
        if (LANES > 1)
            store_limbs(limb, output, pass->output, at - length, pass->extend);
    }
}

KERNEL join(global long *output, global const uints *restrict planes,
            global const long *restrict addend, global const uint2 *restrict roots,
            struct join_pass pass)
{
    SHARED coefficients tile __attribute__((aligned(64)));
    int width = pass.length / 8, first_column = get_group_id(0) * (TILE_COLUMNS - HALO_COLUMNS);

    FOR_SHARE (item, TILE_COLUMNS / LANES) {
        int slot = item * LANES;
        if (first_column + slot < width + HALO_COLUMNS)
            gather_column(&tile, slot, first_column + slot, planes, addend, roots, &pass);
    }
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    FOR_SHARE (item, (TILE_COLUMNS - HALO_COLUMNS) / LANES) {
        int slot = item * LANES;
        if (first_column + slot < width)
            carry_column(&tile, slot, first_column + slot, output, &pass);
    }
}
