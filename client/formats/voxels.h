/* What NIfTI and NRRD share: elements in Fortran order after a header, perhaps compressed. */
#ifndef GPUD_CLIENT_FORMATS_VOXELS_H
#define GPUD_CLIENT_FORMATS_VOXELS_H

#include "client/formats/packing.h"
#include "client/formats/result.h"

constexpr int AT_THE_END = -1;

struct voxel_storage {
    enum packing packing;
    int64_t skipped; /* bytes before the first, once unpacked; or AT_THE_END */
    bool is_big_endian, may_have_more, is_wanted_in_memory;
};

/* The input has its array, and the data starts at its offset. */
bool read_voxels(struct input *input, struct voxel_storage storage, struct error *error);

/* The result's elements in Fortran order, which the caller frees. Neither format has bool or
 * float16, so those become uint8 and float32. */
void *voxels_of(const struct result *result, struct array *array);

#endif
