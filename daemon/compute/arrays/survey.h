/* What sizes of number an input holds. This waits for the device. In a rehearsal the answer is the
 * worst that the input's type allows. */
#ifndef GPUD_COMPUTE_ARRAYS_SURVEY_H
#define GPUD_COMPUTE_ARRAYS_SURVEY_H

#include "daemon/compute/arrays/engine.h"

constexpr int MAX_BANDS = 4;

struct scaled_band {
    struct band band;
    int exponent; /* of its largest number, roughly */
};

struct survey {
    bool has_nan, has_infinity;
    int band_count;
    /* All the finite numbers. The first band is the bulk, and the others hold outliers. */
    struct scaled_band bands[MAX_BANDS];
};

constexpr int NO_OUTLIERS = 0;

/* An outlier exceeds nine in ten of the numbers by a factor of 2^outlier_bits. */
struct survey survey_floats(struct engine *engine, enum slot slot, const struct array *array,
                            int outlier_bits);

/* No element's magnitude is above this. */
double survey_integers(struct engine *engine, enum slot slot, const struct array *array);

struct band non_finite_band(const struct engine *engine);

constexpr struct band EVERY_NUMBER = {0, UINT32_MAX};

#endif
