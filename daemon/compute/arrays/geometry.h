/* The one layout that the convolution kernels know (struct geometry), and its sizes. */
#ifndef GPUD_COMPUTE_ARRAYS_GEOMETRY_H
#define GPUD_COMPUTE_ARRAYS_GEOMETRY_H

#include "daemon/compute/arrays/engine.h"

enum method { METHOD_AUTO, METHOD_DIRECT, METHOD_FFT };

/* A signal or a filter, in that layout. */
struct operand {
    enum slot slot;
    enum dtype dtype;
};

/* Costs are in multiply-adds of the direct kernel. GPUs and CPUs differ little in the ratios. */
constexpr double COST_OF_PASS = 90.0; /* over one complex number */
constexpr double COST_OF_LAUNCH = 1e7;
constexpr int FEWEST_BUSY_OUTPUTS = 65536; /* with fewer, the direct kernels leave a GPU idle */

uint64_t filter_count(const struct geometry *geometry);

/* The elements of all the signals, filters or outputs together. */
uint64_t signal_elements(const struct geometry *geometry);
uint64_t filter_elements(const struct geometry *geometry);
uint64_t output_elements(const struct geometry *geometry);

/* The most products that make up one output. */
uint64_t most_terms(const struct geometry *geometry);

/* Cuts work of `units`, each of `cost`, into launches that are short enough for one step, and
 * returns the units in each. */
uint64_t units_in_launch(struct engine *engine, uint64_t units, double cost);

#endif
