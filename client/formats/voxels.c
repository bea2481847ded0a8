#include "client/formats/voxels.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "client/formats/elements.h"
#include "common/memory.h"
#include "common/units.h"

constexpr size_t MOST_OTHER_BYTES = 1 << 26; /* reading on to the end checks the checksum */

bool read_voxels(struct input *input, struct voxel_storage storage, struct error *error)
{
    struct array *array = &input->array;
    size_t wanted = array_bytes(array), skipped = (size_t)MAX(storage.skipped, 0);
    size_t size = (size_t)MAX(input->about.st_size - input->offset, 0);
    size_t part_size = dtype_size(array->dtype) >> is_complex(array->dtype),
           most = skipped + wanted + MOST_OTHER_BYTES;
    bool must_swap = storage.is_big_endian && part_size > 1;
    array->fortran_order = true;
    if (storage.packing && !input_unpack(input, storage.packing, most, &size, error))
        return false;
    if (storage.skipped == AT_THE_END && size > wanted && (!storage.packing || size < most))
        skipped = size - wanted;
    if (size < skipped + wanted || (size >= skipped + wanted + part_size && !storage.may_have_more))
        return input_fails(input, error, "it %s: %s %s takes %s bytes, and it has %s",
                           size < skipped + wanted ? "is cut short" : "does not match its header",
                           dtype_name(array->dtype), format_shape(array).text,
                           format_count(wanted).text, format_count(size - MIN(skipped, size)).text);
    input->offset += (off_t)skipped;
    if (storage.packing) {
        memmove(input->bytes, (char *)input->bytes + skipped, wanted);
    } else if (must_swap || storage.is_wanted_in_memory) {
        lseek(input->file, input->offset, SEEK_SET);
        if (!input_read_rest(input, &size, error))
            return false;
        if (size < wanted)
            return input_fails(input, error, "it changed while it was read");
    }
    if (must_swap)
        swap_bytes(input->bytes, wanted / part_size, part_size);
    return true;
}

void *voxels_of(const struct result *result, struct array *array)
{
    void *voxels = in_fortran_order(result->bytes, &result->array);
    *array = result->array;
    array->dtype = array->dtype == DTYPE_BOOL ? DTYPE_UINT8 : array->dtype;
    if (array->dtype != DTYPE_FLOAT16)
        return voxels;
    array->dtype = DTYPE_FLOAT32;
    float *widened = allocate(array_count(array), sizeof *widened);
    for (uint64_t i = 0, count = array_count(array); i < count; i++)
        widened[i] = (float)creal(number_at(voxels, DTYPE_FLOAT16, i));
    free(voxels);
    return widened;
}
