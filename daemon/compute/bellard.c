#include "daemon/compute/bellard.h"

#include <sys/param.h>

#include "daemon/compute/total.h"
#include "daemon/device/program.h"
#include "kernels/arguments.h"

constexpr int FRACTION_BITS = 128;

/* Enough that adding to the total is rare, and far too few to overflow an item's sums. */
constexpr int TERMS_FOR_EACH_LANE = 32;

static struct kernel series_kernel(struct device *device, const struct shape *shape, unsigned bits)
{
    const struct program_recipe recipe = {
        .files = {"total.cl", "bellard.cl"},
        .lanes = bits == 32 ? shape->lanes : 1, /* no CPU has vectors of 128-bit products */
        .items = shape->flat_items,
        .macros = {{"WORD_BITS", bits}},
    };
    return device_kernel(device, &recipe, "sum_series");
}

void bellard_init(struct bellard *series, struct device *device, const struct shape *shape,
                  uint64_t position)
{
    uint64_t exponent = position - 6 + FRACTION_BITS;
    *series = (struct bellard){
        .device = device,
        .narrow = series_kernel(device, shape, 32),
        .wide = series_kernel(device, shape, 64),
        .total = total_create(device),
        .lanes = shape->lanes,
        .exponent = exponent,
        .end_term = (exponent - FRACTION_BITS) / 10 + 1,
        .narrow_terms = UINT32_MAX / 10,
    };
}

void bellard_destroy(struct bellard *series)
{
    device_release(series->total);
}

bool bellard_advance(struct bellard *series, uint64_t terms)
{
    terms = MIN(terms, series->end_term - series->next_term);
    struct series_pass pass = {series->next_term, series->next_term + terms, series->exponent};
    struct kernel kernel = pass.end_term <= series->narrow_terms ? series->narrow : series->wide;
    uint64_t terms_for_each_item = (uint64_t)TERMS_FOR_EACH_LANE * series->lanes;
    LAUNCH(series->device, kernel, grid_covering(kernel, howmany(terms, terms_for_each_item)),
           BUFFER(series->total), VALUE(pass));
    series->next_term = pass.end_term;
    return series->next_term == series->end_term;
}

/* The last few terms, whose powers of two are short enough to divide directly. */
static uint128 tail(const struct bellard *series)
{
    static const int fractions[BELLARD_FRACTION_COUNT][3] = {BELLARD_FRACTIONS};
    uint128 sum = 0;
    for (uint64_t n = series->end_term; 10 * n <= series->exponent; n++) {
        uint128 power = (uint128)1 << (series->exponent - 10 * n);
        for (int i = 0; i < BELLARD_FRACTION_COUNT; i++) {
            uint64_t denominator = (uint64_t)fractions[i][1] * n + (uint64_t)fractions[i][2];
            uint128 weight = (uint128)fractions[i][0], term = power / denominator * weight;
            sum += n % 2 ? -term : term;
        }
    }
    return sum;
}

uint64_t bellard_fraction(struct bellard *series)
{
    return (uint64_t)((total_read(series->device, series->total) + tail(series)) >> 64);
}
