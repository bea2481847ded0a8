#include "client/formats/result.h"

bool suits_page(const struct result *result, struct error *error)
{
    return result->array.rank <= 2 ||
           FAIL(error, ERROR_PARAMS, "the result has the shape %s; only .npy holds over two axes",
                format_shape(&result->array).text);
}

uint64_t result_rows(const struct result *result)
{
    return result->array.rank == 2 ? result->array.shape[0] : 1;
}

uint64_t result_columns(const struct result *result)
{
    return result->array.shape[result->array.rank - 1];
}

double complex result_element(const struct result *result, uint64_t index)
{
    switch (result->array.dtype) {
    case DTYPE_FLOAT32:
        return ((const float *)result->bytes)[index];
    case DTYPE_FLOAT64:
        return ((const double *)result->bytes)[index];
    case DTYPE_COMPLEX64:
        return ((const float complex *)result->bytes)[index];
    case DTYPE_COMPLEX128:
        return ((const double complex *)result->bytes)[index];
    default:
        return (double)((const int64_t *)result->bytes)[index];
    }
}
