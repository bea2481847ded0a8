/* Forward transforms of a few values in registers. */

#define ROOT(cosine, sine) {REAL(cosine), REAL(sine)}

/* The cosine and sine of 2 pi k / radix, for k from 1, from row (radix - 3) / 2. */
constant real odd_roots[6][6][2] = {
    {ROOT(-.5, .866025403784438647)},
    {ROOT(.309016994374947424, .951056516295153572),
     ROOT(-.809016994374947424, .587785252292473129)},
    {ROOT(.623489801858733531, .781831482468029809),
     ROOT(-.222520933956314404, .974927912181823607),
     ROOT(-.900968867902419126, .433883739117558120)},
    {ROOT(.766044443118978035, .642787609686539326), ROOT(.173648177666930349, .984807753012208059),
     ROOT(-.5, .866025403784438647), ROOT(-.939692620785908384, .342020143325668733)},
    {ROOT(.841253532831181169, .540640817455597582), ROOT(.415415013001886425, .909631995354518371),
     ROOT(-.142314838273285140, .989821441880932732),
     ROOT(-.654860733945285064, .755749574354258284),
     ROOT(-.959492973614497390, .281732556841429698)},
    {ROOT(.885456025653209896, .464723172043768546), ROOT(.568064746731155802, .822983865893656395),
     ROOT(.120536680255323053, .992708874098053993),
     ROOT(-.354604887042535626, .935016242685414823),
     ROOT(-.748510748171101099, .663122658240795202),
     ROOT(-.970941817426052027, .239315664287557767)},
};

/* cos(2 pi k / 16) */
constant real sixteenths[4] = {1, REAL(.923879532511286756), REAL(.707106781186547524),
                               REAL(.382683432365089772)};

/* a * exp(-2 pi i k / 16), for k below 8. */
INLINE complexes turned(complexes a, const int k)
{
    if (k >= 4)
        a = over_i(a);
    return k % 4 == 0 ? a
                      : product(a, (complexes){sixteenths[k % 4], -sixteenths[(4 - k % 4) % 4]});
}

INLINE void dft_power_of_two(complexes y[16], complexes x[16], const int radix)
{
    UNROLL
    for (int level = 3; level >= 0; level--) {
        int gap = 1 << level;
        UNROLL
        for (int i = 0; i < 16; i++) {
            if (i & gap || i + gap >= radix)
                continue;
            complexes difference = minus(x[i], x[i + gap]);
            x[i] = plus(x[i], x[i + gap]);
            x[i + gap] = turned(difference, i % gap * 8 / gap);
        }
    }
    UNROLL
    for (int k = 0; k < radix; k++) {
        int reversed = (k & 1) << 3 | (k & 2) << 1 | (k & 4) >> 1 | k >> 3;
        y[k] = x[reversed * radix / 16];
    }
}

/* Outputs k and radix - k share their sums of cosines and of sines. */
INLINE void dft_odd(complexes y[16], complexes x[16], const int radix)
{
    y[0] = x[0];
    UNROLL
    for (int j = 1; j <= radix / 2; j++) {
        complexes difference = minus(x[j], x[radix - j]);
        x[j] = plus(x[j], x[radix - j]);
        x[radix - j] = difference;
        y[0] = plus(y[0], x[j]);
    }
    UNROLL
    for (int k = 1; k <= radix / 2; k++) {
        complexes even = x[0], odd = {0, 0};
        UNROLL
        for (int j = 1; j <= radix / 2; j++) {
            int turn = j * k % radix, past_half = turn > radix / 2;
            int row = (radix - 3) / 2, column = max((past_half ? radix - turn : turn) - 1, 0);
            real cosine = turn ? odd_roots[row][column][0] : 1;
            real sine = turn ? odd_roots[row][column][1] * (past_half ? -1 : 1) : 0;
            even = (complexes){even.re + cosine * x[j].re, even.im + cosine * x[j].im};
            odd = (complexes){odd.re + sine * x[radix - j].re, odd.im + sine * x[radix - j].im};
        }
        y[k] = plus(even, over_i(odd));
        y[radix - k] = minus(even, over_i(odd));
    }
}

/* y[k] *= w^k. Only w, w^4 and w^8 are evaluated, and the others are products of those. */
INLINE void multiply_by_powers(complexes y[16], turns turn, const int radix)
{
    complexes power[16];
    UNROLL
    for (int k = 1; k < radix; k++) {
        int low = k == 2 ? 1 : k & -k;
        power[k] = k == low ? unit_root(turn * k) : product(power[k - low], power[low]);
        y[k] = product(y[k], power[k]);
    }
}

INLINE void transform_radix(complexes x[16], const int radix, bool conjugated, bool twiddled,
                            turns turn)
{
    complexes y[16];
    real sign = conjugated ? -1 : 1;
    UNROLL
    for (int k = 0; k < radix; k++)
        x[k].im *= sign;
    if (radix % 2)
        dft_odd(y, x, radix);
    else
        dft_power_of_two(y, x, radix);
    if (twiddled)
        multiply_by_powers(y, turn, radix);
    UNROLL
    for (int k = 0; k < radix; k++)
        x[k] = y[k];
}

#define FOR_EACH_RADIX(X) X(1) X(2) X(3) X(4) X(5) X(7) X(8) X(9) X(11) X(13) X(16)
#define RADIX_CASE(radix)                                                                          \
    case radix:                                                                                    \
        transform_radix(x, radix, conjugated, twiddled, turn);                                     \
        break;

/* Perhaps conjugates x, transforms it, and perhaps multiplies x[k] by unit_root(k * turn). */
OUTLINE_ON_CPU void transform_points(complexes x[16], uint radix, bool conjugated, bool twiddled,
                                     turns turn)
{
    switch (radix) {
        FOR_EACH_RADIX(RADIX_CASE)
    }
}
