#include "client/formats/picture.h"

#include <png.h>
#include <stdlib.h>

#include "client/formats/gnuplot.h"
#include "client/formats/plot.h"
#include "common/memory.h"

bool suits_png(const struct result *result, struct error *error)
{
    return result->has_frames || is_in_color(result) || suits_page(result, error);
}

static bool is_gray(const struct colormap *map)
{
    bool gray = true;
    for (size_t i = 0; i < map->count; i++)
        gray &= map->colors[i] % 0x010101 == 0;
    return gray;
}

struct picture picture_encode(const struct result *result, const struct shading *shading)
{
    const uint64_t *shape = result->array.shape;
    struct picture picture = {};
    if (shape[0] > PNG_USER_HEIGHT_MAX || shape[1] > PNG_USER_WIDTH_MAX) {
        error_set(&picture.error, ERROR_PARAMS,
                  "a PNG may have a million pixels a side, and the result is %s",
                  format_shape(&result->array).text);
        return picture;
    }
    size_t channels = is_in_color(result) ? shape[2] : is_gray(&shading->colormap) ? 1 : 3;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)shape[1],
                       .height = (uint32_t)shape[0],
                       .format = channels == 1   ? PNG_FORMAT_GRAY
                                 : channels == 3 ? PNG_FORMAT_RGB
                                                 : PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    uint8_t *shaded = is_in_color(result) ? nullptr : pixels_of(result, shading, channels);
    picture.size = PNG_IMAGE_PNG_SIZE_MAX(image);
    picture.file = allocate(picture.size, 1);
    if (!png_image_write_to_memory(&image, picture.file, &picture.size, false,
                                   shaded ? shaded : result->bytes, 0, nullptr))
        error_set(&picture.error, ERROR_FAILED, "cannot make a PNG of %s: %s",
                  format_shape(&result->array).text, image.message);
    free(shaded);
    return picture;
}

bool picture_write(const struct picture *picture, struct output *output, struct error *error)
{
    *error = picture->error;
    return !error->code && output_write(output, picture->file, picture->size, error);
}

bool write_png(const struct result *result, struct output *output, struct error *error)
{
    if (!is_in_color(result) && is_drawn_as_lines(result))
        return write_plot(result, GNUPLOT_PNG, output, error);
    struct shading shading = shading_for(result);
    struct picture picture = picture_encode(result, &shading);
    bool written = picture_write(&picture, output, error);
    free(picture.file);
    return written;
}
