/* An expression made ready for inputs of certain types, and the kernels that compute it. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_FORMULA_H
#define GPUD_COMPUTE_EXPRESSIONS_FORMULA_H

#include "daemon/compute/expressions/parser.h"
#include "daemon/compute/expressions/source.h"
#include "daemon/compute/shape.h"
#include "daemon/device/device.h"

struct formula {
    struct variables variables;
    struct tree tree;
    struct source source;
    enum dtype dtype;

    /* Once it is loaded. */
    struct kernel kernel, finisher;
    struct map_pass pass;
    uint32_t group_elements;
    cl_mem constants;
};

/* `dtype` is the result's, or DTYPES to leave that to the expression. `text` must outlast the
 * formula. Whatever happens, end with formula_clear. */
bool formula_init(struct formula *formula, const char *text, const struct variables *variables,
                  enum dtype dtype, struct error *error);

/* Compiles it, unless the device knows it already. */
void formula_load(struct formula *formula, struct device *device, const struct shape *shape,
                  const struct array *grid, enum edge edge);

void formula_clear(struct formula *formula);

#endif
