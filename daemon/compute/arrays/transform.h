/* The transforms of scipy.fft: fftn, ifftn, rfftn and irfftn. */
#ifndef GPUD_COMPUTE_ARRAYS_TRANSFORM_H
#define GPUD_COMPUTE_ARRAYS_TRANSFORM_H

#include "daemon/compute/arrays/engine.h"

enum norm { NORM_BACKWARD, NORM_ORTHO, NORM_FORWARD };

struct transform {
    struct array input;
    bool inverse;
    bool real; /* the last of the axes then holds half a spectrum */
    bool shift;
    enum norm norm;
    int axis_count, axes[MAX_RANK]; /* all different */
    uint64_t lengths[MAX_RANK];
};

struct array transform_result(const struct transform *transform);

/* A computation (engine.h) of a struct transform. */
computation transform_compute;

#endif
