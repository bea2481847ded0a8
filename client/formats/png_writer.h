/* A PNG file, compressed in strips on several threads, which libpng cannot do. */
#ifndef GPUD_CLIENT_FORMATS_PNG_WRITER_H
#define GPUD_CLIENT_FORMATS_PNG_WRITER_H

#include "client/output.h"

struct raster {
    size_t height, width;
    size_t channels; /* of 8 bits: grey, RGB or RGBA */
    /* Any thread may call it. */
    void (*paint_row)(const struct raster *raster, size_t row, uint8_t *pixels);
};

bool write_raster(const struct raster *raster, struct output *output, struct error *error);

#endif
