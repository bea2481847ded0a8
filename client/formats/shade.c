#include "client/formats/shade.h"

#include <math.h>

#define DECIBELS_SHOWN 100

double level_of(const struct result *result, uint64_t index)
{
    double complex element = result_element(result, index);
    if (!is_complex(result->array.dtype))
        return creal(element);
    return result->is_spectrum ? 20 * log10(cabs(element)) : cabs(element);
}

struct shading shading_for(const struct result *result)
{
    struct shading shading = {INFINITY, -INFINITY};
    bool has_silence = false;
    for (uint64_t i = 0, count = array_count(&result->array); i < count; i++) {
        double level = level_of(result, i);
        has_silence |= level == -INFINITY;
        if (isfinite(level))
            shading =
                (struct shading){fmin(shading.darkest, level), fmax(shading.brightest, level)};
    }
    if (shading.darkest > shading.brightest)
        return (struct shading){0, 1};
    if (result->is_spectrum &&
        (has_silence || shading.brightest - shading.darkest > DECIBELS_SHOWN))
        shading.darkest = shading.brightest - DECIBELS_SHOWN;
    if (shading.darkest == shading.brightest) /* an even picture is mid-grey */
        shading = (struct shading){shading.darkest - fmax(1, fabs(shading.darkest) / 2),
                                   shading.darkest + fmax(1, fabs(shading.darkest) / 2)};
    return shading;
}
