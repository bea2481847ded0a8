#include "client/formats/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/gnuplot.h"
#include "client/formats/shade.h"

constexpr int MOST_CHANNELS = 8;
constexpr uint64_t BUCKETS = 2 * PLOT_WIDTH;
constexpr uint64_t MOST_PIXELS = 512; /* along each side of a picture */

bool is_drawn_as_lines(const struct result *result)
{
    return result->array.rank == 1 ||
           (result->array.rate > 0 && result_rows(result) <= MOST_CHANNELS);
}

/* A whole spectrum is drawn from its most negative frequency up, however it is stored. */
static uint64_t points_below_zero(const struct result *result)
{
    return result->is_half ? 0 : result->frequencies / 2;
}

static uint64_t column_of(const struct result *result, uint64_t point)
{
    uint64_t columns = result_columns(result);
    return result->is_centred ? point : (point + columns - points_below_zero(result)) % columns;
}

static double x_of(const struct result *result, uint64_t point)
{
    double rate = result->array.rate > 0 ? result->array.rate : 1;
    if (!result->frequencies)
        return (double)point / rate;
    return ((double)point - (double)points_below_zero(result)) * rate / (double)result->frequencies;
}

static const char *x_label(const struct result *result)
{
    if (result->frequencies)
        return result->array.rate > 0 ? "Frequency (Hz)" : "Frequency (cycles per sample)";
    return result->array.rate > 0 ? "Time (s)" : "Index";
}

struct curve {
    uint64_t row;
    double (*part)(double complex);
};

static double y_of(const struct result *result, struct curve curve, uint64_t point)
{
    return curve.part(
        result_element(result, curve.row * result_columns(result) + column_of(result, point)));
}

/* A long curve is drawn through the lowest and highest point of each bucket, so no peak is lost.
 * A bucket with nothing finite is a gap. */
static void write_curve(FILE *script, const struct result *result, struct curve curve)
{
    uint64_t points = result_columns(result), width = howmany(points, BUCKETS);
    for (uint64_t first = 0; first < points; first += width) {
        uint64_t lowest = 0, highest = 0;
        double low = INFINITY, high = -INFINITY;
        for (uint64_t point = first; point < MIN(first + width, points); point++) {
            double y = y_of(result, curve, point);
            if (isfinite(y) && y < low)
                low = y, lowest = point;
            if (isfinite(y) && y > high)
                high = y, highest = point;
        }
        const uint64_t ends[] = {MIN(lowest, highest), MAX(lowest, highest)};
        for (size_t i = lowest == highest; i < 2 && low <= high; i++)
            fprintf(script, "%.17g %.17g\n", x_of(result, ends[i]), y_of(result, curve, ends[i]));
        if (low > high)
            fputc('\n', script);
    }
    fputs("e\n", script);
}

static bool has_finite_element(const struct result *result)
{
    for (uint64_t i = 0, count = array_count(&result->array); i < count; i++)
        if (isfinite(cabs(result_element(result, i))))
            return true;
    return false;
}

static void write_lines(FILE *script, const struct result *result)
{
    uint64_t rows = result_rows(result), points = result_columns(result);
    uint64_t parts = is_complex(result->array.dtype) && !result->is_spectrum ? 2 : 1;
    fprintf(script, "set xlabel '%s'\nset ylabel '%s'\nset grid\nset key %s\n", x_label(result),
            result->is_spectrum ? "Magnitude" : "Value",
            rows * parts > 1 ? "outside top center horizontal" : "off");
    fprintf(script, "set xrange [%.17g:%.17g]\n", x_of(result, 0),
            x_of(result, MAX(points - 1, 1)));
    if (!has_finite_element(result)) /* gnuplot would find no range, and give up */
        fputs("set yrange [-1:1]\n", script);
    for (uint64_t i = 0; i < rows * parts; i++) {
        fprintf(script, "%s '-' with %s title '", i ? "," : "plot",
                points <= 64 ? "linespoints pointtype 7" : "lines");
        if (rows > 1)
            fprintf(script, "Channel %" PRIu64 " ", i / parts + 1);
        fprintf(script, "%s'", parts == 1 ? "" : i % 2 ? "imaginary" : "real");
    }
    fputc('\n', script);
    for (uint64_t i = 0; i < rows * parts; i++)
        write_curve(script, result,
                    (struct curve){i / parts, result->is_spectrum ? cabs
                                              : i % parts         ? cimag
                                                                  : creal});
}

/* The brightest element stands for its block. */
static double level_of_block(const struct result *result, uint64_t top, uint64_t left,
                             uint64_t height, uint64_t width, const struct shading *shading)
{
    uint64_t rows = result_rows(result), columns = result_columns(result);
    double level = shading->darkest;
    for (uint64_t row = top; row < MIN(top + height, rows); row++)
        for (uint64_t column = left; column < MIN(left + width, columns); column++)
            level = fmax(level, level_of(result, row * columns + column));
    return fmin(level, shading->brightest);
}

static void write_palette(FILE *script, const struct colormap *map)
{
    fputs("set palette defined (", script);
    for (size_t i = 0; i < MAX(map->count, 2); i++)
        fprintf(script, "%s%zu '#%06" PRIx32 "'", i ? ", " : "", i, map->colors[i % map->count]);
    fputs(")\n", script);
}

/* gnuplot wants two pixels each way, so it gets a single row or column twice, at half the size. */
static void write_picture(FILE *script, const struct result *result)
{
    uint64_t rows = result_rows(result), columns = result_columns(result);
    uint64_t height = howmany(rows, MOST_PIXELS), width = howmany(columns, MOST_PIXELS);
    uint64_t row_copies = rows == 1 ? 2 : 1, column_copies = columns == 1 ? 2 : 1;
    struct shading shading = shading_for(result);
    write_palette(script, &shading.colormap);
    fputs("$levels << END\n", script);
    for (uint64_t y = 0; y < rows * row_copies; y += height) {
        for (uint64_t x = 0; x < columns * column_copies; x += width)
            fprintf(
                script, "%.9g ",
                level_of_block(result, y / row_copies, x / column_copies, height, width, &shading));
        fputc('\n', script);
    }
    const char *label = is_complex(result->array.dtype) ? "Magnitude" : "Value";
    fprintf(script,
            "END\nset xlabel 'Column'\nset ylabel 'Row'\nset cblabel '%s%s'\nset key off\n"
            "set cbrange [%.17g:%.17g]\n"
            "set xrange [-0.5:%" PRIu64 "-0.5]\nset yrange [%" PRIu64 "-0.5:-0.5]\n"
            "plot $levels matrix using (($1+0.5)*%g-0.5):(($2+0.5)*%g-0.5):3 with image\n",
            label, result->is_spectrum ? " (dB)" : "", shading.darkest, shading.brightest, columns,
            rows, (double)width / (double)column_copies, (double)height / (double)row_copies);
}

static void write_script(FILE *script, const void *result)
{
    if (is_drawn_as_lines(result))
        write_lines(script, result);
    else
        write_picture(script, result);
}

bool write_plot(const struct result *result, const char *terminal, struct output *output,
                struct error *error)
{
    return run_gnuplot(terminal, write_script, result, output, error);
}

bool write_svg(const struct result *result, struct output *output, struct error *error)
{
    return write_plot(result, GNUPLOT_SVG, output, error);
}
