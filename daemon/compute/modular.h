/* Arithmetic modulo a transform prime, on the host. */
#ifndef GPUD_COMPUTE_MODULAR_H
#define GPUD_COMPUTE_MODULAR_H

#include "kernels/arguments.h"

extern const uint32_t ntt_primes[NTT_PRIME_COUNT];

static inline uint32_t mod_product(uint32_t a, uint32_t b, uint32_t p)
{
    return (uint32_t)((uint64_t)a * b % p);
}

/* floor(value * 2^32 / p), with which a kernel multiplies by `value`. */
static inline uint32_t mod_shoup_quotient(uint32_t value, uint32_t p)
{
    return (uint32_t)(((uint64_t)value << 32) / p);
}

uint32_t mod_power(uint32_t base, uint32_t exponent, uint32_t p);
uint32_t mod_inverse(uint32_t value, uint32_t p);

/* A primitive root of unity of order 2^NTT_MAX_DEPTH. */
uint32_t mod_deepest_root(uint32_t p);

#endif
