#include "client/formats/elements.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/parallel.h"

constexpr int TILE = 32;
constexpr size_t ELEMENTS_FOR_A_THREAD = 1 << 18;

int64_t integer_at(const void *bytes, enum dtype dtype, uint64_t index)
{
    switch (dtype) {
    case DTYPE_BOOL:
    case DTYPE_UINT8:
        return ((const uint8_t *)bytes)[index];
    case DTYPE_INT8:
        return ((const int8_t *)bytes)[index];
    case DTYPE_INT16:
        return ((const int16_t *)bytes)[index];
    case DTYPE_UINT16:
        return ((const uint16_t *)bytes)[index];
    case DTYPE_INT32:
        return ((const int32_t *)bytes)[index];
    case DTYPE_UINT32:
        return ((const uint32_t *)bytes)[index];
    default:
        return ((const int64_t *)bytes)[index];
    }
}

/* A sign, 5 bits of exponent and 10 of fraction. */
static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? fraction ? NAN : INFINITY
                                 : ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

double complex number_at(const void *bytes, enum dtype dtype, uint64_t index)
{
    switch (dtype) {
    case DTYPE_UINT64:
        return (double)((const uint64_t *)bytes)[index];
    case DTYPE_FLOAT16:
        return half_value(((const uint16_t *)bytes)[index]);
    case DTYPE_FLOAT32:
        return ((const float *)bytes)[index];
    case DTYPE_FLOAT64:
        return ((const double *)bytes)[index];
    case DTYPE_COMPLEX64:
        return ((const float complex *)bytes)[index];
    case DTYPE_COMPLEX128:
        return ((const double complex *)bytes)[index];
    default:
        return (double)integer_at(bytes, dtype, index);
    }
}

void swap_bytes(void *bytes, size_t count, size_t size)
{
    for (unsigned char *number = bytes; count > 0; count--, number += size) {
        for (size_t i = 0; i < size / 2; i++) {
            unsigned char first = number[i];
            number[i] = number[size - 1 - i];
            number[size - 1 - i] = first;
        }
    }
}

/* The array is seen as (rows, planes, columns), and each plane is turned in tiles. */
struct turning {
    const char *source;
    char *target;
    struct array middle;
    size_t rows, planes, columns;
};

static size_t turned_plane(const struct array *middle, size_t plane)
{
    uint64_t indices[MAX_RANK];
    size_t turned = 0;
    array_indices(middle, plane, indices);
    for (int axis = middle->rank - 1; axis >= 0; axis--)
        turned = turned * middle->shape[axis] + indices[axis];
    return turned;
}

/* Inlined for each size, so that memcpy becomes a move. */
[[gnu::always_inline]]
static inline void turn_strip(const struct turning *turning, size_t strip, size_t size)
{
    size_t rows = turning->rows, planes = turning->planes, columns = turning->columns;
    size_t plane = strip % planes, first = strip / planes * TILE;
    const char *source = turning->source + plane * columns * size;
    char *target = turning->target + turned_plane(&turning->middle, plane) * rows * size;
    char tile[TILE][TILE][sizeof(double complex)];
    for (size_t top = 0; top < rows; top += TILE) {
        size_t height = MIN(TILE, rows - top), width = MIN(TILE, columns - first);
        for (size_t row = 0; row < height; row++)
            for (size_t column = 0; column < width; column++)
                memcpy((char *)tile[column] + row * size,
                       source + ((top + row) * planes * columns + first + column) * size, size);
        for (size_t column = 0; column < width; column++)
            memcpy(target + ((first + column) * planes * rows + top) * size, tile[column],
                   height * size);
    }
}

static void turn_portion(void *context, struct portion strips)
{
    const struct turning *turning = context;
    size_t size = dtype_size(turning->middle.dtype);
    for (size_t strip = strips.first; strip < strips.end; strip++) {
        if (size == 1)
            turn_strip(turning, strip, 1);
        else if (size == 2)
            turn_strip(turning, strip, 2);
        else if (size == 4)
            turn_strip(turning, strip, 4);
        else if (size == 8)
            turn_strip(turning, strip, 8);
        else
            turn_strip(turning, strip, sizeof(double complex));
    }
}

void *in_fortran_order(const void *bytes, const struct array *array)
{
    struct turning turning = {bytes,
                              reallocate(nullptr, array_bytes(array), 1),
                              {array->dtype, MAX(array->rank - 2, 0)},
                              array->shape[0]};
    memcpy(turning.middle.shape, array->shape + 1,
           (size_t)turning.middle.rank * sizeof *array->shape);
    turning.planes = array_count(&turning.middle);
    turning.columns = array->rank > 1 ? array->shape[array->rank - 1] : 1;
    run_in_portions(threads_for(array_count(array), ELEMENTS_FOR_A_THREAD),
                    turning.planes * howmany(turning.columns, TILE), turn_portion, &turning);
    return turning.target;
}
