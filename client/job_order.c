#include "client/job_order.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client/formats/formats.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

static const struct kind {
    const char *name, *operands, *help;
    size_t inputs;
    option_set options;
} kinds[] = {
    {"pi", "DIGITS", "pi to DIGITS places, truncated: 1000, 270M, 2.7e8, 1G", 0, WITH(HEX)},
    {"fft", "IN", "the Fourier transform, as in scipy.fft", 1, TRANSFORM_OPTIONS},
    {"ifft", "IN", "its inverse", 1, TRANSFORM_OPTIONS},
    {"rfft", "IN", "the half spectrum of a real signal", 1, TRANSFORM_OPTIONS},
    {"irfft", "IN", "its inverse", 1, TRANSFORM_OPTIONS},
    {"convolve", "A B", "the convolution, as in scipy.signal", 2, CONVOLUTION_OPTIONS},
    {"correlate", "A B", "the cross-correlation", 2, CONVOLUTION_OPTIONS},
};

static const struct kind *kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

static bool add_text(json_t *params, const char *key, const char *text, struct error *error)
{
    return !text || json_object_set_new(params, key, json_string(text)) == 0 ||
           FAIL(error, ERROR_PARAMS, "the %s is not valid UTF-8", key);
}

/* A length may be typed as a count is, such as 1M. */
static bool add_list(json_t *params, const char *key, const char *text, struct error *error)
{
    char *copy = text_copy(text), *rest = copy, *what = text_format("each of --%s", key);
    bool is_added = true;
    if (text)
        json_object_set_new(params, key, json_array());
    for (const char *item; is_added && (item = strsep(&rest, ","));) {
        int64_t value = 0;
        bool is_length = strcmp(key, "n") == 0 && item[0] != '-';
        is_added = (is_length ? parse_count : parse_integer)(item, what, &value, error);
        json_array_append_new(json_object_get(params, key), json_integer(value));
    }
    free(what);
    free(copy);
    return is_added;
}

bool add_job_options(json_t *params, const struct invocation *invocation, struct error *error)
{
    const char *const *options = invocation->options;
    int64_t priority = 0;
    double limit = 0;
    if ((options[OPTION_PRIORITY] &&
         !parse_integer(options[OPTION_PRIORITY], "--priority", &priority, error)) ||
        (options[OPTION_TIME_LIMIT] &&
         !parse_duration(options[OPTION_TIME_LIMIT], "--time-limit", &limit, error)))
        return false;
    json_object_set_new(params, "priority", json_integer(priority));
    if (options[OPTION_TIME_LIMIT])
        json_object_set_new(params, "time_limit", json_real(limit));
    if (options[OPTION_HEX])
        json_object_set_new(params, "hex", json_true());
    if (options[OPTION_SHIFT])
        json_object_set_new(params, "shift", json_true());
    return add_text(params, "name", options[OPTION_NAME], error) &&
           add_text(params, "device", options[OPTION_DEVICE], error) &&
           add_text(params, "key", options[OPTION_KEY], error) &&
           add_text(params, "norm", options[OPTION_NORM], error) &&
           add_text(params, "mode", options[OPTION_MODE], error) &&
           add_text(params, "method", options[OPTION_METHOD], error) &&
           add_text(params, "decimal", options[OPTION_DECIMAL], error) &&
           add_list(params, "after", options[OPTION_AFTER], error) &&
           add_list(params, "axes", options[OPTION_AXES], error) &&
           add_list(params, "n", options[OPTION_N], error);
}

static bool add_digits(json_t *params, const struct invocation *invocation, struct error *error)
{
    int64_t digits;
    if (invocation->word_count != 2)
        return FAIL(error, ERROR_PARAMS, "pi takes one number of digits, as in 'pi 270M'");
    return parse_count(invocation->words[1], "the number of digits", &digits, error) &&
           json_object_set_new(params, "digits", json_integer(digits)) == 0;
}

