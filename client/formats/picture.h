/* .png: a pixel for each element of a matrix, the colours that an array holds, or else a plot. */
#ifndef GPUD_CLIENT_FORMATS_PICTURE_H
#define GPUD_CLIENT_FORMATS_PICTURE_H

#include "client/formats/shade.h"

struct picture {
    uint8_t *file; /* the caller frees it */
    size_t size;
    struct error error;
};

/* Any thread may call it. */
struct picture picture_encode(const struct result *result, const struct shading *shading);
bool picture_write(const struct picture *picture, struct output *output, struct error *error);

#endif
