#include "daemon/server/inputs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/units.h"
#include "daemon/base/params.h"

/* Also widens the type, if a number is no integer. */
static bool is_regular(const json_t *value, int depth, struct array *array)
{
    if (depth == array->rank) {
        array->dtype = json_is_real(value) ? DTYPE_FLOAT64 : array->dtype;
        return json_is_number(value);
    }
    bool regular = json_is_array(value) && json_array_size(value) == array->shape[depth];
    for (size_t i = 0; regular && i < json_array_size(value); i++)
        regular = is_regular(json_array_get(value, i), depth + 1, array);
    return regular;
}

static char *flatten(const json_t *value, enum dtype dtype, char *bytes)
{
    json_int_t integer = json_integer_value(value);
    double real = json_number_value(value);
    if (json_is_number(value))
        return mempcpy(bytes, is_integer(dtype) ? (void *)&integer : &real, dtype_size(dtype));
    for (size_t i = 0; i < json_array_size(value); i++)
        bytes = flatten(json_array_get(value, i), dtype, bytes);
    return bytes;
}

static bool read_inline(const json_t *values, struct array *array, void **bytes,
                        struct error *error)
{
    *array = (struct array){DTYPE_INT64};
    for (const json_t *level = values; json_is_array(level) && array->rank < MAX_RANK;
         level = json_array_get(level, 0))
        array->shape[array->rank++] = json_array_size(level);
    if (!is_regular(values, 0, array))
        return FAIL(
            error, ERROR_PARAMS,
            "an inline array must be lists of numbers, of equal lengths and at most %d deep",
            MAX_RANK);
    *bytes = allocate(array_count(array), dtype_size(array->dtype));
    flatten(values, array->dtype, *bytes);
    return true;
}

static bool read_described(json_t *description, struct array *array, struct error *error)
{
    static const char *const keys[] = {"dtype", "shape", "order", "rate", "geometry"};
    if (!array_from_json(description, array, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_del(description, keys[i]);
    return nothing_left(description, error);
}

static bool read_input(json_t *value, struct inputs *inputs, size_t i, struct error *error)
{
    const char *text = json_string_value(value);
    if (text && text[0] == '@')
        return parse_integer(text + 1, "a job's id", &inputs->jobs[i], error) &&
               (inputs->jobs[i] > 0 ||
                FAIL(error, ERROR_NOT_FOUND, "there is no job %s", text + 1));
    if (!json_is_array(value) && !json_is_object(value))
        return FAIL(error, ERROR_PARAMS,
                    "an input is {\"dtype\", \"shape\"}, a list of numbers, or \"@ID\"; the daemon "
                    "opens no files");
    struct array *array = &inputs->arrays[i];
    return (json_is_array(value) ? read_inline(value, array, &inputs->inline_bytes[i], error)
                                 : read_described(value, array, error)) &&
           array_check_size(array, "an input", error);
}

bool take_inputs_of(const struct job_kind *kind, json_t *params, uint64_t size,
                    struct inputs *inputs, struct error *error)
{
    const json_t *list = json_object_get(params, "inputs");
    uint64_t described = 0;
    bool is_free = kind->input_count == ANY_INPUTS;
    *inputs = (struct inputs){};
    if (is_free ? json_array_size(list) > MAX_INPUTS : json_array_size(list) != kind->input_count)
        return FAIL(error, ERROR_PARAMS, "%s takes a list of %s%zu in inputs", kind->name,
                    is_free ? "up to " : "", is_free ? MAX_INPUTS : kind->input_count);
    inputs->count = json_array_size(list);
    for (size_t i = 0; i < inputs->count; i++) {
        if (!read_input(json_array_get(list, i), inputs, i, error))
            return false;
        if (!inputs->jobs[i] && !inputs->inline_bytes[i])
            described += array_bytes(&inputs->arrays[i]);
    }
    if (json_is_array(list) || json_is_null(list))
        json_object_del(params, "inputs");
    return size == described ||
           FAIL(error, ERROR_PARAMS, "size is %" PRIu64 ", but the inputs take %" PRIu64 " bytes",
                size, described);
}

void inputs_clear(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->inline_bytes[i]);
}

uint64_t inputs_own_bytes(const struct inputs *inputs)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < inputs->count; i++)
        bytes += inputs->jobs[i] ? 0 : array_bytes(&inputs->arrays[i]);
    return bytes;
}

json_t *inputs_to_json(const struct inputs *inputs)
{
    json_t *list = json_array();
    for (size_t i = 0; i < inputs->count; i++) {
        json_t *description = array_to_json(&inputs->arrays[i]);
        if (inputs->jobs[i])
            json_object_set_new(description, "job", json_integer(inputs->jobs[i]));
        json_array_append_new(list, description);
    }
    return list;
}
