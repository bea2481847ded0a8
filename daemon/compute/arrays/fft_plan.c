#include "daemon/compute/arrays/fft_plan.h"

#include <assert.h>
#include <sys/param.h>

#include "common/memory.h"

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
    while (unit * FFT_LARGEST_RADIX < least)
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

/* From the largest down. */
static uint32_t find_radices(uint32_t radices[FFT_MOST_STAGES], uint32_t length, uint32_t largest)
{
    uint32_t count = 0;
    for (uint32_t radix = FFT_LARGEST_RADIX; radix > 1; radix--) {
        bool is_usable = radix % 2 ? radix != 15 : powerof2(radix) && radix <= largest;
        for (; is_usable && length % radix == 0; length /= radix) {
            assert(count < FFT_MOST_STAGES);
            radices[count++] = radix;
        }
    }
    return count;
}

/* The two largest radices go to the ends, where they keep the most reads and writes in flight. */
void choose_stages(struct fft_pass *pass, uint32_t largest)
{
    uint32_t radices[FFT_MOST_STAGES] = {1}, blocks = 1;
    pass->stages = MAX(find_radices(radices, pass->length, largest), 1);
    for (uint32_t i = 0; i < pass->stages; i++) {
        uint32_t radix = radices[i == 0 ? 0 : i + 1 == pass->stages ? 1 : i + 1];
        pass->stage[i] = (struct fft_stage){divisor_of(radix),
                                            divisor_of(pass->length / blocks / radix), blocks};
        blocks *= radix;
    }
}
