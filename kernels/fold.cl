/* Between the spectrum X of a real signal of length n, which has n / 2 + 1 points, and what the
 * complex transform gives or takes.
 *
 * For an even n that is Z, of n / 2 points: the spectrum of the even samples plus i times the odd
 * ones. Z[k] and its mirror image give the spectra of both, and X is even + w^k * odd. */

INLINE complexes half_of(complexes a)
{
    return (complexes){a.re / 2, a.im / 2};
}

KERNEL unfold_spectrum(global pair *restrict target, global const pair *restrict source,
                       struct fold_pass pass)
{
    uint middle = pass.length / 2;
    FOR_SPAN (index, pass.count) {
        uint row = index / (middle + 1), k = index - row * (middle + 1);
        bool is_end = k == 0 || k == middle;
        complexes z = load_pairs(source, row * middle + (is_end ? 0 : k));
        complexes mirror = conjugate(load_pairs(source, row * middle + (is_end ? 0 : middle - k)));
        complexes odd = product(over_i(minus(z, mirror)), unit_root(part_of_turn(k, pass.turn)));
        complexes x = half_of(plus(plus(z, mirror), odd));
        store_pairs(target, index, (complexes){x.re, is_end ? 0 : x.im});
    }
}

/* X[k] for any k up to n - 1. A real signal has no use for the imaginary parts at either end. */
INLINE complexes whole_spectrum(global const pair *row, uint k, uint length)
{
    complexes x = load_pairs(row, min(k, length - k));
    return (complexes){x.re, k == 0 || 2 * k == length ? 0 : 2 * k > length ? -x.im : x.im};
}

/* Gives 2 Z for an even n, and all of X for an odd one. */
KERNEL fold_spectrum(global pair *restrict target, global const pair *restrict source,
                     struct fold_pass pass)
{
    uint middle = pass.length / 2, width = pass.length % 2 ? pass.length : middle;
    FOR_SPAN (index, pass.count) {
        uint row = index / width, k = index - row * width;
        global const pair *spectrum = source + row * (middle + 1);
        complexes x = whole_spectrum(spectrum, k, pass.length);
        if (width == middle) {
            complexes far = whole_spectrum(spectrum, k + middle, pass.length);
            complexes w = conjugate(unit_root(part_of_turn(k, pass.turn)));
            x = minus(plus(x, far), over_i(product(minus(x, far), w)));
        }
        store_pairs(target, index, x);
    }
}
