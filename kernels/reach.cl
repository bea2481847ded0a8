/* Confines some of a convolution's inputs to the outputs that they touch. The inputs are marked,
 * and an exact convolution of the marks counts the products at each output. `parts` is 2 for a
 * complex array, and else 1. */

/* 1 for an element in the band; or its sign, which is 0 for NaN. */
KERNEL mark(global char *restrict marks, global const real *restrict data, struct band band,
            uint count, uint parts, uint with_signs)
{
    FOR_SPAN (index, count) {
        global const real *element = data + (size_t)index * parts;
        bool is_marked = is_in_band(element[0], band) || is_in_band(element[parts - 1], band);
        marks[index] = !is_marked ? 0 : with_signs ? (element[0] > 0) - (element[0] < 0) : 1;
    }
}

KERNEL add_where_touched(global real *restrict output, global const long *restrict counts,
                         global const real *restrict addend, uint count, uint parts)
{
    FOR_SPAN (index, count) {
        for (size_t at = (size_t)index * parts, part = 0; part < parts && counts[index]; part++)
            output[at + part] += addend[at + part];
    }
}

/* Adds in the products that are not finite. They make an infinity only if all have one sign. */
KERNEL spoil_where_touched(global real *restrict output, global const long *counts,
                           global const long *signs, uint count, uint parts, uint with_signs)
{
    FOR_SPAN (index, count) {
        long products = counts[index], sign = with_signs ? signs[index] : 0;
        real sum = sign == products ? INFINITY : sign == -products ? -INFINITY : NAN;
        for (size_t at = (size_t)index * parts, part = 0; part < parts && products; part++)
            output[at + part] += sum;
    }
}
