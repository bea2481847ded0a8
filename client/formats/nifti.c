/* NIfTI-1 and NIfTI-2 in one file, perhaps gzipped, with nibabel's indices, scaling and affine.
 * libnifti sees only the headers, since its reader turns NaN into 0. */
#include <math.h>
#include <nifti2_io.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/elements.h"
#include "client/formats/voxels.h"
#include "common/memory.h"

constexpr int MOST_AXES = 7;
constexpr int EXTENDER_BYTES = 4;
constexpr int TIME_UNIT_SHIFT = 3;

static const int datatypes[DTYPES] = {
    [DTYPE_INT8] = DT_INT8,           [DTYPE_UINT8] = DT_UINT8,
    [DTYPE_INT16] = DT_INT16,         [DTYPE_UINT16] = DT_UINT16,
    [DTYPE_INT32] = DT_INT32,         [DTYPE_UINT32] = DT_UINT32,
    [DTYPE_INT64] = DT_INT64,         [DTYPE_UINT64] = DT_UINT64,
    [DTYPE_FLOAT32] = DT_FLOAT32,     [DTYPE_FLOAT64] = DT_FLOAT64,
    [DTYPE_COMPLEX64] = DT_COMPLEX64, [DTYPE_COMPLEX128] = DT_COMPLEX128,
};

/* The two versions have the same fields in other types. */
#define COPY(to, from, field) ((to).field = (typeof((to).field))(from).field)
#define COPY_HEADER(to, from)                                                                      \
    do {                                                                                           \
        for (int i = 0; i <= MOST_AXES; i++)                                                       \
            COPY(to, from, dim[i]), COPY(to, from, pixdim[i]);                                     \
        for (int i = 0; i < 4; i++)                                                                \
            COPY(to, from, srow_x[i]), COPY(to, from, srow_y[i]), COPY(to, from, srow_z[i]);       \
        COPY(to, from, datatype), COPY(to, from, bitpix), COPY(to, from, xyzt_units);              \
        COPY(to, from, scl_slope), COPY(to, from, scl_inter);                                      \
        COPY(to, from, qform_code), COPY(to, from, sform_code);                                    \
        COPY(to, from, quatern_b), COPY(to, from, quatern_c), COPY(to, from, quatern_d);           \
        COPY(to, from, qoffset_x), COPY(to, from, qoffset_y), COPY(to, from, qoffset_z);           \
    } while (0)

union header {
    int32_t size;
    nifti_1_header one;
    nifti_2_header two;
};

/* As a NIfTI-2 header, whichever it is. */
static bool read_header(struct input *input, nifti_2_header *header, struct voxel_storage *storage,
                        struct error *error)
{
    union header stored = {};
    unsigned char start[2] = {};
    size_t size;
    storage->packing = pread(input->file, start, sizeof start, 0) > 0 &&
                               memcmp(start, "\x1f\x8b", sizeof start) == 0
                           ? PACKED_GZIP
                           : UNPACKED;
    if (!input_unpack(input, PACKED_GZIP, sizeof stored, &size,
                      error)) /* zlib passes plain bytes on */
        return false;
    memcpy(&stored, input->bytes, size);
    free(input->bytes);
    input->bytes = nullptr;

    bool is_first = memcmp(stored.one.magic, "n+1", 4) == 0;
    size_t own_size = is_first ? sizeof stored.one : sizeof stored.two;
    storage->is_big_endian = (size_t)stored.size != own_size;
    if (storage->is_big_endian)
        swap_nifti_header(&stored, is_first ? 1 : 2);
    if ((!is_first && memcmp(stored.two.magic, "n+2", 4) != 0) || (size_t)stored.size != own_size ||
        size < own_size)
        return input_fails(input, error,
                           "it is no NIfTI file with its data in it, or its header is damaged");
    *header = stored.two;
    if (is_first)
        COPY_HEADER(*header, stored.one);
    double offset = is_first ? stored.one.vox_offset : (double)stored.two.vox_offset;
    storage->skipped = (int64_t)fmin(fmax(offset, (double)own_size + EXTENDER_BYTES), 0x1p50);
    return true;
}

