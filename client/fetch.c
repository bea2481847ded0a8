#include "client/fetch.h"

#include <math.h>
#include <stdlib.h>

#include "client/download.h"
#include "client/formats/formats.h"
#include "common/files.h"
#include "common/memory.h"

bool destination_init(struct destination *destination, const struct invocation *invocation,
                      struct error *error)
{
    const char *rate = invocation->options[OPTION_RATE];
    char *end = NULL;
    *destination =
        (struct destination){invocation->options[OPTION_OUTPUT], rate ? strtod(rate, &end) : 0};
    return !rate || (!*end && destination->rate > 0 && isfinite(destination->rate)) ||
           FAIL(error, ERROR_PARAMS, "--rate must be a number of samples a second, not '%s'", rate);
}

static bool describe_result(const json_t *job, double rate, struct result *result,
                            struct error *error)
{
    const json_t *params = json_object_get(job, "params"), *axes = json_object_get(params, "axes");
    bool is_real = field_is(job, "kind", "rfft");
    *result = (struct result){.is_spectrum = is_real || field_is(job, "kind", "fft")};
    if (!array_from_json(json_object_get(job, "array"), &result->array, error))
        return false;
    if (rate > 0)
        result->array.rate = rate;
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

static bool keep_chunk(void *context, const void *bytes, size_t size, struct error *error)
{
    (void)error;
    char **next = context;
    *next = mempcpy(*next, bytes, size);
    return true;
}

static bool write_bytes(struct link *link, const json_t *job, struct output *output,
                        struct error *error)
{
    if (output->temporary)
        hint_file_size(output->descriptor, (size_t)field_integer(job, "result_size"));
    return download_result(link, job, output->temporary ? "fetching" : NULL, write_chunk, output,
                           error);
}

static bool write_array(struct link *link, const json_t *job, const char *path, double rate,
                        struct output *output, struct error *error)
{
    struct result result;
    const struct output_format *format = output_format_for(path, error);
    if (!format || !describe_result(job, rate, &result, error) ||
        (format->suits && !format->suits(&result, error)))
        return false;
    if (format->is_header_only)
        return format->write(&result, output, error) && write_bytes(link, job, output, error);

    char *next = result.bytes = allocate((size_t)field_integer(job, "result_size"), 1);
    bool written = download_result(link, job, "fetching", keep_chunk, &next, error) &&
                   format->write(&result, output, error);
    free(result.bytes);
    return written;
}

bool fetch_result(struct link *link, const json_t *job, struct destination *destination,
                  struct error *error)
{
    struct output output;
    char *path = destination->pattern ? output_path(destination->pattern, job) : NULL;
    bool is_array = json_is_object(json_object_get(job, "array"));
    bool fetched = output_open(&output, path, error) &&
                   (is_array ? write_array(link, job, path, destination->rate, &output, error)
                             : write_bytes(link, job, &output, error)) &&
                   output_commit(&output, field_flag(job, "durable"), error);
    destination->is_spoilt = !fetched && !output.temporary && output.has_bytes;
    output_close(&output);
    free(path);
    return fetched;
}
