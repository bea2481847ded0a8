#include "daemon/compute/expressions/operation.h"

#include <math.h>

#include "common/memory.h"

#define OUT_OF_BOUNDS "$a < $L || $a > $H"

const struct operation constant_operation, input_operation, index_operation;
const struct operation to_real_operation = {.arity = 1, "$a", "$a"};
const struct operation to_complex_operation = {.arity = 1, .on_reals = "pair_$T($a, 0)", "$a"};
const struct operation to_integer_operation = {.arity = 1,
                                               .on_reals = "$a",
                                               .fails_if = "!is_int64_$T($a)",
                                               "is fractional or out of range for"};
const struct operation nonzero_guard = {.arity = 1, "$a", .fails_if = "$a == 0", "divides by zero"};
const struct operation exponent_guard = {
    .arity = 1,
    "$a",
    .fails_if = OUT_OF_BOUNDS,
    "raises an integer to a negative power; make either a float"};
const struct operation shift_guard = {
    .arity = 1, "$a", .fails_if = OUT_OF_BOUNDS, "shifts by a negative count"};
const struct operation range_guard = {
    .arity = 1, "$a", .fails_if = OUT_OF_BOUNDS, "is out of range for"};

static double complex sum_of(double complex a, double complex b)
{
    return a + b;
}

static double complex difference_of(double complex a, double complex b)
{
    return a - b;
}

static double complex product_of(double complex a, double complex b)
{
    return a * b;
}

static double complex quotient_of(double complex a, double complex b)
{
    return a / b;
}

/* Complex division would lose the sign of a zero. */
static double real_quotient_of(double a, double b)
{
    return a / b;
}

static double complex negative_of(double complex a, double complex)
{
    return -a;
}

/* clang-format off */
#define EVERYWHERE(text) text, text, text
#define CHECKED(condition) .fails_if = (condition), .complaint = "overflows"
#define ORDERING(name, sign) {name, 2, "$a " sign " $b", "$a " sign " $b", .gives = GIVES_TRUTH}
#define ROUNDING(name, call) {name, 1, "$a", #call "($a)", .range = range_same, .of_real = (call)}
#define REAL(name, call) {name, 1, nullptr, #call "($a)", .of_real = (call)}
#define REAL_OF_TWO(name, call) {name, 2, nullptr, #call "($a, $b)", .of_reals = (call)}
#define ANALYTIC(call) {#call, 1, nullptr, #call "($a)", "c" #call "_$T($a)", .of_real = (call)}

