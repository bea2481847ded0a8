#include "daemon/compute/radix.h"

#include <math.h>

struct radix radix_for(bool hex)
{
    int32_t root = hex ? 1 << 30 : 1000000000;
    return (struct radix){
        .base = (int64_t)root * root,
        .root = root,
        .base_reciprocal = (int32_t)lround(0x1p90 / root / root),
        .root_reciprocal = (int32_t)lround(0x1p60 / root),
    };
}

int radix_digits(bool hex)
{
    return hex ? 15 : 18;
}

double radix_bits(struct radix radix)
{
    return log2((double)radix.base);
}

void balanced_digits(int64_t *digits, int count, const mpz_t value, int64_t base)
{
    mpz_t rest;
    mpz_init_set(rest, value);
    for (int i = count - 1; i > 0; i--) {
        mpz_add_ui(rest, rest, (unsigned long)base / 2);
        digits[i] = (int64_t)mpz_fdiv_q_ui(rest, rest, (unsigned long)base) - base / 2;
    }
    digits[0] = mpz_get_si(rest);
    mpz_clear(rest);
}
