/* Tells an object from its background by the values of a surveyed volume. */
#ifndef GPUD_COMPUTE_VOLUMES_LEVELS_H
#define GPUD_COMPUTE_VOLUMES_LEVELS_H

#include "daemon/compute/volumes/volume.h"

constexpr double NEARLY_ALL = 0.9;

struct levels {
    double least, greatest; /* leaving out a few stray voxels */
    double between;         /* halfway between the means of the values on its two sides */
    double mean_below, mean_above;
};

struct levels levels_of(const struct volume *volume);

/* How much of the outermost sound values is within these bounds. */
double share_of_faces(const struct volume *volume, float least, float greatest);

/* By itself the inside is above a level, unless nearly all of the volume's faces are. */
bool is_inside_above(const struct volume *volume, enum inside inside, double level);

/* Fails unless some value is on the inside of the level. */
bool check_level(const struct volume *volume, double level, bool is_above, struct error *error);

#endif