/* The functions that end in $T are in kernels/map_integers.cl and map_floats.cl. */
static const struct operation operations[] = {
    {"add", 2, EVERYWHERE("$a + $b"), range_sum, CHECKED("sum_overflows($a, $b)"),
     .of_complexes = sum_of},
    {"subtract", 2, EVERYWHERE("$a - $b"), range_difference,
     CHECKED("difference_overflows($a, $b)"), .of_complexes = difference_of},
    {"multiply", 2, "$a * $b", "$a * $b", "cproduct_$T($a, $b)", range_product,
     CHECKED("product_overflows($a, $b)"), .of_complexes = product_of},
    {"divide", 2, nullptr, "$a / $b", "cquotient_$T($a, $b)", .guard = &nonzero_guard,
     .of_reals = real_quotient_of, .of_complexes = quotient_of},
    {"floor_divide", 2, "quotient_$T($a, $b)", "quotient_$T($a, $b)", nullptr, range_quotient,
     CHECKED("$a == LONG_MIN && $b == -1"), &nonzero_guard},
    {"mod", 2, "remainder_$T($a, $b)", "remainder_$T($a, $b)", nullptr, range_remainder,
     .guard = &nonzero_guard},
    {"power", 2, "power($a, $b)", "pow($a, $b)", "cpower_$T($a, $b)", range_power,
     CHECKED("power_overflows($a, $b)"), &exponent_guard, .of_reals = pow},
    {"negative", 1, EVERYWHERE("-$a"), range_negative, CHECKED("$a == LONG_MIN"),
     .of_complexes = negative_of},
    {"abs", 1, "$a < 0 ? -$a : $a", "fabs($a)", "hypot($a.x, $a.y)", range_absolute,
     CHECKED("$a == LONG_MIN"), .gives = GIVES_PART, .of_real = fabs},
    {"sign", 1, "($a > 0) - ($a < 0)", "isnan($a) ? $a : ($a > 0) - ($a < 0)", nullptr, range_sign},
    {"minimum", 2, "min($a, $b)", "least_$T($a, $b)", nullptr, range_minimum},
    {"maximum", 2, "max($a, $b)", "most_$T($a, $b)", nullptr, range_maximum},
    {"where", 3, EVERYWHERE("$a ? $b : $c"), range_union},

    {"bitwise_and", 2, "$a & $b", .range = range_and},
    {"bitwise_or", 2, "$a | $b", .range = range_or},
    {"bitwise_xor", 2, "$a ^ $b", .range = range_xor},
    {"invert", 1, "~$a", .range = range_inverted},
    {"left_shift", 2, "(ulong)$a << $b", .range = range_shifted_left,
     CHECKED("shift_overflows($a, $b)"), &shift_guard},
    {"right_shift", 2, "$a >> min($b, ($T)(8 * sizeof($T) - 1))", .range = range_shifted_right,
     .guard = &shift_guard},

    ORDERING("less", "<"), ORDERING("less_equal", "<="),
    ORDERING("greater", ">"), ORDERING("greater_equal", ">="),
    {"equal", 2, "$a == $b", "$a == $b", "all($a == $b)", .gives = GIVES_TRUTH},
    {"not_equal", 2, "$a != $b", "$a != $b", "any($a != $b)", .gives = GIVES_TRUTH},
    {"bool", 1, "$a != 0", "$a != 0", "any($a != 0)", .gives = GIVES_TRUTH},
    {"logical_not", 1, "$a == 0", "$a == 0", "all($a == 0)", .gives = GIVES_TRUTH},
    {"isnan", 1, "0", "isnan($a)", "any(isnan($a))", .gives = GIVES_TRUTH},
    {"isinf", 1, "0", "isinf($a)", "any(isinf($a))", .gives = GIVES_TRUTH},
    {"isfinite", 1, "1", "isfinite($a)", "all(isfinite($a))", .gives = GIVES_TRUTH},

    {"real", 1, "$a", "$a", "$a.x", range_same, .gives = GIVES_PART},
    {"imag", 1, "0", "0", "$a.y", range_zero, .gives = GIVES_PART},
    {"conj", 1, "$a", "$a", "pair_$T($a.x, -$a.y)", range_same},
    {"angle", 1, nullptr, "atan2(($T)0, $a)", "atan2($a.y, $a.x)", .gives = GIVES_PART},

    ROUNDING("floor", floor), ROUNDING("ceil", ceil), ROUNDING("trunc", trunc),
    ROUNDING("round", rint),
    ANALYTIC(sqrt), ANALYTIC(exp), ANALYTIC(log), ANALYTIC(log2), ANALYTIC(log10),
    ANALYTIC(sin), ANALYTIC(cos), ANALYTIC(tan), ANALYTIC(sinh), ANALYTIC(cosh), ANALYTIC(tanh),
    REAL("arcsin", asin), REAL("arccos", acos), REAL("arctan", atan),
    REAL("arcsinh", asinh), REAL("arccosh", acosh), REAL("arctanh", atanh),
    REAL("cbrt", cbrt), REAL("exp2", exp2), REAL("expm1", expm1), REAL("log1p", log1p),
    REAL("erf", erf), REAL("erfc", erfc),
    REAL_OF_TWO("arctan2", atan2), REAL_OF_TWO("hypot", hypot), REAL_OF_TWO("copysign", copysign),
    {"degrees", 1, nullptr, "degrees($a)"}, {"radians", 1, nullptr, "radians($a)"},
    {"sinc", 1, nullptr, "$a == 0 ? 1 : sinpi($a) / ($a * PI_$T)"},

    {"sum", 1, EVERYWHERE("sum_in(*total)"), range_unbounded, CHECKED("total_overflows(*total)"),
     .reduction = REDUCES_TO_SUM},
    {"mean", 1, EVERYWHERE("mean_in(*total, site->pass->count)"), .reduction = REDUCES_TO_SUM},
    {"min", 1, "total->value", "total->value", nullptr, range_same, .reduction = REDUCES_TO_LEAST},
    {"max", 1, "total->value", "total->value", nullptr, range_same, .reduction = REDUCES_TO_MOST},
};

static const char *const synonyms[][2] = {
    {"absolute", "abs"}, {"conjugate", "conj"}, {"remainder", "mod"}, {"pow", "power"},
    {"true_divide", "divide"}, {"asin", "arcsin"}, {"acos", "arccos"}, {"atan", "arctan"},
    {"atan2", "arctan2"}, {"asinh", "arcsinh"}, {"acosh", "arccosh"}, {"atanh", "arctanh"},
    {"rint", "round"}, {"rad2deg", "degrees"}, {"deg2rad", "radians"},
};
/* clang-format on */

const struct operation *operation_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(synonyms[i][0], name) == 0)
            name = synonyms[i][1];
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strcmp(operations[i].name, name) == 0)
            return &operations[i];
    return nullptr;
}
