#include "client/fetch.h"

#include <stdlib.h>

#include "client/download.h"
#include "client/frames.h"
#include "client/job_options.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/text.h"

/* Changes only what the parameters give. */
static bool read_shading(const json_t *params, struct shading *shading, struct error *error)
{
    const char *colormap = field_text(params, "colormap");
    double range[2] = {shading->darkest, shading->brightest};
    if (field_given(params, "range") &&
        (!reals_from_json(field_given(params, "range"), range, 2) || range[0] == range[1]))
        return FAIL(error, ERROR_PARAMS, "--range is two different numbers, such as 0,255");
    shading->darkest = range[0];
    shading->brightest = range[1];
    return !colormap || colormap_parse(colormap, &shading->colormap, error);
}

bool destination_init(struct destination *destination, const struct invocation *invocation,
                      struct error *error)
{
    json_t *options = json_object();
    *destination = (struct destination){invocation->options[OPTION_OUTPUT]};
    bool is_read = add_job_options(options, invocation, WITH(RATE) | SHADING_OPTIONS, error) &&
                   read_shading(options, &destination->shading, error);
    destination->rate = field_number(options, "rate");
    json_decref(options);
    return is_read &&
           (!invocation->options[OPTION_RATE] || destination->rate > 0 ||
            FAIL(error, ERROR_PARAMS, "--rate must be a number of samples a second, above 0"));
}

static bool is_numbered(const struct output_format *format, const json_t *params)
{
    return format->write == write_png && field_given(params, "frames");
}

static const struct output_format *format_for(const char *path, const char *kind,
                                              const json_t *params, struct error *error)
{
    const struct output_format *format = output_format_for(path, product_of(kind, params), error);
    if (!format || !is_numbered(format, params) || (path && strchr(basename(path), '.')))
        return format;
    error_set(error, ERROR_PARAMS, "frames go to numbered files; give -o FILE.png");
    return nullptr;
}

bool destination_files(const struct destination *destination, const json_t *params,
                       struct result_files *files, struct error *error)
{
    *files = (struct result_files){destination->pattern ? output_path(destination->pattern, params)
                                                        : nullptr};
    const struct output_format *format =
        format_for(files->path, field_text(params, "kind"), params, error);
    if (!format)
        return false;
    files->ending = format->ending;
    files->frames = is_numbered(format, params) ? (uint64_t)field_integer(params, "frames") : 0;
    return true;
}

char *result_file(const struct result_files *files, uint64_t index)
{
    return files->frames > 0 ? frame_path(files->path, index, files->frames)
                             : text_copy(files->path);
}

bool result_files_check(const struct result_files *files, struct error *error)
{
    char *first = result_file(files, 0);
    bool is_possible = output_check(first, error);
    free(first);
    return is_possible;
}

bool destination_check(const struct destination *destination, const json_t *params,
                       struct error *error)
{
    struct result_files files;
    bool is_possible =
        destination_files(destination, params, &files, error) && result_files_check(&files, error);
    free(files.path);
    return is_possible;
}

/* A render's own options hold for its projections, unless others are given. */
static void choose_shading(const json_t *params, const struct shading *given,
                           struct shading *shading)
{
    struct error none;
    colormap_parse("gray", &shading->colormap, &none);
    read_shading(params, shading, &none);
    if (given->colormap.count > 0)
        shading->colormap = given->colormap;
    if (given->darkest != given->brightest) {
        shading->darkest = given->darkest;
        shading->brightest = given->brightest;
    }
}

static bool describe_result(const json_t *job, const struct destination *destination,
                            struct result *result, struct error *error)
{
    const json_t *params = json_object_get(job, "params"), *axes = json_object_get(params, "axes");
    bool is_real = field_is(job, "kind", "rfft");
    *result = (struct result){.size = (size_t)field_integer(job, "result_size"),
                              .has_frames = field_given(params, "frames"),
                              .is_projection = field_is(params, "mode", "mip"),
                              .is_spectrum = is_real || field_is(job, "kind", "fft")};
    if (!field_given(job, "array"))
        return true;
    choose_shading(params, &destination->shading, &result->shading);
    if (!array_from_json(json_object_get(job, "array"), &result->array, error))
        return false;
    if (destination->rate > 0)
        result->array.rate = destination->rate;
    for (size_t i = 0; result->is_spectrum && i < json_array_size(axes); i++) {
        if (item_integer(axes, i) != result->array.rank - 1)
            continue;
        result->frequencies = (uint64_t)item_integer(json_object_get(params, "n"), i);
        result->is_half = is_real && i + 1 == json_array_size(axes);
        result->is_centred = field_flag(params, "shift");
    }
    return true;
}

static bool write_chunk(void *output, const void *bytes, size_t size, struct error *error)
{
    return output_write(output, bytes, size, error);
}

static bool keep_chunk(void *context, const void *bytes, size_t size, struct error *)
{
    char **next = context;
    *next = mempcpy(*next, bytes, size);
    return true;
}

static bool write_bytes(struct link *link, const json_t *job, struct output *output,
                        struct error *error)
{
    if (output->temporary)
        hint_file_size(output->descriptor, (size_t)field_integer(job, "result_size"));
    return download_result(link, job, output->temporary ? "fetching" : nullptr, write_chunk, output,
                           error);
}

static bool load_bytes(struct link *link, const json_t *job, struct result *result,
                       struct error *error)
{
    char *next = result->bytes = allocate(result->size, 1);
    return download_result(link, job, "fetching", keep_chunk, &next, error);
}

static bool write_file(struct link *link, const json_t *job, const struct output_format *format,
                       struct result *result, struct output *output, struct error *error)
{
    if (format->is_header_only)
        return (!format->write || format->write(result, output, error)) &&
               write_bytes(link, job, output, error);
    return load_bytes(link, job, result, error) && format->write(result, output, error);
}

bool fetch_result(struct link *link, const json_t *job, struct destination *destination,
                  struct error *error)
{
    const json_t *params = json_object_get(job, "params");
    char *path = destination->pattern ? output_path(destination->pattern, job) : nullptr;
    const struct output_format *format = format_for(path, field_text(job, "kind"), params, error);
    struct result result = {};
    struct output output = {-1};
    bool durable = field_flag(job, "durable");
    bool fetched = format && describe_result(job, destination, &result, error) &&
                   (!format->suits || format->suits(&result, error));
    if (fetched && is_numbered(format, params))
        fetched =
            load_bytes(link, job, &result, error) && write_frames(&result, path, durable, error);
    else if (fetched)
        fetched = output_open(&output, path, durable, error) &&
                  write_file(link, job, format, &result, &output, error) &&
                  output_commit(&output, error);
    destination->is_spoilt = !fetched && !output.temporary && output.has_bytes;
    output_close(&output);
    free(result.bytes);
    free(path);
    return fetched;
}
