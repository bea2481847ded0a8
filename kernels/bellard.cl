/* Terms of Bellard's series for pi, shifted left and taken modulo 2^128.
 *
 * Each fraction adds weight * floor(2^e / m), with e >= 128. Only r = 2^e mod m is needed for that,
 * since the quotient is -r / m modulo 2^128. WORD_BITS, 32 or 64, must hold every m. */

#if WORD_BITS == 32
typedef uint word;
typedef uints words;
#define HIGH_PRODUCT high_product
#define TO_WORDS(value) CONVERT(uint, value)
#else
typedef ulong word;
typedef ulongs words;
#define HIGH_PRODUCT mul_hi
#define TO_WORDS(value) (value)
#endif

constant int fractions[BELLARD_FRACTION_COUNT][3] = {BELLARD_FRACTIONS};

/* 1 / m modulo 2^WORD_BITS, by Newton's method from five right bits. */
INLINE words inverse_of(words m)
{
    words inverse = (3 * m) ^ 2;
    UNROLL
    for (int bits = 5; bits < WORD_BITS; bits *= 2)
        inverse *= 2 - m * inverse;
    return inverse;
}

/* x * x / 2^WORD_BITS, doubled in the lanes where `bit` is set, modulo m. */
INLINE words power_step(words x, words m, words inverse, words bit)
{
    words high = HIGH_PRODUCT(x, x), excess = HIGH_PRODUCT(x * x * inverse, m);
    x = high - excess + (high < excess ? m : 0);
    words addend = bit != 0 ? x : 0, room = m - addend;
    return x >= room ? x - room : x + addend;
}

/* Adds the quotient's words from the lowest up. Each is one step of a Montgomery reduction. */
INLINE void add_quotient(longs sum[SUM_WORDS], words remainder, words m, words inverse, ints weight)
{
    UNROLL
    for (int i = 0; i < SUM_WORDS; i += WORD_BITS / 32) {
        words quotient = -remainder * inverse;
        remainder = HIGH_PRODUCT(quotient, m) + (remainder != 0 ? (words)1 : 0);
        UNROLL
        for (int part = 0; part < WORD_BITS / 32; part++) {
            longs piece = CONVERT(long, CONVERT(uint, quotient >> 32 * part));
            sum[i + part] += piece * CONVERT(long, weight);
        }
    }
}

/* Terms [first, first + LANES), as far as they belong to the pass. */
OUTLINE void add_terms(longs sum[SUM_WORDS], ulong first, const struct series_pass *pass)
{
    union {
        word lane[LANES];
        words all;
    } terms;
    int signs[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++) {
        terms.lane[i] = min(first + i, pass->end_term - 1);
        signs[i] = (first + i < pass->end_term) * (1 - 2 * (int)(terms.lane[i] % 2));
    }
    words term = terms.all;
    ulongs exponent = pass->exponent - WORD_BITS - 10 * CONVERT(ulong, term);

    words m[BELLARD_FRACTION_COUNT], inverse[BELLARD_FRACTION_COUNT], x[BELLARD_FRACTION_COUNT];
    UNROLL_ON_GPU
    for (int i = 0; i < BELLARD_FRACTION_COUNT; i++) {
        m[i] = (word)fractions[i][1] * term + (word)fractions[i][2];
        inverse[i] = inverse_of(m[i]);
        x[i] = -m[i] % m[i];
    }
    ulong largest_exponent = pass->exponent - WORD_BITS - 10 * first;
    for (int place = 63 - clz(largest_exponent); place >= 0; place--) {
        words bit = TO_WORDS(exponent >> place) & 1;
        UNROLL
        for (int i = 0; i < BELLARD_FRACTION_COUNT; i++)
            x[i] = power_step(x[i], m[i], inverse[i], bit);
    }
    UNROLL_ON_GPU
    for (int i = 0; i < BELLARD_FRACTION_COUNT; i++)
        add_quotient(sum, x[i], m[i], inverse[i], VECTOR_AT(private, int, signs) * fractions[i][0]);
}

KERNEL sum_series(global uint *total, struct series_pass pass)
{
    longs sum[SUM_WORDS] = {0};
    for (ulong first = pass.first_term + get_global_id(0) * LANES; first < pass.end_term;
         first += get_global_size(0) * LANES)
        add_terms(sum, first, &pass);

    long part[SUM_WORDS] = {0};
    UNROLL
    for (int i = 0; i < SUM_WORDS; i++) {
        long lanes[LANES];
        VECTOR_AT(private, long, lanes) = sum[i];
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            part[i] += lanes[lane];
    }
    add_to_total(total, part);
}