static bool read_array(struct input *input, const nifti_2_header *header, struct error *error)
{
    struct array *array = &input->array;
    while (array->dtype < DTYPES &&
           (!datatypes[array->dtype] || datatypes[array->dtype] != header->datatype))
        array->dtype++;
    if (array->dtype == DTYPES)
        return input_fails(input, error, "its voxels are %s, which gpuctl cannot read",
                           nifti_datatype_string(header->datatype));
    if (header->dim[0] < 1 || header->dim[0] > MOST_AXES)
        return input_fails(input, error, "its header is damaged");
    for (; array->rank < header->dim[0]; array->rank++)
        array->shape[array->rank] = (uint64_t)MAX(header->dim[array->rank + 1], 0);
    return array_check_size(array, input->name, error);
}

static enum space space_of(int code)
{
    return code <= SPACE_TEMPLATE ? (enum space)code : SPACE_ALIGNED;
}

/* The sform if there is one, or else the qform, or else the spacing about the centre, x
 * reversed. */
static struct placement placement_of(const nifti_2_header *header)
{
    double spacing[3];
    for (int axis = 0; axis < 3; axis++)
        spacing[axis] = isnormal(header->pixdim[axis + 1]) ? fabs(header->pixdim[axis + 1]) : 1;
    struct placement placement = placement_spaced(spacing);
    if (header->sform_code > 0) {
        placement.space = space_of(header->sform_code);
        for (int i = 0; i < 4; i++) {
            placement.affine[0][i] = header->srow_x[i];
            placement.affine[1][i] = header->srow_y[i];
            placement.affine[2][i] = header->srow_z[i];
        }
    } else if (header->qform_code > 0) {
        nifti_dmat44 matrix =
            nifti_quatern_to_dmat44(header->quatern_b, header->quatern_c, header->quatern_d,
                                    header->qoffset_x, header->qoffset_y, header->qoffset_z,
                                    spacing[0], spacing[1], spacing[2], header->pixdim[0]);
        placement.space = space_of(header->qform_code);
        memcpy(placement.affine, matrix.m, sizeof placement.affine);
    } else {
        placement.space = SPACE_ALIGNED;
        placement.affine[0][0] *= -1;
        for (int axis = 0; axis < MIN(header->dim[0], 3); axis++)
            placement.affine[axis][3] =
                (double)(header->dim[axis + 1] - 1) / -2 * placement.affine[axis][axis];
    }
    int unit = XYZT_TO_SPACE(header->xyzt_units), time_unit = XYZT_TO_TIME(header->xyzt_units);
    placement.unit = unit <= NIFTI_UNITS_MICRON ? (size_t)unit : 0;
    placement.time_unit = time_unit <= NIFTI_UNITS_RADS ? (size_t)time_unit >> TIME_UNIT_SHIFT : 0;
    placement.time_step = header->dim[0] > 3 && isfinite(header->pixdim[4]) ? header->pixdim[4] : 0;
    return placement;
}

static void scale(struct input *input, double slope, double intercept)
{
    struct array *array = &input->array;
    uint64_t count = array_count(array);
    bool has_two_parts = is_complex(array->dtype);
    double *scaled = reallocate(nullptr, count << has_two_parts, sizeof *scaled);
    for (uint64_t i = 0; i < count; i++) {
        double complex value = number_at(input->bytes, array->dtype, i) * slope + intercept;
        scaled[i << has_two_parts] = creal(value);
        if (has_two_parts)
            scaled[2 * i + 1] = cimag(value);
    }
    free(input->bytes);
    input->bytes = scaled;
    array->dtype = floating_dtype(true, has_two_parts);
}

bool read_nifti(struct input *input, struct error *error)
{
    nifti_2_header header;
    struct voxel_storage storage = {.may_have_more = true};
    if (!read_header(input, &header, &storage, error) || !read_array(input, &header, error))
        return false;
    bool is_scaled = isfinite(header.scl_slope) && header.scl_slope != 0 &&
                     (header.scl_slope != 1 || header.scl_inter != 0);
    input->array.placement = placement_of(&header);
    if (!placement_is_finite(&input->array.placement) || (is_scaled && !isfinite(header.scl_inter)))
        return input_fails(input, error, "its geometry or its scaling is not finite");
    storage.is_wanted_in_memory = is_scaled;
    if (!read_voxels(input, storage, error))
        return false;
    if (is_scaled)
        scale(input, header.scl_slope, header.scl_inter);
    return true;
}

