/* Exact convolution of integers by number-theoretic transforms: the way into residues and out.
 *
 * Blocks lie end to end in each plane, rows and all. What the cyclic convolution then carries from
 * one row or block into the next falls where overlap-save discards it anyway. */

/* Fills the planes, with zeros after the last block. */
KERNEL cut_residues(global uint *restrict planes, global const void *restrict array,
                    struct residue_pass pass)
{
    block mine = block_of_group(&pass.tiling);
    uint start = mine.number * pass.tiling.volume;
    FOR_SPAN_OF (position, SPAN, mine.span, min(pass.tiling.volume, pass.length - start)) {
        uint at = elements_at(position, &mine, &pass.tiling).x;
        bool exists = at != NOWHERE && mine.number < pass.tiling.block_count;
        long value = exists ? load_integer(array, pass.dtype, at) : 0;
        UNROLL
        for (int i = 0; i < NTT_PRIME_COUNT; i++) {
            if (i == pass.primes)
                break;
            uint residue = magnitude_of(value, pass.dtype) % primes[i].p;
            planes[(size_t)i * pass.length + start + position] =
                is_negative(value, pass.dtype) ? primes[i].p - residue : residue;
        }
    }
}

INLINE void top_levels(global uint *planes, global const uint2 *roots,
                       const struct residue_pass *pass, enum direction direction)
{
    uint prime = get_group_id(1), width = pass->length / 8;
    planes += (size_t)prime * pass->length;
    FOR_SPAN (column, width) {
        uint x[8];
        UNROLL
        for (int k = 0; k < 8; k++)
            x[k] = planes[k * width + column];
        run_top_levels(x, roots, pass->table_rows, prime, direction);
        UNROLL
        for (int k = 0; k < 8; k++)
            planes[k * width + column] = x[k];
    }
}

/* Grid: spans of an eighth of a plane, primes. */
KERNEL top_levels_forward(global uint *restrict planes, global const uint2 *restrict roots,
                          struct residue_pass pass)
{
    top_levels(planes, roots, &pass, FORWARD);
}

KERNEL top_levels_inverse(global uint *restrict planes, global const uint2 *restrict roots,
                          struct residue_pass pass)
{
    top_levels(planes, roots, &pass, INVERSE);
}

/* Garner's digits, each within half its prime of zero: the number is d0 + p0 (d1 + p1 (d2 ...)). */
INLINE void find_digits(int digit[NTT_PRIME_COUNT], global const uint *residues,
                        const struct residue_pass *pass)
{
    UNROLL
    for (int i = 0; i < NTT_PRIME_COUNT; i++) {
        if (i == pass->primes)
            break;
        long p = primes[i].p, known = 0;
        UNROLL
        for (int j = i - 1; j >= 0; j--)
            known = (known * primes[j].p + digit[j]) % p;
        long residue = (ulong)residues[(size_t)i * pass->length] * pass->scale[i] % primes[i].p;
        int rest = (ulong)(residue - known + p) * pass->inverse[i] % primes[i].p;
        digit[i] = rest > p / 2 ? rest - p : rest;
    }
}

KERNEL paste_residues(global long *restrict array, global uint *overflow,
                      global const uint *restrict planes, struct residue_pass pass)
{
    block mine = block_of_group(&pass.tiling);
    FOR_SPAN_OF (position, SPAN, mine.span, pass.tiling.volume) {
        uint at = elements_at(position, &mine, &pass.tiling).x;
        if (at == NOWHERE)
            continue;
        int digit[NTT_PRIME_COUNT] = {0};
        find_digits(digit, planes + mine.number * pass.tiling.volume + position, &pass);
        long value = digit[0] + primes[0].p * (digit[1] + primes[1].p * (ulong)digit[2]);
        array[at] = value;
        /* 12 p0 p1 is between 2^63 and 2^64, so up to there an overflow shows in the sign. */
        if ((digit[3] | digit[4] | digit[5]) != 0 || abs(digit[2]) > 12 ||
            (digit[2] != 0 && (digit[2] < 0) != (value < 0)))
            atomic_min(overflow, at);
    }
}
