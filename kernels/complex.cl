/* Complex numbers in the precision that DOUBLE picks, and roots of unity without tables. */

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define real double
#define REAL_FROM(bits) as_double(bits)
#define REAL(literal) literal
#define TAYLOR_TERMS 8
#else
#define real float
#define REAL_FROM(bits) as_float((uint)(bits))
#define REAL(literal) literal##f
#define TAYLOR_TERMS 4
#endif

typedef VECTOR(real) reals;
typedef PASTE(real, 2) pair; /* a complex number in memory */

typedef struct __attribute__((aligned(2 * sizeof(reals)))) {
    reals re, im;
} complexes;

INLINE complexes plus(complexes a, complexes b)
{
    return (complexes){a.re + b.re, a.im + b.im};
}

INLINE complexes minus(complexes a, complexes b)
{
    return (complexes){a.re - b.re, a.im - b.im};
}

INLINE complexes product(complexes a, complexes b)
{
    return (complexes){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE complexes conjugate(complexes a)
{
    return (complexes){a.re, -a.im};
}

/* A quarter turn clockwise. */
INLINE complexes over_i(complexes a)
{
    return (complexes){a.im, -a.re};
}

#if LANES == 1
INLINE complexes load_pairs(global const pair *data, uint at)
{
    pair value = data[at];
    return (complexes){value.x, value.y};
}

INLINE void store_pairs(global pair *data, uint at, complexes value)
{
    data[at] = (pair)(value.re, value.im);
}
#elif LANES == 8
#define PAIRS_AHEAD 32

/* A pass goes along more rows at once than a CPU follows by itself. PoCL ignores prefetch(). */
INLINE void fetch_ahead(global const pair *data, uints at)
{
#if defined(__x86_64__) || defined(__aarch64__)
    __builtin_prefetch((const void *)(size_t)(data + at.s0 + PAIRS_AHEAD), 0, 2);
    __builtin_prefetch((const void *)(size_t)(data + at.s4 + PAIRS_AHEAD), 0, 2);
#endif
}

INLINE complexes load_pairs(global const pair *data, uints at)
{
    fetch_ahead(data, at);
    PASTE(real, 16)
    parts = (PASTE(real, 16))(data[at.s0], data[at.s1], data[at.s2], data[at.s3], data[at.s4],
                              data[at.s5], data[at.s6], data[at.s7]);
    return (complexes){parts.even, parts.odd};
}

INLINE void store_pairs(global pair *data, uints at, complexes value)
{
    fetch_ahead(data, at);
    PASTE(real, 16) parts;
    parts.even = value.re;
    parts.odd = value.im;
    data[at.s0] = parts.s01;
    data[at.s1] = parts.s23;
    data[at.s2] = parts.s45;
    data[at.s3] = parts.s67;
    data[at.s4] = parts.s89;
    data[at.s5] = parts.sab;
    data[at.s6] = parts.scd;
    data[at.s7] = parts.sef;
}
#endif

/* An angle as a fixed-point part of a whole turn, so that reducing it is exact. */
#if DOUBLE
typedef ulongs turns;
#define SIGNED_TURNS long
#define TURN_BITS 64
#define TURN_UNIT 0x1p-64

INLINE turns part_of_turn(uints numerator, struct reciprocal n)
{
    ulongs wide = CONVERT(ulong, numerator);
    return wide * n.high + (wide * n.low >> 32);
}
#else
typedef uints turns;
#define SIGNED_TURNS int
#define TURN_BITS 32
#define TURN_UNIT 0x1p-32f

INLINE turns part_of_turn(uints numerator, struct reciprocal n)
{
    return CONVERT(uint, (CONVERT(ulong, numerator) * n.high + (1UL << 31)) >> 32);
}
#endif

constant real inverse_factorial[18] = {
    REAL(1.),
    REAL(1.),
    1 / REAL(2.),
    1 / REAL(6.),
    1 / REAL(24.),
    1 / REAL(120.),
    1 / REAL(720.),
    1 / REAL(5040.),
    1 / REAL(40320.),
    1 / REAL(362880.),
    1 / REAL(3628800.),
    1 / REAL(39916800.),
    1 / REAL(479001600.),
    1 / REAL(6227020800.),
    1 / REAL(87178291200.),
    1 / REAL(1307674368000.),
    1 / REAL(20922789888000.),
    1 / REAL(355687428096000.),
};

/* exp(-2 pi i * turn): Taylor's series from the nearest quarter turn. */
INLINE complexes unit_root(turns turn)
{
    turns quarter = (turn + ((turns)1 << (TURN_BITS - 3))) >> (TURN_BITS - 2);
    reals angle = CONVERT(real, AS(SIGNED_TURNS, turn - (quarter << (TURN_BITS - 2)))) *
                  (REAL(6.283185307179586477) * TURN_UNIT);
    reals square = -angle * angle;
    reals cosine = inverse_factorial[2 * TAYLOR_TERMS];
    reals sine = inverse_factorial[2 * TAYLOR_TERMS + 1];
    UNROLL
    for (int term = TAYLOR_TERMS - 1; term > 0; term--) {
        cosine = cosine * square + inverse_factorial[2 * term];
        sine = sine * square + inverse_factorial[2 * term + 1];
    }
    cosine = cosine * square + 1;
    sine = sine * square * angle + angle;

    reals re = (quarter & 1) != 0 ? -sine : cosine, im = (quarter & 1) != 0 ? -cosine : -sine;
    return (complexes){(quarter & 2) != 0 ? -re : re, (quarter & 2) != 0 ? -im : im};
}
