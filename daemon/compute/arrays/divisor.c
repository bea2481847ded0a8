#include "daemon/compute/arrays/divisor.h"

#include <sys/param.h>

#include "daemon/compute/total.h"

struct divisor divisor_of(uint32_t value)
{
    uint32_t shift = 31;
    while ((uint64_t)1 << (shift - 31) < value)
        shift++;
    return (struct divisor){value, (uint32_t)howmany((uint64_t)1 << shift, MAX(value, 1)), shift};
}

struct reciprocal reciprocal_of(uint64_t n)
{
    uint128 quotient = ((uint128)1 << 96) / n;
    return (struct reciprocal){(uint64_t)(quotient >> 32), (uint32_t)quotient};
}
