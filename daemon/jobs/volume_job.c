#include "daemon/jobs/volume_job.h"

#include <sys/param.h>

#include "common/units.h"
#include "daemon/base/params.h"

constexpr double WORK_FOR_A_VOXEL = 100;
constexpr double MOST_ANISOTROPY = 1e4;
constexpr double FLATTEST_VOXEL = 1e-3; /* its volume over that of a box with the same sides */
constexpr double EXTREME_SPACING = 1e30;

static const char *const insides[] = {"auto", "above", "below", nullptr};

/* Further axes of length 1 are dropped, but none of those that a geometry puts in space. */
static bool squeeze(const struct array *input, struct array *volume, struct error *error)
{
    const struct placement *placement = &input->placement;
    int spare = input->rank - 3;
    *volume = (struct array){input->dtype, .fortran_order = input->fortran_order,
                             .placement = *placement};
    for (int axis = 0; axis < input->rank && volume->rank < 3; axis++) {
        bool is_dropped = placement->is_known ? axis < placement->first_axis
                                              : input->shape[axis] == 1 && spare-- > 0;
        if (!is_dropped)
            volume->shape[volume->rank++] = input->shape[axis];
    }
    if (volume->rank < 3 || array_count(volume) != array_count(input))
        return FAIL(error, ERROR_PARAMS, "a volume has three axes%s, and this has the shape %s%s",
                    placement->is_known ? " in space and no others" : "", format_shape(input).text,
                    input->rank == 2 ? "; for a picture of a matrix, write a map job to a .png"
                                     : "");
    if (is_complex(input->dtype))
        return FAIL(error, ERROR_PARAMS,
                    "a volume is real, and this is complex; map it with abs first");
    return MAX(MAX(volume->shape[0], volume->shape[1]), volume->shape[2]) <= LONGEST_SIDE ||
           FAIL(error, ERROR_REFUSED, "a volume may have %s voxels a side at most",
                format_count(LONGEST_SIDE).text);
}

static bool check_placement(const struct array *array, struct error *error)
{
    struct volume volume;
    volume_init(&volume, array);
    struct basis basis = volume_basis(&volume, &array->placement);
    double a = length_of(basis.axes[0]), b = length_of(basis.axes[1]), c = length_of(basis.axes[2]);
    double finest = finest_of(&basis), coarsest = fmax(a, fmax(b, c));
    return (finest > 1 / EXTREME_SPACING &&
            fmax(coarsest, length_of(basis.origin)) < EXTREME_SPACING &&
            coarsest <= finest * MOST_ANISOTROPY &&
            fabs(determinant(&basis)) > a * b * c * FLATTEST_VOXEL) ||
           FAIL(error, ERROR_PARAMS,
                "the voxels are flat or of no usable size; give --spacing three lengths within a "
                "factor of %g",
                MOST_ANISOTROPY);
}

bool take_volume(json_t *request, const struct array *input, struct array *volume,
                 enum inside *inside, struct error *error)
{
    double spacing[3] = {1, 1, 1};
    size_t count, side = INSIDE_AUTO;
    if (!squeeze(input, volume, error) ||
        !take_reals(request, "spacing", spacing, 3, 3, &count, error) ||
        !take_choice(request, "inside", insides, &side, error))
        return false;
    if (fmin(spacing[0], fmin(spacing[1], spacing[2])) < 0)
        return FAIL(error, ERROR_PARAMS, "spacing cannot be negative");
    *inside = (enum inside)side;
    if (count > 0 || !volume->placement.is_known)
        volume->placement = placement_spaced(spacing);
    return check_placement(volume, error);
}

void job_volume(const json_t *params, struct volume *volume, enum inside *inside)
{
    struct array input = job_input(params, 0), array;
    struct error none;
    json_t *copy = json_copy((json_t *)params);
    take_volume(copy, &input, &array, inside, &none);
    json_decref(copy);
    volume_init(volume, &array);
}

bool check_value(double value, const char *key, struct error *error)
{
    return !isgreaterequal(fabs(value), LARGEST_SOUND) ||
           FAIL(error, ERROR_PARAMS, "%s must be within %g of 0", key, LARGEST_SOUND);
}

struct need volume_job_need(const struct volume *volume, uint64_t memory, uint64_t result_bytes,
                            double work)
{
    return (struct need){{volume_memory(volume) + memory + result_bytes,
                          MAX(volume_largest_buffer(volume), result_bytes),
                          is_double(volume->array.dtype)},
                         result_bytes,
                         work + (double)array_count(&volume->array) * WORK_FOR_A_VOXEL};
}

void volume_job_warm_up(struct device *device)
{
    struct shape shape = shape_for(&device->info);
    volume_warm_up(device, &shape);
}

void volume_job_load(struct volume_job *job, struct device *device)
{
    struct shape shape = shape_for(&device->info);
    volume_load(&job->volume, device, &shape);
}

struct device_bytes volume_job_input(void *job, size_t)
{
    const struct volume *volume = &((struct volume_job *)job)->volume;
    return (struct device_bytes){volume->input, array_bytes(&volume->array)};
}

void volume_job_fail(struct volume_job *job, struct step_report *report)
{
    report->outcome = STEP_FAILED;
    report->objection = job->failure.message;
}

void volume_job_finish(struct volume_job *job, struct device_bytes result,
                       struct step_report *report)
{
    device_finish(job->volume.device);
    report->outcome = STEP_FINISHED;
    report->result = result;
}
