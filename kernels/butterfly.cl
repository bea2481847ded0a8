/* Arithmetic modulo a 30-bit prime p, and the butterflies that all transform passes share.
 *
 * A level splits each block, a polynomial modulo x^2m - w^2, into its remainders modulo x^m - w and
 * x^m + w. Block i of any level uses w = roots[i]: the roots of unity in bit-reversed order.
 * Reduction is lazy (Harvey): values stay below 4p going forward, and below 2p coming back. */

/* A compiler that can see how the others come from p works them out anew in every butterfly. */
typedef struct {
    uint p, twice, minus;
} modulus;

#define MODULUS(p) {p, 2 * p, -p}
constant modulus primes[NTT_PRIME_COUNT] = {NTT_PRIMES(MODULUS)};

/* A multiplier with its Shoup quotient, floor(value * 2^32 / p). */
typedef struct {
    uints value, quotient;
} twiddle;

enum direction { FORWARD, INVERSE };

/* Each table holds a part for every prime and direction. */
INLINE uint table_part(uint prime, enum direction direction)
{
    return 2 * prime + direction;
}

/* 1 / p modulo 2^32, which is this simple because 2^16 divides p - 1. */
INLINE uint word_inverse(uint p)
{
    return 2 - p;
}

/* Takes a value below 2 * bound to one below bound. */
INLINE uints below(uints a, uint bound)
{
    return min(a, a - bound);
}

/* a * w, below 2p, for any a. */
INLINE uints times(uints a, twiddle w, modulus m)
{
    return a * w.value + high_product(a, w.quotient) * m.minus;
}

/* Montgomery's reduction: (high * 2^32 + low) / 2^32, between high and high + p. */
INLINE uints reduce(uints high, uints low, uint p)
{
    return high + p - high_product(low * word_inverse(p), p);
}

INLINE twiddle broadcast(uint2 root)
{
    return (twiddle){(uints)root.x, (uints)root.y};
}

INLINE twiddle negated(twiddle w, uint p)
{
    return (twiddle){p - w.value, ~w.quotient};
}

INLINE void butterfly(uints *a, uints *b, twiddle w, bool w_is_one, modulus m,
                      enum direction direction)
{
    if (direction == FORWARD) {
        uints u = below(*a, m.twice), v = w_is_one ? below(*b, m.twice) : times(*b, w, m);
        *a = u + v;
        *b = u - v + m.twice;
    } else {
        uints difference = *a - *b + m.twice;
        *a = below(*a + *b, m.twice);
        *b = w_is_one ? below(difference, m.twice) : times(difference, w, m);
    }
}

/* Up to three levels on eight values. Block i of level l has the twiddle w[2^l + i]. */
typedef struct {
    twiddle w[8];
    int first_level, end_level;
    bool from_block_zero; /* each level's first twiddle is then 1 */
} radix8;

INLINE void run_radix8(uints x[8], const radix8 *stage, modulus m, enum direction direction)
{
    UNROLL
    for (int turn = 0; turn < 3; turn++) {
        int level = direction == FORWARD ? turn : 2 - turn, gap = 4 >> level;
        if (level < stage->first_level || level >= stage->end_level)
            continue;
        UNROLL
        for (int pair = 0; pair < 4; pair++) {
            int block = pair / gap, i = pair + block * gap;
            butterfly(&x[i], &x[i + gap], stage->w[(1 << level) + block],
                      stage->from_block_zero && block == 0, m, direction);
        }
    }
}

INLINE int level_of(int node)
{
    return (node >= 2) + (node >= 4);
}

/* The three levels that start at `block`, with twiddles that all lanes share. */
INLINE void plan_radix8(radix8 *stage, global const uint2 *roots, uint block)
{
    UNROLL
    for (int node = 1; node < 8; node++) {
        int level = level_of(node);
        stage->w[node] = broadcast(roots[(block << level) + node - (1 << level)]);
    }
    stage->first_level = 0;
    stage->end_level = 3;
    stage->from_block_zero = false;
}

/* The first three levels of a whole transform. */
INLINE void run_top_levels(uints x[8], global const uint2 *roots, uint table_rows, uint prime,
                           enum direction direction)
{
    radix8 stage;
    plan_radix8(&stage, roots + table_part(prime, direction) * table_rows, 0);
    stage.from_block_zero = true;
    run_radix8(x, &stage, primes[prime], direction);
}

/* The first of the eight indices that differ in bits [shift, shift + 3) and belong to `item`. */
INLINE uint first_of_eight(uint item, uint shift)
{
    return (item >> shift << (shift + 3)) | (item & ((1U << shift) - 1));
}
