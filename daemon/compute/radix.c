#include "daemon/compute/radix.h"

#include <math.h>

constexpr int FEW_DIGITS = 16;

struct radix radix_for(bool hex)
{
    int32_t root = hex ? 1 << 30 : 1'000'000'000;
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

/* All but the first are in [0, base). By halves, since each division goes over the whole number. */
static void plain_digits(int64_t *digits, int count, mpz_t value, int64_t base)
{
    if (count > FEW_DIGITS) {
        mpz_t low;
        mpz_init(low);
        mpz_ui_pow_ui(low, (unsigned long)base, (unsigned long)count / 2);
        mpz_fdiv_qr(value, low, value, low);
        plain_digits(digits + count - count / 2, count / 2, low, base);
        plain_digits(digits, count - count / 2, value, base);
        mpz_clear(low);
        return;
    }
    for (int i = count - 1; i > 0; i--)
        digits[i] = (int64_t)mpz_fdiv_q_ui(value, value, (unsigned long)base);
    digits[0] = mpz_get_si(value);
}

void balanced_digits(int64_t *digits, int count, const mpz_t value, int64_t base)
{
    mpz_t rest;
    mpz_init_set(rest, value);
    plain_digits(digits, count, rest, base);
    mpz_clear(rest);
    for (int i = count - 1; i > 0; i--) {
        bool carries = digits[i] >= base / 2;
        digits[i] -= carries * base;
        digits[i - 1] += carries;
    }
}
