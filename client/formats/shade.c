#include "client/formats/shade.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/parallel.h"

constexpr int DECIBELS_SHOWN = 100;
constexpr double STRAYS_SHARE = 1e-3;
constexpr int MOST_NARROWINGS = 8;
constexpr size_t ELEMENTS_FOR_A_THREAD = 1 << 17;

struct extremes {
    double least, greatest; /* of the finite levels */
    bool has_silence;
};

struct survey {
    const struct result *result;
    struct extremes portions[MAX_THREADS];
};

double level_of(const struct result *result, uint64_t index)
{
    double complex element = result_element(result, index);
    if (!is_complex(result->array.dtype))
        return creal(element);
    return result->is_spectrum ? 20 * log10(cabs(element)) : cabs(element);
}

/* A hot voxel would leave the rest of a projection black. Returns a better brightest level. */
static double without_strays(const struct result *result, struct shading shading)
{
    for (int turn = 0; turn < MOST_NARROWINGS; turn++) {
        double quarter = shading.darkest + (shading.brightest - shading.darkest) / 4,
               next = shading.darkest;
        double bright = 0, dim = 0;
        for (uint64_t i = 0, count = array_count(&result->array); i < count; i++) {
            double level = level_of(result, i);
            bright += level > quarter;
            dim += level <= quarter && level > shading.darkest;
            next = level <= quarter && level > next ? level : next;
        }
        if (bright > dim * STRAYS_SHARE)
            break;
        shading.brightest = next;
    }
    return shading.brightest;
}

static void survey_portion(void *context, struct portion portion)
{
    struct survey *survey = context;
    struct extremes found = {INFINITY, -INFINITY};
    for (size_t i = portion.first; i < portion.end; i++) {
        double level = level_of(survey->result, i);
        found.has_silence |= level == -INFINITY;
        if (isfinite(level)) {
            found.least = MIN(found.least, level);
            found.greatest = MAX(found.greatest, level);
        }
    }
    survey->portions[portion.thread] = found;
}

static struct shading levels_in(const struct result *result)
{
    struct survey survey = {result};
    size_t count = array_count(&result->array), threads = threads_for(count, ELEMENTS_FOR_A_THREAD);
    run_in_portions(threads, count, survey_portion, &survey);
    struct shading shading = {INFINITY, -INFINITY};
    bool has_silence = false;
    for (size_t i = 0; i < threads; i++) {
        shading.darkest = MIN(shading.darkest, survey.portions[i].least);
        shading.brightest = MAX(shading.brightest, survey.portions[i].greatest);
        has_silence |= survey.portions[i].has_silence;
    }
    if (shading.darkest > shading.brightest)
        return (struct shading){0, 1};
    if (result->is_spectrum &&
        (has_silence || shading.brightest - shading.darkest > DECIBELS_SHOWN))
        shading.darkest = shading.brightest - DECIBELS_SHOWN;
    if (result->is_projection && shading.darkest < shading.brightest)
        shading.brightest = without_strays(result, shading);
    if (shading.darkest == shading.brightest) /* an even picture is mid-grey */
        shading = (struct shading){shading.darkest - fmax(1, fabs(shading.darkest) / 2),
                                   shading.darkest + fmax(1, fabs(shading.darkest) / 2)};
    return shading;
}

struct shading shading_for(const struct result *result)
{
    const struct shading *wish = &result->shading;
    if (is_in_color(result))
        return *wish;
    struct shading shading = wish->darkest == wish->brightest
                                 ? levels_in(result)
                                 : (struct shading){fmin(wish->darkest, wish->brightest),
                                                    fmax(wish->darkest, wish->brightest)};
    size_t count = shading.colormap.count = wish->colormap.count;
    for (size_t i = 0; i < count; i++)
        shading.colormap.colors[i] =
            wish->colormap.colors[wish->darkest > wish->brightest ? count - 1 - i : i];
    return shading;
}

struct painting {
    const struct result *result;
    const struct shading *shading;
    size_t channels;
    uint8_t *pixels, colors[UINT8_MAX + 1][3];
};

static void paint_portion(void *context, struct portion portion)
{
    const struct painting *painting = context;
    double darkest = painting->shading->darkest;
    double half_range = painting->shading->brightest / 2 - darkest / 2; /* the whole may overflow */
    size_t channels = painting->channels;
    uint8_t *next = painting->pixels + portion.first * channels;
    for (size_t i = portion.first; i < portion.end; i++) {
        double brightness = (level_of(painting->result, i) / 2 - darkest / 2) / half_range;
        long level = brightness > 1   ? UINT8_MAX
                     : brightness > 0 ? lrint(UINT8_MAX * brightness)
                                      : 0; /* NaN is darkest */
        for (size_t channel = 0; channel < channels; channel++)
            *next++ = painting->colors[level][channel];
    }
}

uint8_t *pixels_of(const struct result *result, const struct shading *shading, size_t channels)
{
    uint64_t count = array_count(&result->array);
    struct painting painting = {result, shading, channels, allocate(count, channels)};
    for (int level = 0; level <= UINT8_MAX; level++) {
        float color[3];
        colormap_at(&shading->colormap, (double)level / UINT8_MAX, color);
        for (int i = 0; i < 3; i++)
            painting.colors[level][i] = (uint8_t)lroundf(UINT8_MAX * color[i]);
    }
    run_in_portions(threads_for(count, ELEMENTS_FOR_A_THREAD), count, paint_portion, &painting);
    return painting.pixels;
}
