/* The brightness of each element in a picture of a result. */
#ifndef GPUD_CLIENT_FORMATS_SHADE_H
#define GPUD_CLIENT_FORMATS_SHADE_H

#include "client/formats/result.h"

/* A real value, a complex one's magnitude, or a spectrum's magnitude in decibels. */
double level_of(const struct result *result, uint64_t index);

/* The result's own, with its levels filled in and the darkest the lower. */
struct shading shading_for(const struct result *result);

/* The first `channels` bytes of each element's colour. The caller frees them. */
uint8_t *pixels_of(const struct result *result, const struct shading *shading, size_t channels);

#endif
