#include "client/formats/result.h"

bool suits_page(const struct result *result, struct error *error)
{
    return result->array.rank <= 2 ||
           FAIL(error, ERROR_PARAMS,
                "the result has the shape %s; only .npy, .nii and .nrrd hold over two axes",
                format_shape(&result->array).text);
}

bool is_in_color(const struct result *result)
{
    const struct array *array = &result->array;
    return array->rank == 3 + result->has_frames && array->dtype == DTYPE_UINT8 &&
           (result_columns(result) == 3 || result_columns(result) == 4);
}

uint64_t result_rows(const struct result *result)
{
    return result->array.rank == 2 ? result->array.shape[0] : 1;
}

uint64_t result_columns(const struct result *result)
{
    return result->array.shape[result->array.rank - 1];
}

struct result result_frame(const struct result *result, uint64_t frame)
{
    struct result one = *result;
    one.has_frames = false;
    one.array.rank--;
    memcpy(one.array.shape, result->array.shape + 1,
           (size_t)one.array.rank * sizeof *one.array.shape);
    one.size = array_bytes(&one.array);
    one.bytes = (char *)result->bytes + frame * one.size;
    return one;
}