bool suits_nifti(const struct result *result, struct error *error)
{
    return (result->array.rank <= MOST_AXES && result->array.placement.first_axis == 0) ||
           FAIL(error, ERROR_PARAMS,
                "NIfTI holds up to %d axes, with those of space first; write .nrrd or .npy",
                MOST_AXES);
}

static void set_placement(nifti_2_header *header, struct placement placement)
{
    nifti_dmat44 matrix = {.m[3][3] = 1};
    double q[10];
    memcpy(matrix.m, placement.affine, sizeof placement.affine);
    nifti_dmat44_to_quatern(matrix, &q[0], &q[1], &q[2], &q[3], &q[4], &q[5], &q[6], &q[7], &q[8],
                            &q[9]);
    header->quatern_b = q[0];
    header->quatern_c = q[1];
    header->quatern_d = q[2];
    header->qoffset_x = q[3];
    header->qoffset_y = q[4];
    header->qoffset_z = q[5];
    for (int i = 0; i < 4; i++) {
        header->pixdim[i] = i == 0 ? q[9] : q[5 + i];
        header->srow_x[i] = matrix.m[0][i];
        header->srow_y[i] = matrix.m[1][i];
        header->srow_z[i] = matrix.m[2][i];
    }
    header->pixdim[4] = placement.time_step != 0 ? placement.time_step : 1;
    header->qform_code = header->sform_code =
        placement.space == SPACE_NONE ? SPACE_ALIGNED : (int)space_of((int)placement.space);
    header->xyzt_units = (int)(placement.unit | placement.time_unit << TIME_UNIT_SHIFT);
}

/* NIfTI-1, which more programs read, unless an axis is too long for it. */
static union header header_for(const struct array *array)
{
    nifti_2_header wide = {sizeof wide,
                           {'n', '+', '2', 0, '\r', '\n', 032, '\n'},
                           (int16_t)datatypes[array->dtype],
                           (int16_t)(8 * dtype_size(array->dtype)),
                           {array->rank},
                           .vox_offset = sizeof wide + EXTENDER_BYTES,
                           .scl_slope = 1};
    bool fits_first = true;
    for (int axis = 0; axis < MOST_AXES; axis++) {
        wide.dim[axis + 1] = axis < array->rank ? (int64_t)array->shape[axis] : 1;
        wide.pixdim[axis + 1] = 1;
        fits_first &= wide.dim[axis + 1] <= INT16_MAX;
    }
    set_placement(&wide, array->placement.is_known ? placement_facing_forward(array->placement)
                                                   : placement_spaced((double[]){1, 1, 1}));
    nifti_1_header narrow = {sizeof narrow, .vox_offset = sizeof narrow + EXTENDER_BYTES,
                             .magic = "n+1"};
    COPY_HEADER(narrow, wide);
    return fits_first ? (union header){.one = narrow} : (union header){.two = wide};
}

static bool write_with(bool (*write)(struct output *, const void *, size_t, struct error *),
                       const struct result *result, struct output *output, struct error *error)
{
    struct array array;
    void *voxels = voxels_of(result, &array);
    union header header = header_for(&array);
    char start[sizeof header + EXTENDER_BYTES] = {};
    memcpy(start, &header, (size_t)header.size);
    bool written = write(output, start, (size_t)header.size + EXTENDER_BYTES, error) &&
                   write(output, voxels, array_bytes(&array), error);
    free(voxels);
    return written;
}

bool write_nifti(const struct result *result, struct output *output, struct error *error)
{
    return write_with(output_write, result, output, error);
}

bool write_nifti_gzip(const struct result *result, struct output *output, struct error *error)
{
    return write_with(output_write_gzip, result, output, error);
}
