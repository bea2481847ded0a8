/* .png: a grey pixel for each element of a matrix, or else a plot. */
#include <math.h>
#include <png.h>
#include <stdlib.h>

#include "client/formats/gnuplot.h"
#include "client/formats/plot.h"
#include "client/formats/shade.h"
#include "common/memory.h"

static uint8_t *pixels_of(const struct result *result)
{
    uint64_t count = array_count(&result->array);
    uint8_t *pixels = allocate(count, 1);
    struct shading shading = shading_for(result);
    double half_range = shading.brightest / 2 - shading.darkest / 2; /* the whole may overflow */
    for (uint64_t i = 0; i < count; i++) {
        double brightness = (level_of(result, i) / 2 - shading.darkest / 2) / half_range;
        pixels[i] = (uint8_t)lround(UINT8_MAX * fmin(fmax(brightness, 0), 1)); /* NaN is black */
    }
    return pixels;
}

bool write_png(const struct result *result, struct output *output, struct error *error)
{
    if (is_drawn_as_lines(result))
        return write_plot(result, GNUPLOT_PNG, output, error);
    if (result_rows(result) > PNG_USER_HEIGHT_MAX || result_columns(result) > PNG_USER_WIDTH_MAX)
        return FAIL(error, ERROR_PARAMS,
                    "a PNG may have a million pixels a side, and the result is %s",
                    format_shape(&result->array).text);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)result_columns(result),
                       .height = (uint32_t)result_rows(result),
                       .format = PNG_FORMAT_GRAY,
                       .flags = PNG_IMAGE_FLAG_FAST};
    size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *pixels = pixels_of(result), *file = allocate(size, 1);
    bool written = png_image_write_to_memory(&image, file, &size, false, pixels, 0, NULL)
                       ? output_write(output, file, size, error)
                       : FAIL(error, ERROR_FAILED, "cannot make a PNG of %s: %s",
                              format_shape(&result->array).text, image.message);
    free(file);
    free(pixels);
    return written;
}
