/* Complex transforms of any length along one axis, in the engine's precision. */
#ifndef GPUD_COMPUTE_ARRAYS_FFT_H
#define GPUD_COMPUTE_ARRAYS_FFT_H

#include "daemon/compute/arrays/engine.h"

/* Each pass goes from `data` to `spare`, and then they change places. */
struct fft {
    struct engine *engine;
    enum slot data, spare, filter;
};

/* Data is [outer][length][inner]. */
struct lines {
    uint32_t outer, length, inner;
};

struct fft_options {
    bool inverse;
    double scale;
    /* Unless `shared` is 0, the data is first multiplied by the spectra in the filter's slot, as
     * struct fft_pass describes. Only for smooth lengths. */
    struct {
        uint32_t shared, skipped, repeat;
    } factor;
};

void fft_run(struct fft *fft, struct lines lines, struct fft_options options);

/* The spare slot as a kernel's target, for `count` complex numbers. */
struct argument fft_target(struct fft *fft, uint64_t count);

/* What was written to the spare slot becomes the data. */
void fft_advance(struct fft *fft);

/* Exchanges the data with the filter: to make a filter, do so before and after. */
void fft_swap_filter(struct fft *fft);

#endif
