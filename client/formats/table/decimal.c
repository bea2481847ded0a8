/* Each conversion is one product with a power of ten of 64 bits. Where its error leaves the
 * rounding in doubt, the C library decides. */
#include "client/formats/table/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_POWER 350
#define LONGEST_TEXT 40
#define MARGIN 2 /* an estimate is nearer than this to the truth, in units of its last bit */
#define FRACTION_BITS (DBL_MANT_DIG - 1)
#define EXPONENT_BIAS (DBL_MAX_EXP - 1)

/* bits * 2^exponent */
struct binary {
    uint64_t bits;
    int exponent;
};

static struct binary powers_of_ten[2 * MOST_POWER + 1];

/* With 124 bits, so that the errors of all the steps stay far below the 64 that are kept. */
static void tabulate_powers(void)
{
    for (int step = -1; step <= 1; step += 2) {
        __uint128_t bits = (__uint128_t)1 << 123;
        for (int power = 0, exponent = -123; abs(power) <= MOST_POWER; power += step) {
            for (; bits >> 124; exponent++)
                bits >>= 1;
            powers_of_ten[MOST_POWER + power] =
                (struct binary){(uint64_t)(bits >> 60), exponent + 60};
            bits = step > 0 ? bits * 10 : (bits << 4) / 10;
            exponent -= step > 0 ? 0 : 4;
        }
    }
}

/* The estimate has 62 or 63 bits. */
static struct binary times_power_of_ten(struct binary number, int power)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_powers);
    struct binary factor = powers_of_ten[MOST_POWER + power];
    int zeros = __builtin_clzll(number.bits);
    return (struct binary){(uint64_t)((__uint128_t)(number.bits << zeros) * factor.bits >> 65),
                           number.exponent - zeros + factor.exponent + 65};
}

/* ldexp(1, exponent), without the call. */
static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

double nearest_double(struct decimal decimal)
{
    if (decimal.digits == 0)
        return 0;
    if (abs(decimal.exponent) <= MOST_POWER) {
        struct binary estimate =
            times_power_of_ten((struct binary){decimal.digits}, decimal.exponent);
        double low = (double)(estimate.bits - MARGIN), high = (double)(estimate.bits + MARGIN);
        if (low == high && abs(estimate.exponent) < EXPONENT_BIAS)
            return low * power_of_two(estimate.exponent);
    }
    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL);
}

static struct decimal as_printed(double value, int significant)
{
    char text[LONGEST_TEXT], *next = text;
    uint64_t digits = 0;
    snprintf(text, sizeof text, "%.*e", significant - 1, value);
    for (; *next != 'e'; next++)
        digits = *next == '.' ? digits : 10 * digits + (uint64_t)(*next - '0');
    return (struct decimal){digits, (int)strtol(next + 1, NULL, 10) - (significant - 1)};
}

static uint64_t rounded(uint64_t bits, int fraction_bits)
{
    return ((bits >> (fraction_bits - 1)) + 1) >> 1;
}

struct decimal nearest_decimal(double value, int significant)
{
    int exponent;
    struct binary number = {(uint64_t)(frexp(value, &exponent) * 0x1p53), exponent - 53};
    uint64_t limit = 1;
    for (int i = 0; i < significant; i++)
        limit *= 10;
    /* The first guess may leave one digit too many. */
    for (int power = (int)floor((exponent - 1) * (M_LN2 / M_LN10)) + 1 - significant;; power++) {
        struct binary estimate = times_power_of_ten(number, -power);
        uint64_t low = rounded(estimate.bits - MARGIN, -estimate.exponent);
        if (low > limit)
            continue;
        return low == rounded(estimate.bits + MARGIN, -estimate.exponent)
                   ? (struct decimal){low, power}
                   : as_printed(value, significant);
    }
}
