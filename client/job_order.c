#include "client/job_order.h"

#include <inttypes.h>

#include "client/formats/formats.h"
#include "client/job_options.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

struct kind;

/* Each takes the words after the kind's name. */
typedef bool operand_reader(const struct kind *kind, const struct invocation *invocation,
                            json_t *params, struct error *error);

static operand_reader add_digits, add_inputs, add_expression;

static const struct kind {
    const char *name, *operands, *help;
    operand_reader *add_operands;
    size_t inputs;
    option_set options;
} kinds[] = {
    {"pi", "DIGITS", "pi to DIGITS places, truncated: 1000, 270M, 2.7e8, 1G", add_digits, 0,
     WITH(HEX)},
    {"fft", "IN", "the Fourier transform, as in scipy.fft", add_inputs, 1, TRANSFORM_OPTIONS},
    {"ifft", "IN", "its inverse", add_inputs, 1, TRANSFORM_OPTIONS},
    {"rfft", "IN", "the half spectrum of a real signal", add_inputs, 1, TRANSFORM_OPTIONS},
    {"irfft", "IN", "its inverse", add_inputs, 1, TRANSFORM_OPTIONS},
    {"convolve", "A B", "the convolution, as in scipy.signal", add_inputs, 2, CONVOLUTION_OPTIONS},
    {"correlate", "A B", "the cross-correlation", add_inputs, 2, CONVOLUTION_OPTIONS},
    {"map", "EXPR NAME=IN...", "a NumPy expression at every element of a grid", add_expression, 0,
     MAP_OPTIONS},
    {"render", "VOLUME", "a picture of a volume", add_inputs, 1, RENDER_OPTIONS},
    {"mesh", "VOLUME", "its surface at --level, as triangles", add_inputs, 1, MESH_OPTIONS},
};

static const struct kind *kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return nullptr;
}

static bool add_digits(const struct kind *kind, const struct invocation *invocation, json_t *params,
                       struct error *error)
{
    int64_t digits;
    if (invocation->word_count != 2)
        return FAIL(error, ERROR_PARAMS, "%s takes one number of digits, as in 'pi 270M'",
                    kind->name);
    return parse_count(invocation->words[1], "the number of digits", &digits, error) &&
           json_object_set_new(params, "digits", json_integer(digits)) == 0;
}

static void list_inputs(json_t *params, const char *const *words)
{
    json_t *inputs = json_array();
    json_object_set_new(params, "inputs", inputs);
    for (; *words; words++)
        json_array_append_new(inputs, json_string_nocheck(*words)); /* a name need not be UTF-8 */
}

static bool add_inputs(const struct kind *kind, const struct invocation *invocation, json_t *params,
                       struct error *error)
{
    list_inputs(params, invocation->words + 1);
    return invocation->word_count == 1 + kind->inputs ||
           FAIL(error, ERROR_PARAMS, "usage: gpuctl %s %s %s, with a file, - or @ID for each input",
                invocation->command, kind->name, kind->operands);
}

static bool add_expression(const struct kind *kind, const struct invocation *invocation,
                           json_t *params, struct error *error)
{
    if (invocation->word_count < 2)
        return FAIL(error, ERROR_PARAMS, "usage: gpuctl %s %s %s", invocation->command, kind->name,
                    kind->operands);
    list_inputs(params, invocation->words + 2);
    return json_object_set_new(params, "expression", json_string(invocation->words[1])) == 0 ||
           FAIL(error, ERROR_PARAMS, "the expression is not valid UTF-8");
}

bool order_from_words(struct job_order *order, const struct invocation *invocation,
                      struct error *error)
{
    const struct kind *kind = kind_named(invocation->words[0]);
    *order = (struct job_order){};
    if (!kind)
        return FAIL(error, ERROR_PARAMS, "there is no kind of job '%s'; try 'gpuctl %s --help'",
                    invocation->words[0], invocation->command);
    order->params = json_pack("{ss}", "kind", kind->name);
    option_set own = kind->options | ~KIND_OPTIONS,
               of_output = invocation->options[OPTION_OUTPUT] ? SHADING_OPTIONS : 0;
    return invocation_allow(invocation, kind->name, own | of_output, error) &&
           add_job_options(order->params, invocation, own & ~WITH(RATE), error) &&
           split_picture_size(order->params, error) &&
           kind->add_operands(kind, invocation, order->params, error);
}

/* Turns each NAME=IN into IN, and lists the names, unless the job does so itself. */
static bool split_names(json_t *params, struct error *error)
{
    json_t *inputs = json_object_get(params, "inputs");
    if (!field_is(params, "kind", "map") || json_object_get(params, "names"))
        return true;
    json_t *names = json_array();
    json_object_set_new(params, "names", names);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const char *word = json_string_value(json_array_get(inputs, i)),
                   *equals = word ? strchr(word, '=') : nullptr;
        if (!equals ||
            json_array_append_new(names, json_stringn(word, (size_t)(equals - word))) != 0)
            return FAIL(
                error, ERROR_PARAMS,
                "an input of map is NAME=IN, as in p=%s; an expression with spaces needs quotes",
                word ? word : "FILE");
        json_array_set_new(inputs, i, json_string_nocheck(equals + 1));
    }
    return true;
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
static bool check_columns(const struct input *input, const json_t *params, struct error *error)
{
    const struct kind *kind =
        field_text(params, "kind") ? kind_named(field_text(params, "kind")) : nullptr;
    if (!input->delimiter || input->array.rank == 1 || json_object_get(params, "axes") ||
        (kind && !(kind->options & WITH(AXES))))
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
    return word[0] == '@' && word[1] && !word[1 + strspn(word + 1, DIGITS)];
}

static bool is_descriptor(const char *word)
{
    return (word[0] == '-' && (!word[1] || word[1] == ':')) ||
           strncmp(word, "/dev/stdin", strlen("/dev/stdin")) == 0 ||
           strncmp(word, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static bool read_file(const struct job_order *order, const char *word, struct input *input,
                      struct error *error)
{
    if (order->is_read_twice && is_descriptor(word))
        return FAIL(error, ERROR_PARAMS, "an input here cannot be standard input or a pipe");
    return read_input(word, input, error) && check_columns(input, order->params, error) &&
           (!order->is_read_twice || S_ISREG(input->about.st_mode) ||
            input_fails(input, error, "here it must be a plain file"));
}

bool order_read_inputs(struct job_order *order, struct error *error)
{
    struct payload *payload = &order->payload;
    json_t *inputs = json_object_get(order->params, "inputs");
    char decimal;
    if (json_array_size(inputs) > MAX_INPUTS)
        return FAIL(error, ERROR_PARAMS, "a job has %d inputs at most", MAX_INPUTS);
    if (!take_decimal(order->params, &decimal, error) || !split_names(order->params, error))
        return false;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const char *word = json_string_value(json_array_get(inputs, i));
        if (!word || is_job_reference(word))
            continue;
        struct input *input = &payload->inputs[payload->count++];
        input->decimal = decimal;
        if (!read_file(order, word, input, error))
            return false;
        input->selector = nullptr; /* it was part of the word */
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
    puts("\nAn input is a .npy, .csv, .tsv, .txt, .dat, .wav, .flac, .png, .nii, .nii.gz, .nrrd or "
         ".nhdr\n"
         "file, FILE:COLUMN, FILE:DTYPE:SHAPE for raw data, - for text on standard input, or @ID "
         "for\n"
         "a job's result. An array is written as .npy, .csv, .tsv, .txt, .wav, .png, .svg, .nii,\n"
         ".nii.gz or .nrrd, or printed as text. A mesh is written as .ply or .stl.");
}
