#include "client/formats/picture.h"

#include <math.h>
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

static uint8_t *pixels_of(const struct result *result, const struct shading *shading,
                          size_t channels)
{
    uint64_t count = array_count(&result->array);
    uint8_t *pixels = allocate(count, channels), colors[UINT8_MAX + 1][3];
    for (int level = 0; level <= UINT8_MAX; level++) {
        float color[3];
        colormap_at(&shading->colormap, (double)level / UINT8_MAX, color);
        for (int i = 0; i < 3; i++)
            colors[level][i] = (uint8_t)lroundf(UINT8_MAX * color[i]);
    }
    double half_range = shading->brightest / 2 - shading->darkest / 2; /* the whole may overflow */
    for (uint64_t i = 0; i < count; i++) {
        double brightness = (level_of(result, i) / 2 - shading->darkest / 2) / half_range;
        const uint8_t *color = colors[brightness > 1   ? UINT8_MAX
                                      : brightness > 0 ? lrint(UINT8_MAX * brightness)
                                                       : 0]; /* NaN is darkest */
        for (size_t channel = 0; channel < channels; channel++)
            pixels[i * channels + channel] = color[channel];
    }
    return pixels;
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
