/* From residues to limbs: the last three inverse levels, the Chinese remainder theorem, an addend
 * and the carries. Everything is cyclic, that is, modulo base^length - 1.
 *
 * Each plane is seen as a matrix of eight rows. A group takes TILE_COLUMNS columns, of which the
 * last HALO_COLUMNS only supply carries and are the next group's first. */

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
    return at < pass->output.count + CARRY_HALO || at > (int)pass->length - LANES;
}

INLINE longs folded_addend(global const long *addend, const struct join_pass *pass, int row,
                           int column)
{
    int length = pass->length, at = position(pass->addend, row, column, length);
    longs sum =
        load_limbs(addend, pass->addend, at) + load_limbs(addend, pass->addend, at + length);
    return LANES == 1 ? sum : sum + load_limbs(addend, pass->addend, at - length);
}

/* The coefficient is the sum of share[i] * cofactor[i], less the nearest multiple of all primes. */
INLINE void find_shares(ints share[LIMB_PRIMES + 1], uints residues[LIMB_PRIMES][8], int row,
                        const struct join_pass *pass)
{
    ints multiples = 1 << 25; /* with 26 bits of fraction */
    UNROLL
    for (int i = 0; i < LIMB_PRIMES; i++) {
        uint p = primes[i].p;
        twiddle scale = broadcast((uint2)(pass->scale[i][0], pass->scale[i][1]));
        uints shifted = below(below(times(residues[i][row], scale, primes[i]) + p / 2, 2 * p), p);
        share[i] = AS(int, shifted - p / 2);
        multiples += (share[i] >> 16) * (int)((1UL << 42) / p);
    }
    share[LIMB_PRIMES] = multiples >> 26;
}

INLINE void join_shares(SHARED coefficients *tile, int slot, longs addend,
                        const ints share[LIMB_PRIMES + 1], const struct join_pass *pass)
{
    longs sum[4] = {addend, 0, 0, 0};
    UNROLL
    for (int digit = 0; digit < 4; digit++) {
        UNROLL
        for (int i = 0; i <= LIMB_PRIMES; i++)
            sum[digit] += signed_product(share[i], pass->cofactor[i][digit]);
    }
    store_coefficient(tile, slot, sum, share[LIMB_PRIMES] * pass->cofactor[LIMB_PRIMES][4],
                      pass->radix);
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

OUTLINE void gather_column(SHARED coefficients tile[8], int slot, int column,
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
        join_shares(&tile[row], slot, folded_addend(addend, pass, row, column), share, pass);
    }
}

OUTLINE void carry_column(SHARED const coefficients tile[8], int slot, int column,
                          global long *output, const struct join_pass *pass)
{
    int length = pass->length;
    UNROLL_ON_GPU
    for (int row = 0; row < 8; row++) {
        int at = position(pass->output, row, column, length);
        if (at >= pass->output.count && at <= length - LANES)
            continue;
        longs limb = limb_at(&tile[row], slot, pass->radix);
        store_limbs(limb, output, pass->output, at, pass->extend);
        if (LANES > 1)
            store_limbs(limb, output, pass->output, at - length, pass->extend);
    }
}

KERNEL join(global long *output, global const uints *restrict planes,
            global const long *restrict addend, global const uint2 *restrict roots,
            struct join_pass pass)
{
    SHARED coefficients tile[8] __attribute__((aligned(64)));
    int width = pass.length / 8, first_column = get_group_id(0) * (TILE_COLUMNS - HALO_COLUMNS);

    FOR_SHARE (item, TILE_COLUMNS / LANES) {
        int slot = item * LANES;
        if (first_column + slot < width + HALO_COLUMNS)
            gather_column(tile, slot, first_column + slot, planes, addend, roots, &pass);
    }
    SYNCHRONIZE(CLK_LOCAL_MEM_FENCE);
    FOR_SHARE (item, (TILE_COLUMNS - HALO_COLUMNS) / LANES) {
        int slot = item * LANES;
        if (first_column + slot < width)
            carry_column(tile, slot, first_column + slot, output, &pass);
    }
}
