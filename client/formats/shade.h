/* The brightness of each element in a picture of a result. */
#ifndef GPUD_CLIENT_FORMATS_SHADE_H
#define GPUD_CLIENT_FORMATS_SHADE_H

#include "client/formats/result.h"

/* The levels that are drawn black and white. */
struct shading {
    double darkest, brightest;
};

/* A real value, a complex one's magnitude, or a spectrum's magnitude in decibels. */
double level_of(const struct result *result, uint64_t index);

struct shading shading_for(const struct result *result);

#endif
