#include "daemon/compute/expressions/function.h"

#include "common/memory.h"
#include "daemon/compute/expressions/typing.h"

static int call_square(struct tree *tree, const struct call *call)
{
    return APPLY(tree, "multiply", call->span, call->arguments[0], call->arguments[0]);
}

static int call_clip(struct tree *tree, const struct call *call)
{
    int raised = APPLY(tree, "maximum", call->span, call->arguments[0], call->arguments[1]);
    return APPLY(tree, "minimum", call->span, raised, call->arguments[2]);
}

static int call_logical(struct tree *tree, const struct call *call)
{
    char bitwise[sizeof "bitwise_and"];
    snprintf(bitwise, sizeof bitwise, "bitwise%s", strchr(call->name, '_'));
    return APPLY(tree, bitwise, call->span, APPLY(tree, "bool", call->span, call->arguments[0]),
                 APPLY(tree, "bool", call->span, call->arguments[1]));
}

static int call_int(struct tree *tree, const struct call *call)
{
    return typed_as(tree, APPLY(tree, "trunc", call->span, call->arguments[0]), DTYPE_INT64,
                    call->span);
}

static int call_float(struct tree *tree, const struct call *call)
{
    enum dtype dtype;
    struct error unnamed;
    return typed_as(tree, call->arguments[0],
                    dtype_named(call->name, &dtype, &unnamed) ? dtype : DTYPE_FLOAT64, call->span);
}

static const struct compound {
    const char *name;
    int arity;
    int (*call)(struct tree *tree, const struct call *call);
} compounds[] = {
    {"square", 1, call_square},       {"clip", 3, call_clip},
    {"logical_and", 2, call_logical}, {"logical_or", 2, call_logical},
    {"logical_xor", 2, call_logical}, {"int", 1, call_int},
    {"int64", 1, call_int},           {"float", 1, call_float},
    {"float32", 1, call_float},       {"float64", 1, call_float},
    {"complex64", 1, call_float},     {"complex128", 1, call_float},
};

static const struct compound *compound_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(compounds); i++)
        if (strcmp(compounds[i].name, name) == 0)
            return &compounds[i];
    return nullptr;
}

bool is_function(const char *name)
{
    return operation_named(name) || compound_named(name);
}

/* As Python's min and max. */
static int call_extreme(struct tree *tree, const struct call *call, const char *of_two)
{
    int extreme = call->arguments[0];
    for (int i = 1; i < call->count; i++)
        extreme = APPLY(tree, of_two, call->span, extreme, call->arguments[i]);
    return extreme;
}

int call_function(struct tree *tree, const struct call *call)
{
    const struct operation *operation = operation_named(call->name);
    const struct compound *compound = compound_named(call->name);
    int arity = operation ? operation->arity : compound->arity;
    bool has_several = operation && operation->reduction && call->count > 1;
    if (has_several && (call->is_numpys || operation->reduction == REDUCES_TO_SUM))
        return tree_fail(tree, call->span, "%s reduces the whole grid, and takes no axis",
                         call->name);
    if (has_several)
        return call_extreme(tree, call,
                            operation->reduction == REDUCES_TO_LEAST ? "minimum" : "maximum");
    if (call->count != arity)
        return tree_fail(tree, call->span, "%s takes %d argument%s, not %d", call->name, arity,
                         arity == 1 ? "" : "s", call->count);
    return operation ? typed_operation(tree, operation, call->arguments, call->span)
                     : compound->call(tree, call);
}
