/* Writes a tree as the OpenCL C functions that kernels/map.cl calls. Nothing in them comes from the
 * text of the expression, and nothing depends on a shape or on a floating constant's value. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_SOURCE_H
#define GPUD_COMPUTE_EXPRESSIONS_SOURCE_H

#include "daemon/compute/expressions/tree.h"

constexpr int CONSTANT_BYTES = 16;
constexpr int MAX_CHECKS = 2 * MAX_NODES; /* a node may be in both functions */

struct source {
    char *text;
    char *constants; /* the floating ones, CONSTANT_BYTES apart */
    size_t constant_bytes;
    int checks[MAX_CHECKS], check_count; /* the node that each check belongs to */

    int statements;
    double cost; /* of an element, roughly, in multiply-adds */
    size_t widest_element;
    bool has_doubles, has_indices, has_neighbours;
};

/* The root must have been converted for `dtype` (typed_as). */
void source_write(struct source *source, const struct tree *tree, enum dtype dtype);
void source_clear(struct source *source);

#endif
