#include "daemon/compute/volumes/volume.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/arrays/engine.h"
#include "daemon/device/program.h"

static int array_axis(const struct volume *volume, int axis)
{
    return volume->array.fortran_order ? axis : 2 - axis;
}

void volume_init(struct volume *volume, const struct array *array)
{
    *volume = (struct volume){*array};
    for (int axis = 0; axis < 3; axis++) {
        volume->lattice.size[axis] = (uint32_t)array->shape[array_axis(volume, axis)];
        volume->lattice.bricks[axis] = howmany(volume->lattice.size[axis], BRICK);
    }
}

uint32_t volume_brick_count(const struct volume *volume)
{
    return volume->lattice.bricks[0] * volume->lattice.bricks[1] * volume->lattice.bricks[2];
}

static size_t brick_bytes(const struct volume *volume)
{
    return volume_brick_count(volume) * sizeof(struct extremes);
}

static size_t converted_bytes(const struct volume *volume)
{
    return volume->array.dtype == DTYPE_FLOAT32 ? 0 : array_count(&volume->array) * sizeof(float);
}

uint64_t volume_memory(const struct volume *volume)
{
    return array_bytes(&volume->array) + converted_bytes(volume) + brick_bytes(volume) +
           sizeof volume->survey;
}

uint64_t volume_largest_buffer(const struct volume *volume)
{
    return MAX(array_bytes(&volume->array), converted_bytes(volume));
}

struct basis volume_basis(const struct volume *volume, const struct placement *placement)
{
    const double (*affine)[4] = placement->affine;
    struct basis basis = {.origin = {affine[0][3], affine[1][3], affine[2][3]}};
    for (int axis = 0; axis < 3; axis++) {
        int column = array_axis(volume, axis);
        basis.axes[axis] = (struct vector){affine[0][column], affine[1][column], affine[2][column]};
    }
    return basis;
}

static struct program_recipe recipe_for(const struct device *device, const struct shape *shape)
{
    return (struct program_recipe){{"dtype.h", "array_arguments.h", "volume_arguments.h",
                                    "complex.cl", "elements.cl", "volume.cl", "ray.cl", "render.cl",
                                    "mesh.cl"},
                                   1,
                                   shape->array_items,
                                   {{"DOUBLE", device->info.has_doubles}}};
}

void volume_warm_up(struct device *device, const struct shape *shape)
{
    struct program_recipe recipe = recipe_for(device, shape);
    device_load_program(device, &recipe);
}

struct kernel volume_kernel(const struct volume *volume, const char *name)
{
    struct program_recipe recipe = recipe_for(volume->device, &volume->shape);
    return device_kernel(volume->device, &recipe, name);
}

void volume_load(struct volume *volume, struct device *device, const struct shape *shape)
{
    volume->device = device;
    volume->shape = *shape;
    volume->input = device_allocate(device, array_bytes(&volume->array));
    volume->values =
        converted_bytes(volume) ? device_allocate(device, converted_bytes(volume)) : volume->input;
    volume->bricks_buffer = device_allocate(device, brick_bytes(volume));
    volume->survey_buffer = device_allocate(device, sizeof volume->survey);
    volume->bricks = allocate(1, brick_bytes(volume));
}

static void measure(struct volume *volume)
{
    struct device *device = volume->device;
    device_write(device, volume->survey_buffer, 0, &(uint32_t){false}, sizeof(uint32_t));
    LAUNCH(device, volume_kernel(volume, "volume_bricks"), SMALL_SPANS(volume_brick_count(volume)),
           BUFFER(volume->bricks_buffer), BUFFER(volume->survey_buffer), BUFFER(volume->values),
           VALUE(volume->lattice));
    LAUNCH(device, volume_kernel(volume, "volume_samples"), SMALL_SPANS(INNER_SAMPLES),
           BUFFER(volume->survey_buffer), BUFFER(volume->values), VALUE(volume->lattice));
    device_read(device, volume->survey_buffer, 0, &volume->survey, sizeof volume->survey);
    device_read(device, volume->bricks_buffer, 0, volume->bricks, brick_bytes(volume));

    struct extremes all = volume->bricks[0];
    for (uint32_t i = 1, bricks = volume_brick_count(volume); i < bricks; i++)
        all = (struct extremes){MIN(all.least, volume->bricks[i].least),
                                MAX(all.greatest, volume->bricks[i].greatest)};
    volume->extremes = all;
}

bool volume_survey(struct volume *volume, struct error *error)
{
    uint32_t dtype = volume->array.dtype, count = (uint32_t)array_count(&volume->array);
    if (converted_bytes(volume))
        LAUNCH(volume->device, volume_kernel(volume, "volume_values"), SPANS(count),
               BUFFER(volume->values), BUFFER(volume->input), VALUE(dtype), VALUE(count));
    measure(volume);
    return volume->extremes.least <= volume->extremes.greatest ||
           FAIL(error, ERROR_FAILED, "the volume has no finite value below %g", LARGEST_SOUND);
}

void volume_replace(struct volume *volume, float mark, float for_missing)
{
    uint32_t count = (uint32_t)array_count(&volume->array);
    if (!volume->survey.has_flaws && isnan(mark))
        return;
    LAUNCH(volume->device, volume_kernel(volume, "volume_mend"), SPANS(count),
           BUFFER(volume->values), VALUE(count), VALUE(volume->extremes), VALUE(mark),
           VALUE(for_missing));
    measure(volume);
}

/* With no outside value to copy, it takes one that puts the surface about halfway. */
void volume_mend(struct volume *volume, struct ramp ramp)
{
    struct extremes all = volume->extremes;
    float outermost = ramp.scale > 0 ? all.least : all.greatest,
          innermost = ramp.scale > 0 ? all.greatest : all.least;
    bool is_outside = ramp.scale > 0 ? outermost <= ramp.base : outermost >= ramp.base;
    volume_replace(volume, NAN,
                   ramp.is_folded ? 0
                   : is_outside   ? outermost
                                  : ramp.base - (innermost - ramp.base));
}

void volume_clear(struct volume *volume)
{
    if (volume->values != volume->input)
        device_release(volume->values);
    device_release(volume->input);
    device_release(volume->bricks_buffer);
    device_release(volume->survey_buffer);
    free(volume->bricks);
}
