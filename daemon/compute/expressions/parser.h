/* Reads a Python expression into a tree. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_PARSER_H
#define GPUD_COMPUTE_EXPRESSIONS_PARSER_H

#include "daemon/compute/expressions/tree.h"

constexpr int MAX_EXPRESSION_LENGTH = 4096;
constexpr int MAX_EXPRESSION_DEPTH = 100;

/* What an expression may name. */
struct variables {
    size_t count;
    const char *names[MAX_INPUTS];
    struct array inputs[MAX_INPUTS];
    int rank; /* of the grid, which has an index for each axis */
};

/* Sets the tree's root, or its error. */
void parse_expression(struct tree *tree, const struct variables *variables);

#endif
