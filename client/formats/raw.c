/* FILE:DTYPE:SHAPE, little-endian and in C order. */
#include <stdlib.h>
#include <unistd.h>

#include "client/formats/input.h"
#include "common/text.h"
#include "common/units.h"

static bool read_shape(char *list, struct array *array, struct error *error)
{
    for (const char *item; (item = strsep(&list, ","));) {
        int64_t length;
        if (array->rank == MAX_RANK)
            return FAIL(error, ERROR_PARAMS, "a shape may have %d lengths at most", MAX_RANK);
        if (!parse_count(item, "a length in the shape", &length, error))
            return false;
        array->shape[array->rank++] = (uint64_t)length;
    }
    return true;
}

bool read_raw(struct input *input, struct error *error)
{
    struct array *array = &input->array;
    char *selector = text_copy(input->selector), *shape = selector;
    bool understood = dtype_named(strsep(&shape, ":"), &array->dtype, error) &&
                      read_shape(shape, array, error) &&
                      array_check_size(array, input->name, error);
    free(selector);
    input->offset = lseek(input->file, 0, SEEK_CUR); /* standard input may be partly read */
    size_t size = (size_t)(input->about.st_size - input->offset);
    if (!understood || (!S_ISREG(input->about.st_mode) && !input_read_rest(input, &size, error)))
        return false;
    return size == array_bytes(array) ||
           input_fails(input, error, "it has %s bytes, but %s %s takes %s", format_count(size).text,
                       dtype_name(array->dtype), format_shape(array).text,
                       format_count(array_bytes(array)).text);
}
