/* scipy.signal's convolve and correlate, with the `axes` of its fftconvolve. */
#ifndef GPUD_COMPUTE_ARRAYS_CONVOLUTION_H
#define GPUD_COMPUTE_ARRAYS_CONVOLUTION_H

#include "daemon/compute/arrays/geometry.h"

enum convolution_mode { MODE_FULL, MODE_SAME, MODE_VALID };

/* The inputs have one rank. Along an axis that is not convolved their lengths are equal, or one is
 * 1. Along at most CONVOLVED_AXES of the others are both above 1. */
struct convolution {
    struct array inputs[2];
    bool convolves[MAX_RANK];
    bool correlate;
    bool keeps_channels; /* MODE_SAME then cuts only the convolved axes */
    enum convolution_mode mode;
    enum method method;
};

struct array convolution_result(const struct convolution *convolution);

/* A computation (engine.h) of a struct convolution. */
computation convolution_compute;

/* Whether an integer of the result did not fit, and which. Waits for the device. */
bool convolution_overflowed(struct engine *engine, const struct convolution *convolution,
                            uint64_t indices[MAX_RANK]);

#endif
