/* The operations of an expression: how each is typed, bounded, folded and written in OpenCL C. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_OPERATION_H
#define GPUD_COMPUTE_EXPRESSIONS_OPERATION_H

#include <complex.h>

#include "daemon/compute/expressions/range.h"
#include "kernels/map_arguments.h"

constexpr int MAX_OPERANDS = 3;

/* Each can hold those before it. A truth is an integer, 0 or 1, that widens no float. */
enum domain { TRUTHS, INTEGERS, REALS, COMPLEXES };

struct operation {
    const char *name; /* NumPy's */
    int arity;
    /* In these, $a, $b and $c are the operands, $T is their type or that of their parts, and $L and
     * $H bound the result. With none for integers, those become reals. */
    const char *on_integers, *on_reals, *on_complexes;
    range_rule *range;

    /* `fails_if` is checked where the range of an integer result does not rule it out. */
    const char *fails_if, *complaint;
    const struct operation *guard; /* for an integer that is its last operand */

    enum { GIVES_SAME, GIVES_TRUTH, GIVES_PART } gives;
    enum reduction reduction;

    /* For constants. Without one that suits them, the device computes it. */
    double (*of_real)(double);
    double (*of_reals)(double, double);
    double complex (*of_complexes)(double complex, double complex);
};

/* Those that users cannot name. The guards pass a value on, or fail. */
extern const struct operation constant_operation, input_operation, index_operation,
    to_real_operation, to_complex_operation, to_integer_operation, nonzero_guard, exponent_guard,
    shift_guard, range_guard;

/* nullptr if there is none. */
const struct operation *operation_named(const char *name);

#endif
