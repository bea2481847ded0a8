/* From limbs to residues, with the first three levels of the transform.
 *
 * The number, padded with zeros, is seen as a matrix of eight rows; an item takes LANES columns.
 * Every residue comes out divided by 2^32. */

INLINE uints residue(longs limb, uint p)
{
    return reduce(AS(uint, CONVERT(int, limb >> 32)) + p, CONVERT(uint, limb), p);
}

KERNEL split(global uints *restrict planes, global const long *restrict limbs,
             global const uint2 *restrict roots, struct split_pass pass)
{
    uint width = pass.length / 8 / LANES, column = get_global_id(0);
    if (column >= width)
        return;

    longs limb[8];
    UNROLL
    for (int k = 0; k < 8; k++)
        limb[k] = load_limbs(limbs, pass.input, (k * width + column) * LANES);

    UNROLL_ON_GPU
    for (int prime = 0; prime < LIMB_PRIMES; prime++) {
        uints x[8];
        UNROLL
        for (int k = 0; k < 8; k++)
            x[k] = residue(limb[k], primes[prime].p);
        run_top_levels(x, roots, pass.table_rows, prime, FORWARD);
        UNROLL
        for (int k = 0; k < 8; k++)
            planes[(size_t)(prime * 8 + k) * width + column] = x[k];
    }
}
