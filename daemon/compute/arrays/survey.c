#include "daemon/compute/arrays/survey.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

constexpr int BITS_IN_A_BAND = 8;

/* A key (kernels/band.cl) is the top 31 bits of a magnitude: its exponent, then some digits. */
static unsigned exponent_shift(const struct engine *engine)
{
    return engine->doubles ? 20 : 23;
}

static uint32_t infinity_key(const struct engine *engine)
{
    return (uint32_t)INT32_MAX >> exponent_shift(engine) << exponent_shift(engine);
}

struct band non_finite_band(const struct engine *engine)
{
    return (struct band){infinity_key(engine), UINT32_MAX};
}

/* Kept within the range in which a power of two and its reciprocal are both normal numbers. */
static int exponent_of(const struct engine *engine, uint32_t key)
{
    int bias = (int)(infinity_key(engine) >> exponent_shift(engine)) / 2;
    return MAX(1 - bias, MIN((int)(key >> exponent_shift(engine)) - bias, bias - 1));
}

struct surveyor {
    struct engine *engine;
    enum slot slot;
    const struct array *array;
    struct {
        uint32_t largest, samples[SURVEY_SAMPLES];
    } report;
};

static uint32_t largest_below(struct surveyor *surveyor, uint32_t ceiling)
{
    struct engine *engine = surveyor->engine;
    enum dtype own = surveyor->array->dtype;
    uint32_t dtype = is_complex(own) ? floating_dtype(is_double(own), false) : own, zero = 0;
    uint32_t count = (uint32_t)array_count(surveyor->array) << is_complex(own);
    cl_mem report = *engine_buffer(engine, SLOT_SURVEY, sizeof surveyor->report);
    if (engine->rehearsing)
        return 0;

    engine->device->recording = nullptr;
    device_write(engine->device, report, 0, &zero, sizeof zero);
    RUN(engine, PROGRAM_ELEMENTS, "survey", GROUPS(howmany(count, SURVEY_SPAN)), BUFFER(report),
        READS(engine, surveyor->slot), VALUE(dtype), VALUE(count), VALUE(ceiling));
    device_read(engine->device, report, 0, &surveyor->report, sizeof surveyor->report);
    engine->device->recording = &engine->script;
    return surveyor->report.largest;
}

static int compare_keys(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* The lowest key of an outlier. Where nearly all is zero, that is every other number. */
static uint32_t outlier_floor(struct surveyor *surveyor, int bits)
{
    uint32_t *samples = surveyor->report.samples;
    if (bits == NO_OUTLIERS)
        return UINT32_MAX;
    for (size_t i = 0; i < SURVEY_SAMPLES; i++)
        if (samples[i] >= infinity_key(surveyor->engine))
            samples[i] = 0;
    qsort(samples, SURVEY_SAMPLES, sizeof *samples, compare_keys);
    uint32_t usual = samples[SURVEY_SAMPLES * 9 / 10];
    return usual ? usual + ((uint32_t)bits << exponent_shift(surveyor->engine)) : 1;
}

/* Peels bands off the top. The last one takes all the outliers that are left. */
static void find_bands(struct survey *survey, struct surveyor *surveyor, uint32_t largest,
                       int outlier_bits)
{
    const struct engine *engine = surveyor->engine;
    uint32_t floor = outlier_floor(surveyor, outlier_bits), ceiling = infinity_key(engine);
    uint32_t width = BITS_IN_A_BAND << exponent_shift(engine);
    while (largest >= floor && survey->band_count < MAX_BANDS) {
        bool is_last = survey->band_count + 1 == MAX_BANDS || largest - floor < width;
        uint32_t low = is_last ? floor : largest - width;
        survey->bands[survey->band_count++] =
            (struct scaled_band){{low, ceiling}, exponent_of(engine, largest)};
        ceiling = low;
        largest = largest_below(surveyor, ceiling);
    }
    survey->bands[0] = (struct scaled_band){{0, ceiling}, exponent_of(engine, largest)};
}

struct survey survey_floats(struct engine *engine, enum slot slot, const struct array *array,
                            int outlier_bits)
{
    struct surveyor surveyor = {engine, slot, array};
    struct survey survey = {.band_count = 1};
    uint32_t infinity = infinity_key(engine), largest = largest_below(&surveyor, UINT32_MAX);
    if (engine->rehearsing)
        return (struct survey){true, true, outlier_bits == NO_OUTLIERS ? 1 : MAX_BANDS};

    survey.has_nan = largest > infinity;
    if (survey.has_nan)
        largest = largest_below(&surveyor, infinity + 1);
    survey.has_infinity = largest == infinity;
    if (survey.has_infinity)
        largest = largest_below(&surveyor, infinity);
    find_bands(&survey, &surveyor, largest, outlier_bits);
    return survey;
}

double survey_integers(struct engine *engine, enum slot slot, const struct array *array)
{
    struct surveyor surveyor = {engine, slot, array};
    union {
        uint32_t key;
        float magnitude;
    } largest = {largest_below(&surveyor, UINT32_MAX) + 1}; /* a float may have rounded it down */
    double most = ldexp(1, 8 * (int)dtype_size(array->dtype));
    return engine->rehearsing ? most : fmin(largest.magnitude, most);
}
