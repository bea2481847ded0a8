/* Floating-point convolution by FFTs of blocks. */
#ifndef GPUD_COMPUTE_ARRAYS_OVERLAP_SAVE_H
#define GPUD_COMPUTE_ARRAYS_OVERLAP_SAVE_H

#include "daemon/compute/arrays/geometry.h"
#include "daemon/compute/arrays/survey.h"

/* The numbers outside the band count as zero. */
struct banded_operand {
    struct operand operand;
    struct scaled_band part;
};

/* Infinite if the blocks would be too large. */
double overlap_save_cost(const struct geometry *geometry, enum dtype dtype);

/* Both operands have the type of the output. */
void overlap_save(struct engine *engine, const struct geometry *geometry,
                  struct banded_operand signal, struct banded_operand filter, enum slot output);

#endif
