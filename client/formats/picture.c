#include "client/formats/picture.h"

#include <math.h>
#include <png.h>

#include "client/formats/gnuplot.h"
#include "client/formats/plot.h"
#include "client/formats/png_writer.h"
#include "common/memory.h"

struct picture {
    struct raster raster;
    const struct result *result;
    const struct shading *shading;
    uint8_t colors[UINT8_MAX + 1][3];
};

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

static void mix_colors(struct picture *picture)
{
    for (int level = 0; level <= UINT8_MAX; level++) {
        float color[3];
        colormap_at(&picture->shading->colormap, (double)level / UINT8_MAX, color);
        for (int i = 0; i < 3; i++)
            picture->colors[level][i] = (uint8_t)lroundf(UINT8_MAX * color[i]);
    }
}

static void shade_row(const struct raster *raster, size_t row, uint8_t *pixels)
{
    const struct picture *picture = CONTAINER_OF(raster, struct picture, raster);
    size_t width = raster->width, channels = raster->channels;
    double half_darkest = picture->shading->darkest / 2; /* the whole range may overflow */
    double half_range = picture->shading->brightest / 2 - half_darkest;
    for (size_t i = 0; i < width; i++) {
        double level = level_of(picture->result, row * width + i);
        double brightness = (level / 2 - half_darkest) / half_range;
        const uint8_t *color = picture->colors[brightness > 1   ? UINT8_MAX
                                               : brightness > 0 ? lrint(UINT8_MAX * brightness)
                                                                : 0]; /* NaN is darkest */
        for (size_t channel = 0; channel < channels; channel++)
            *pixels++ = color[channel];
    }
}

static void copy_row(const struct raster *raster, size_t row, uint8_t *pixels)
{
    const struct picture *picture = CONTAINER_OF(raster, struct picture, raster);
    size_t size = raster->width * raster->channels;
    memcpy(pixels, (const uint8_t *)picture->result->bytes + row * size, size);
}

bool write_picture(const struct result *result, const struct shading *shading,
                   struct output *output, struct error *error)
{
    const uint64_t *shape = result->array.shape;
    if (shape[0] > PNG_USER_HEIGHT_MAX || shape[1] > PNG_USER_WIDTH_MAX)
        return FAIL(error, ERROR_PARAMS,
                    "a PNG may have a million pixels a side, and the result is %s",
                    format_shape(&result->array).text);
    struct picture picture = {{shape[0], shape[1], shape[2], copy_row}, result, shading};
    if (!is_in_color(result)) {
        picture.raster.channels = is_gray(&shading->colormap) ? 1 : 3;
        picture.raster.paint_row = shade_row;
        mix_colors(&picture);
    }
    return write_raster(&picture.raster, output, error);
}

bool write_png(const struct result *result, struct output *output, struct error *error)
{
    if (!is_in_color(result) && is_drawn_as_lines(result))
        return write_plot(result, GNUPLOT_PNG, output, error);
    struct shading shading = shading_for(result);
    return write_picture(result, &shading, output, error);
}
