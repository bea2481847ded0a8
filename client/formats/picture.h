/* .png: a pixel for each element of a matrix, the colours that an array holds, or else a plot. */
#ifndef GPUD_CLIENT_FORMATS_PICTURE_H
#define GPUD_CLIENT_FORMATS_PICTURE_H

#include "client/formats/shade.h"

/* Of a matrix, or of an array in colour. */
bool write_picture(const struct result *result, const struct shading *shading,
                   struct output *output, struct error *error);

#endif
