/* What a call means: an operation, a conversion, or something made of several operations. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_FUNCTION_H
#define GPUD_COMPUTE_EXPRESSIONS_FUNCTION_H

#include "daemon/compute/expressions/tree.h"

constexpr int MAX_ARGUMENTS = 16;

struct call {
    const char *name;
    bool is_numpys; /* it follows "np." */
    int arguments[MAX_ARGUMENTS], count;
    struct passage span;
};

bool is_function(const char *name);
int call_function(struct tree *tree, const struct call *call);

#endif
