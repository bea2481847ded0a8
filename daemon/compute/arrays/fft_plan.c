#include "daemon/compute/arrays/fft_plan.h"

#include <assert.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/total.h"

#define LARGEST_RADIX_BITS 4

static const uint32_t primes_downward[] = {13, 11, 7, 5, 3, 2};

bool is_smooth(uint64_t length)
{
    for (size_t i = 0; i < COUNT_OF(primes_downward); i++)
        while (length % primes_downward[i] == 0)
            length /= primes_downward[i];
    return length == 1;
}

uint64_t quick_length(uint64_t least)
{
    uint64_t unit = 1;
    while (unit << LARGEST_RADIX_BITS < least)
        unit *= 2;
    return roundup(least, unit);
}

/* Each prime factor, from the largest, goes to the pass that is shortest so far. */
static uint32_t share_factors(struct fft_plan *plan, uint32_t length)
{
    uint32_t longest = 1;
    for (unsigned pass = 0; pass < plan->passes; pass++)
        plan->lengths[pass] = 1;
    for (size_t i = 0; i < COUNT_OF(primes_downward); i++) {
        for (; length % primes_downward[i] == 0; length /= primes_downward[i]) {
            uint32_t *shortest = plan->lengths;
            for (unsigned pass = 1; pass < plan->passes; pass++)
                if (plan->lengths[pass] < *shortest)
                    shortest = &plan->lengths[pass];
            *shortest *= primes_downward[i];
            longest = MAX(longest, *shortest);
        }
    }
    return longest;
}

struct fft_plan fft_plan_for(uint32_t length, uint32_t longest)
{
    struct fft_plan plan = {1};
    while (share_factors(&plan, length) > longest) {
        plan.passes++;
        assert(plan.passes <= MAX_PASSES);
    }
    return plan;
}

/* The last stage of a transform has no twiddles, so the largest radix comes last. */
void choose_radices(struct fft_pass *pass)
{
    uint32_t rest = pass->length;
    pass->radices = 0;
    pass->last_radix = 1;
    for (uint32_t radix = 1 << LARGEST_RADIX_BITS; radix > 1; radix--) {
        bool has_butterfly = powerof2(radix) || (radix % 2 && radix != 9 && radix != 15);
        for (; has_butterfly && rest % radix == 0; rest /= radix) {
            pass->radices = pass->radices << RADIX_BITS | radix;
            pass->last_radix = MAX(pass->last_radix, radix);
        }
    }
    pass->radices = MAX(pass->radices, 1);
}

struct reciprocal reciprocal_of(uint64_t n)
{
    uint128 quotient = ((uint128)1 << 96) / n;
    return (struct reciprocal){(uint64_t)(quotient >> 32), (uint32_t)quotient};
}
