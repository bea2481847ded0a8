/* Floating-point convolution by its definition. Numbers that are not finite count as zero. */
#ifndef GPUD_COMPUTE_ARRAYS_DIRECT_H
#define GPUD_COMPUTE_ARRAYS_DIRECT_H

#include "daemon/compute/arrays/geometry.h"

double direct_cost(const struct geometry *geometry, enum dtype dtype);

/* Both operands have the type of the output. */
void convolve_floats_directly(struct engine *engine, const struct geometry *geometry,
                              struct operand signal, struct operand filter, enum slot output);

#endif
