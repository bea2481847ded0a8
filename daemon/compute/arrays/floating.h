/* Floating-point convolution in which no number harms an output that it does not touch.
 *
 * An FFT spreads the rounding errors of a huge sample, and any NaN or infinity, over a whole block.
 * So such numbers are left out, and then added only to the outputs that they reach. */
#ifndef GPUD_COMPUTE_ARRAYS_FLOATING_H
#define GPUD_COMPUTE_ARRAYS_FLOATING_H

#include "daemon/compute/arrays/geometry.h"

struct floating_operand {
    struct operand staged; /* in the type of the output */
    enum slot input_slot;
    const struct array *input;
};

/* The result is in SLOT_OUTPUT. */
void convolve_floats(struct engine *engine, const struct geometry *geometry, enum method method,
                     struct floating_operand signal, struct floating_operand filter);

#endif
