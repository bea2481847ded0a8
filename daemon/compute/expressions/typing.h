/* Builds the nodes of a tree by NumPy's rules, with every integer an int64 and constants weak.
 * It adds the conversions and guards that an operation needs, and folds constants. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_TYPING_H
#define GPUD_COMPUTE_EXPRESSIONS_TYPING_H

#include "daemon/compute/expressions/tree.h"

int typed_input(struct tree *tree, int input, enum dtype dtype, const int32_t offsets[MAX_RANK],
                struct passage span);
int typed_index(struct tree *tree, int axis, struct passage span);

#define APPLY(tree, name, span, ...)                                                               \
    typed_operation(tree, operation_named(name), (const int[MAX_OPERANDS]){__VA_ARGS__}, span)

int typed_operation(struct tree *tree, const struct operation *operation,
                    const int operands[MAX_OPERANDS], struct passage span);

/* The value as `dtype` holds it. It fails where an integer type cannot hold it exactly. */
int typed_as(struct tree *tree, int value, enum dtype dtype, struct passage span);

/* The type that holds a node's values when nobody asks for another. */
enum dtype natural_dtype(const struct node *node);

#endif
