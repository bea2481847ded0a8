/* Bluestein's way to a transform of any length n. Since 2jk = j^2 + k^2 - (k - j)^2, the spectrum
 * is chirp * ((chirp * x) convolved with 1 / chirp), where chirp[j] = exp(-pi i j^2 / n). */

INLINE complexes chirp(uint j, const struct chirp_pass *pass)
{
    complexes root = unit_root(part_of_turn((ulong)j * j % (2 * pass->length), pass->turn));
    return pass->inverse ? conjugate(root) : root;
}

/* 1 / chirp, with its negative indices at the end. */
KERNEL make_chirp_filter(global pair *target, struct chirp_pass pass)
{
    FOR_SPAN (index, pass.count) {
        uint j = min(index, pass.count - index);
        store_pairs(target, index,
                    j < pass.length ? conjugate(chirp(j, &pass)) : (complexes){0, 0});
    }
}

/* Also pads or cuts the lines. */
KERNEL multiply_by_chirp(global pair *restrict target, global const pair *restrict source,
                         struct chirp_pass pass)
{
    uint end_of_row = 0, j = 0, skipped = 0;
    complexes factor = {0, 0};
    FOR_SPAN (index, pass.count) {
        if (index >= end_of_row) { /* the elements of a row share their chirp */
            uint row = index / pass.inner, matrix = row / pass.to_length;
            end_of_row = (row + 1) * pass.inner;
            j = row - matrix * pass.to_length;
            skipped = matrix * (pass.from_length - pass.to_length) * pass.inner;
            factor = j < pass.length ? chirp(j, &pass) : factor;
        }
        store_pairs(target, index,
                    j < pass.length ? product(load_pairs(source, index + skipped), factor)
                                    : (complexes){0, 0});
    }
}
