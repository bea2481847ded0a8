/* A volume of floats on the device, and what is known of its values. */
#ifndef GPUD_COMPUTE_VOLUMES_VOLUME_H
#define GPUD_COMPUTE_VOLUMES_VOLUME_H

#include "common/array.h"
#include "common/vector.h"
#include "daemon/compute/shape.h"
#include "daemon/device/device.h"
#include "kernels/volume_arguments.h"

constexpr int LONGEST_SIDE = 16384;

/* Which side of a level the object is on. */
enum inside { INSIDE_AUTO, INSIDE_ABOVE, INSIDE_BELOW };

struct volume {
    struct array array; /* of three axes, with a placement */
    struct lattice lattice;

    struct device *device;
    struct shape shape;
    cl_mem input, values, bricks_buffer, survey_buffer;

    /* After volume_survey. */
    struct extremes extremes, *bricks;
    struct volume_survey survey;
};

static inline bool is_sound(float value)
{
    return fabsf(value) < LARGEST_SOUND;
}

/* Needs no device. */
void volume_init(struct volume *volume, const struct array *array);
uint32_t volume_brick_count(const struct volume *volume);
uint64_t volume_memory(const struct volume *volume);
uint64_t volume_largest_buffer(const struct volume *volume);

/* Where a placement puts the lattice's x, y and z. */
struct basis volume_basis(const struct volume *volume, const struct placement *placement);

void volume_warm_up(struct device *device, const struct shape *shape);
struct kernel volume_kernel(const struct volume *volume, const char *name);

/* Then fill `input`. */
void volume_load(struct volume *volume, struct device *device, const struct shape *shape);

/* Waits for the device. It fails if no value is finite. */
bool volume_survey(struct volume *volume, struct error *error);

/* Makes each infinity the nearest sound value, and replaces missing data: NaN, huge numbers, and
 * `mark` unless that is NaN. */
void volume_replace(struct volume *volume, float mark, float for_missing);

/* The same, with a value that is outside the ramp. */
void volume_mend(struct volume *volume, struct ramp ramp);

void volume_clear(struct volume *volume);

#define SMALL_SPANS(count) GRID(((uint64_t)(count) + SMALL_SPAN - 1) / SMALL_SPAN, 1, 1)

#endif
