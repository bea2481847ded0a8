#include "common/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>

#include "common/units.h"

constexpr uint64_t BEYOND_ANY_COUNT = (uint64_t)1 << 56;

static const struct {
    const char *name;
    char kind;
    size_t size;
} dtypes[DTYPES] = {
    [DTYPE_BOOL] = {"bool", 'b', 1},           [DTYPE_INT8] = {"int8", 'i', 1},
    [DTYPE_UINT8] = {"uint8", 'u', 1},         [DTYPE_INT16] = {"int16", 'i', 2},
    [DTYPE_UINT16] = {"uint16", 'u', 2},       [DTYPE_INT32] = {"int32", 'i', 4},
    [DTYPE_UINT32] = {"uint32", 'u', 4},       [DTYPE_INT64] = {"int64", 'i', 8},
    [DTYPE_UINT64] = {"uint64", 'u', 8},       [DTYPE_FLOAT16] = {"float16", 'f', 2},
    [DTYPE_FLOAT32] = {"float32", 'f', 4},     [DTYPE_FLOAT64] = {"float64", 'f', 8},
    [DTYPE_COMPLEX64] = {"complex64", 'c', 8}, [DTYPE_COMPLEX128] = {"complex128", 'c', 16},
};

const char *dtype_name(enum dtype dtype)
{
    return dtypes[dtype].name;
}

size_t dtype_size(enum dtype dtype)
{
    return dtypes[dtype].size;
}

char dtype_kind(enum dtype dtype)
{
    return dtypes[dtype].kind;
}

bool dtype_named(const char *name, enum dtype *dtype, struct error *error)
{
    for (*dtype = 0; *dtype < DTYPES; ++*dtype)
        if (strcmp(name, dtypes[*dtype].name) == 0)
            return true;
    return FAIL(error, ERROR_PARAMS,
                "'%s' is no dtype; there are bool, int8 to int64, uint8 to uint64, float16 to "
                "float64, complex64 and complex128",
                name);
}

uint64_t count_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return ckd_mul(&product, a, b) || product > BEYOND_ANY_COUNT ? BEYOND_ANY_COUNT : product;
}

uint64_t array_count(const struct array *array)
{
    uint64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count = count_product(count, array->shape[axis]);
    return count;
}

uint64_t array_bytes(const struct array *array)
{
    return array_count(array) * dtype_size(array->dtype);
}

bool array_check_size(const struct array *array, const char *what, struct error *error)
{
    uint64_t count = array_count(array);
    if (count == 0)
        return FAIL(error, ERROR_PARAMS, "%s is empty", what);
    return count <= MAX_ELEMENTS ||
           FAIL(error, ERROR_REFUSED,
                "%s has the shape %s, and an array may hold %s elements at most", what,
                format_shape(array).text, format_count(MAX_ELEMENTS).text);
}

json_t *array_to_json(const struct array *array)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < array->rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)array->shape[axis]));
    return json_pack("{ss so ss* so* so*}", "dtype", dtype_name(array->dtype), "shape", shape,
                     "order", array->fortran_order ? "F" : nullptr, "rate",
                     array->rate > 0 ? json_real(array->rate) : nullptr, "geometry",
                     placement_to_json(&array->placement));
}

static bool read_shape(const json_t *shape, struct array *array, struct error *error)
{
    if (json_array_size(shape) < 1 || json_array_size(shape) > MAX_RANK)
        return FAIL(error, ERROR_PARAMS, "shape must be a list of 1 to %d lengths", MAX_RANK);
    for (; array->rank < (int)json_array_size(shape); array->rank++) {
        const json_t *length = json_array_get(shape, (size_t)array->rank);
        if (!json_is_integer(length) || json_integer_value(length) < 0)
            return FAIL(error, ERROR_PARAMS, "the lengths in a shape must be whole numbers");
        array->shape[array->rank] = (uint64_t)json_integer_value(length);
    }
    return true;
}

bool array_from_json(const json_t *object, struct array *array, struct error *error)
{
    *array = (struct array){.fortran_order = field_is(object, "order", "F"),
                            .rate = field_number(object, "rate")};
    if (!field_text(object, "dtype"))
        return FAIL(error, ERROR_PARAMS, "an array needs a dtype, such as \"float32\"");
    if (field_given(object, "order") && !array->fortran_order && !field_is(object, "order", "C"))
        return FAIL(error, ERROR_PARAMS, "order must be \"C\" or \"F\"");
    if (field_given(object, "rate") && !isgreater(array->rate, 0))
        return FAIL(error, ERROR_PARAMS, "rate must be a number above 0");
    return dtype_named(field_text(object, "dtype"), &array->dtype, error) &&
           read_shape(json_object_get(object, "shape"), array, error) &&
           placement_from_json(field_given(object, "geometry"), &array->placement, error);
}

void array_indices(const struct array *array, uint64_t position, uint64_t indices[MAX_RANK])
{
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        indices[axis] = position % array->shape[axis];
        position /= array->shape[axis];
    }
}

struct shape_label format_indices(const uint64_t *indices, int count)
{
    struct shape_label label;
    char *end = stpcpy(label.text, "(");
    for (int i = 0; i < count; i++)
        end += sprintf(end, "%s%" PRIu64, i ? ", " : "", indices[i]);
    memcpy(end, ")", 2);
    return label;
}

struct shape_label format_shape(const struct array *array)
{
    return format_indices(array->shape, array->rank);
}