bool order_from_words(struct job_order *order, const struct invocation *invocation,
                      struct error *error)
{
    const struct kind *kind = kind_named(invocation->words[0]);
    *order = (struct job_order){0};
    if (!kind)
        return FAIL(error, ERROR_PARAMS, "there is no kind of job '%s'; try 'gpuctl %s --help'",
                    invocation->words[0], invocation->command);
    order->params = json_pack("{ss}", "kind", kind->name);
    order->gives_array = kind->inputs > 0;
    option_set options = kind->options | (order->gives_array ? ARRAY_OPTIONS : 0) | ~KIND_OPTIONS;
    if (!invocation_allow(invocation, kind->name, options, error) ||
        !add_job_options(order->params, invocation, error))
        return false;
    if (kind->inputs == 0)
        return add_digits(order->params, invocation, error);
    json_t *inputs = json_array();
    json_object_set_new(order->params, "inputs", inputs);
    for (const char *const *word = invocation->words + 1; *word; word++)
        json_array_append_new(inputs, json_string_nocheck(*word)); /* a name need not be UTF-8 */
    return invocation->word_count == 1 + kind->inputs ||
           FAIL(error, ERROR_PARAMS, "usage: gpuctl %s %s %s, with a file, - or @ID for each input",
                invocation->command, kind->name, kind->operands);
}

static bool take_decimal(json_t *params, char *decimal, struct error *error)
{
    bool is_given = json_object_get(params, "decimal");
    *decimal = (char)(field_is(params, "decimal", "comma")   ? ','
                      : field_is(params, "decimal", "point") ? '.'
                                                             : 0);
    json_object_del(params, "decimal");
    return *decimal || !is_given || FAIL(error, ERROR_PARAMS, "--decimal must be point or comma");
}

/* Nobody wants a transform of length 2 of each (time, value) row. */
static bool check_columns(const struct input *input, bool has_axes, struct error *error)
{
    if (!input->delimiter || input->array.rank == 1 || has_axes)
        return true;
    bool may_be_decimal =
        input->delimiter == ',' && input->array.shape[1] == 2 && is_integer(input->array.dtype);
    return input_fails(input, error,
                       "it has %" PRIu64 " columns; pick one by name or number, as in FILE:2, or "
                       "give --axes to take it as a matrix%s",
                       input->array.shape[1],
                       may_be_decimal ? ", or --decimal comma if its commas are decimal marks"
                                      : "");
}

static bool is_job_reference(const char *word)
{
    return word[0] == '@' && word[1] && !word[1 + strspn(word + 1, "0123456789")];
}

bool order_read_inputs(struct job_order *order, struct error *error)
{
    struct payload *payload = &order->payload;
    json_t *inputs = json_object_get(order->params, "inputs");
    char decimal;
    if (!take_decimal(order->params, &decimal, error))
        return false;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const char *word = json_string_value(json_array_get(inputs, i));
        if (!word || is_job_reference(word))
            continue;
        struct input *input = &payload->inputs[payload->count++];
        input->decimal = decimal;
        if (!read_input(word, input, error) ||
            !check_columns(input, json_object_get(order->params, "axes"), error))
            return false;
        input->selector = NULL; /* it was part of the word */
        json_array_set_new(inputs, i, array_to_json(&input->array));
    }
    if (payload->count > 0)
        json_object_set_new(order->params, "size", json_integer((json_int_t)payload_size(payload)));
    return true;
}

json_t *order_submit(const struct job_order *order, struct link *link, struct error *error)
{
    return link_call_with(link, "submit", json_incref(order->params), &order->payload, error);
}

void order_clear(struct job_order *order)
{
    json_decref(order->params);
    payload_clear(&order->payload);
}

void print_job_kinds(void)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        int width = printf("  %s %s", kinds[i].name, kinds[i].operands);
        printf("%*s%s\n", 22 - width, "", kinds[i].help);
    }
    puts("\nAn input is a .npy, .csv, .tsv, .txt, .dat, .wav, .flac or .png file, FILE:COLUMN,\n"
         "FILE:DTYPE:SHAPE for raw data, - for text on standard input, or @ID for a job's result.\n"
         "An array is written as .npy, .csv, .tsv, .txt, .wav, .png or .svg, or printed as text.");
}
