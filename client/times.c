#include "client/times.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "client/console.h"
#include "client/formats/gnuplot.h"
#include "client/job_text.h"
#include "common/text.h"
#include "common/units.h"

/* What else tells the times of two array jobs apart. */
static void add_details(char **summary, json_t *params)
{
    const json_t *inputs = json_object_get(params, "inputs");
    const char *key;
    json_t *value;
    for (size_t i = 0; i < json_array_size(inputs); i++)
        text_append(summary, " %s", field_text(json_array_get(inputs, i), "dtype"));
    json_object_foreach (params, key, value) {
        if (!inputs || value == inputs || json_is_false(value))
            continue;
        char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        text_append(summary, " %s=%s", key,
                    json_is_string(value) ? json_string_value(value) : text);
        free(text);
    }
}

static json_t *row_for(const json_t *time)
{
    char *summary = job_summary(time);
    add_details(&summary, json_object_get(time, "params"));
    json_t *row =
        json_pack("[s s s o o o s]", field_text(time, "device"), field_text(time, "device_name"),
                  summary, json_sprintf("%" PRId64, field_integer(time, "runs")),
                  json_sprintf("%9.4f s", field_number(time, "best_seconds")),
                  json_sprintf("%9.4f s", field_number(time, "mean_seconds")),
                  format_date(field_number(time, "finished_at")).text);
    free(summary);
    return row;
}

void print_times(const json_t *times)
{
    json_t *rows = json_pack("[[sssssss]]", "DEVICE", "NAME", "JOB", "RUNS", "       BEST",
                             "       MEAN", "LATEST");
    for (size_t i = 0; i < json_array_size(times); i++)
        json_array_append_new(rows, row_for(json_array_get(times, i)));
    print_table(rows);
}

/* It goes into the script, so it keeps only harmless characters. */
static char *title_of(const json_t *time)
{
    char *title =
        text_format("%s: %s%s", field_text(time, "device"), field_text(time, "device_name"),
                    field_flag(json_object_get(time, "params"), "hex") ? ", hex" : "");
    for (char *at = title; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(":,.-()", *at))
            *at = ' ';
    return title;
}

/* The times of pi, under the title of each curve. */
static json_t *curves_of(const json_t *times)
{
    json_t *curves = json_object();
    for (size_t i = 0; i < json_array_size(times); i++) {
        json_t *time = json_array_get(times, i);
        if (!field_is(time, "kind", "pi"))
            continue;
        char *title = title_of(time);
        if (!json_object_get(curves, title))
            json_object_set_new(curves, title, json_array());
        json_array_append(json_object_get(curves, title), time);
        free(title);
    }
    return curves;
}

static void write_script(FILE *script, const void *context)
{
    json_t *curves = (json_t *)context, *points;
    const char *title, *separator = "plot";
    fputs("set logscale xy\nset format x '10^{%T}'\nset grid\nset key top left Left reverse "
          "noenhanced\n"
          "set xlabel 'Digits of pi'\nset ylabel 'Seconds of computing, best run'\n",
          script);
    json_object_foreach (curves, title, points) {
        fprintf(script, "%s '-' with linespoints pointtype 7 title '%s'", separator, title);
        separator = ",";
    }
    fputc('\n', script);
    json_object_foreach (curves, title, points) {
        for (size_t i = 0; i < json_array_size(points); i++) {
            const json_t *time = json_array_get(points, i);
            fprintf(script, "%" PRId64 " %.9g\n",
                    field_integer(json_object_get(time, "params"), "digits"),
                    field_number(time, "best_seconds"));
        }
        fputs("e\n", script);
    }
}

bool plot_times(const json_t *times, const char *path, struct error *error)
{
    const char *ending = strrchr(path, '.');
    bool is_svg = ending && strcasecmp(ending, ".svg") == 0;
    if (!is_svg && (!ending || strcasecmp(ending, ".png") != 0))
        return FAIL(error, ERROR_PARAMS, "a plot is written as .png or .svg, not as %s", path);
    json_t *curves = curves_of(times);
    struct output output;
    bool drawn =
        output_open(&output, path, false, error) &&
        (json_object_size(curves) > 0 ||
         FAIL(error, ERROR_FAILED, "no time of pi is kept yet; try 'gpuctl bench'")) &&
        run_gnuplot(is_svg ? GNUPLOT_SVG : GNUPLOT_PNG, write_script, curves, &output, error) &&
        output_commit(&output, error);
    output_close(&output);
    json_decref(curves);
    return drawn;
}
