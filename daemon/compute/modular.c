#include "daemon/compute/modular.h"

const uint32_t ntt_primes[NTT_PRIME_COUNT] = {NTT_PRIMES((uint32_t))};

uint32_t mod_power(uint32_t base, uint32_t exponent, uint32_t p)
{
    uint32_t power = 1;
    for (; exponent; exponent /= 2, base = mod_product(base, base, p))
        if (exponent % 2)
            power = mod_product(power, base, p);
    return power;
}

uint32_t mod_inverse(uint32_t value, uint32_t p)
{
    return mod_power(value, p - 2, p);
}

uint32_t mod_deepest_root(uint32_t p)
{
    uint32_t non_square = 2;
    while (mod_power(non_square, p / 2, p) == 1)
        non_square++;
    return mod_power(non_square, p >> NTT_MAX_DEPTH, p);
}
