#include "daemon/compute/expressions/typing.h"

#include <math.h>
#include <sys/param.h>

constexpr int LONGEST_EXPANDED_POWER = 16;

static struct type type_of_dtype(enum dtype dtype)
{
    enum domain domain = dtype == DTYPE_BOOL ? TRUTHS
                         : is_integer(dtype) ? INTEGERS
                         : is_complex(dtype) ? COMPLEXES
                                             : REALS;
    return (struct type){domain, is_double(dtype)};
}

enum dtype natural_dtype(const struct node *node)
{
    if (is_whole(node))
        return node->type.domain == TRUTHS ? DTYPE_BOOL : DTYPE_INT64;
    return floating_dtype(node->type.is_double, node->type.domain == COMPLEXES);
}

static double complex value_of(const struct node *constant)
{
    return is_whole(constant) ? (double)constant->range.low : constant->value;
}

/* `allowed` is what is left of an integer's range. One that is constant fails at once. */
static int guarded(struct tree *tree, const struct operation *guard, int value,
                   struct range allowed, enum dtype named, struct passage span)
{
    const struct node *operand = &tree->nodes[value];
    struct node node = {
        guard, {value}, {INTEGERS}, allowed, .dtype = named, .is_checked = true, .span = span};
    if (is_constant(operand) && is_whole(operand)) {
        struct error failure;
        tree_describe_failure(tree, &node, &failure);
        return tree_fail(tree, span, "%s", failure.message);
    }
    return tree_add(tree, node);
}

static int bounded(struct tree *tree, const struct operation *guard, int value, struct range bounds,
                   enum dtype named, struct passage span)
{
    struct range range = tree->nodes[value].range;
    return range_is_within(range, bounds)
               ? value
               : guarded(tree, guard, value, range_clamped(range, bounds), named, span);
}

static int nonzero(struct tree *tree, int value, struct passage span)
{
    struct range range = tree->nodes[value].range;
    if (range.low > 0 || range.high < 0)
        return value;
    range.low += range.low == 0;
    range.high = range.high == 0 ? MAX(range.low, -1) : range.high;
    return guarded(tree, &nonzero_guard, value, range, DTYPES, span);
}

int typed_input(struct tree *tree, int input, enum dtype dtype, const int32_t offsets[MAX_RANK],
                struct passage span)
{
    struct node node = {
        &input_operation,  .type = type_of_dtype(dtype), .source = input, .dtype = dtype,
        .is_strong = true, .scope = OF_ELEMENTS,         .span = span};
    memcpy(node.offsets, offsets, sizeof node.offsets);
    if (is_integer(dtype))
        node.range = range_of_dtype(dtype == DTYPE_UINT64 ? DTYPE_INT64 : dtype);
    int value = tree_add(tree, node);
    return dtype == DTYPE_UINT64
               ? bounded(tree, &range_guard, value, range_of_dtype(dtype), DTYPE_INT64, span)
               : value;
}

/* Its range is the same for every shape, so that a new one needs no new kernel. */
int typed_index(struct tree *tree, int axis, struct passage span)
{
    return tree_add(tree, (struct node){&index_operation,
                                        .type = {INTEGERS},
                                        {0, MAX_ELEMENTS + MAP_SPAN},
                                        .source = axis,
                                        .is_strong = true,
                                        .scope = OF_ELEMENTS,
                                        .span = span});
}

static struct node conversion(int value, struct type type, struct passage span)
{
    return (struct node){type.domain == REALS ? &to_real_operation : &to_complex_operation,
                         {value},
                         type,
                         .span = span};
}

/* To a type of the same or a later domain. */
static int converted(struct tree *tree, int value, struct type type)
{
    const struct node *node = &tree->nodes[value];
    if (type.domain <= INTEGERS ||
        (node->type.domain == type.domain && node->type.is_double == type.is_double))
        return value;
    if (is_constant(node))
        return tree_float(tree, type, value_of(node), node->span);
    if (type.domain == COMPLEXES && node->type.domain < COMPLEXES)
        value = converted(tree, value, (struct type){REALS, type.is_double});
    return tree_add(tree, conversion(value, type, node->span));
}

int typed_as(struct tree *tree, int value, enum dtype dtype, struct passage span)
{
    const struct node *node = &tree->nodes[value];
    struct type type = type_of_dtype(dtype);
    if (node->type.domain == COMPLEXES && type.domain < COMPLEXES)
        return tree_fail(tree, span, "this is complex, so it cannot be %s; take its abs or real",
                         dtype_name(dtype));
    if (!is_integer(dtype)) {
        type.is_double |= dtype == DTYPE_FLOAT16 && node->type.is_double &&
                          node->is_strong; /* to round only once */
        struct node strong = conversion(converted(tree, value, type), type, span);
        strong.is_strong = true;
        return tree_add(tree, strong);
    }
    const struct range int64 = range_of_dtype(DTYPE_INT64);
    enum dtype named = dtype == DTYPE_UINT64 ? DTYPE_INT64 : dtype;
    value = is_whole(node) ? bounded(tree, &range_guard, value, int64, named, span)
                           : guarded(tree, &to_integer_operation, value, int64, named, span);
    return bounded(tree, &range_guard, value, range_of_dtype(dtype), dtype, span);
}

/* Floats are single only if some operand is, and no other is a double or an int64. */
static struct type common_type(const struct tree *tree, const int *operands, int count,
                               enum domain least)
{
    enum domain domain = least;
    bool has_single = false, has_double = false;
    for (int i = 0; i < count; i++) {
        const struct node *node = &tree->nodes[operands[i]];
        domain = MAX(domain, node->type.domain);
        if (!node->is_strong || node->type.domain == TRUTHS)
            continue;
        *(node->type.is_double || is_whole(node) ? &has_double : &has_single) = true;
    }
    return (struct type){domain, domain >= REALS && (has_double || !has_single)};
}

static int expanded_power(struct tree *tree, int base, int exponent, struct passage span)
{
    if (exponent < 0)
        return APPLY(tree, "divide", span, tree_integer(tree, INTEGERS, 1, span),
                     expanded_power(tree, base, -exponent, span));
    if (exponent == 1)
        return base;
    int root = expanded_power(tree, base, exponent / 2, span),
        square = APPLY(tree, "multiply", span, root, root);
    return exponent % 2 ? APPLY(tree, "multiply", span, square, base) : square;
}

/* Gives a simpler form of a power with a whole constant exponent, or 0. */
static int simpler_power(struct tree *tree, const int *operands, struct passage span)
{
    const struct node *base = &tree->nodes[operands[0]], *exponent = &tree->nodes[operands[1]];
    int128 times = exponent->range.low;
    if (!is_constant(exponent) || !is_whole(exponent))
        return 0;
    if (is_constant(base) && is_whole(base) && times < 0 && base->range.low != 0) /* as in 10**-3 */
        return APPLY(tree, "power", span, converted(tree, operands[0], (struct type){REALS, true}),
                     operands[1]);
    bool is_small = times != 0 && MAX(times, -times) <= LONGEST_EXPANDED_POWER;
    bool suits_base =
        is_whole(base) ? times > 0 : !is_constant(base) || base->type.domain == COMPLEXES;
    return is_small && suits_base ? expanded_power(tree, operands[0], (int)times, span) : 0;
}

/* Gives the constant that a node of floats is, or 0. */
static int folded(struct tree *tree, const struct node *node, struct type type)
{
    const struct operation *operation = node->operation;
    const struct node *a = &tree->nodes[node->operands[0]], *b = &tree->nodes[node->operands[1]];
    if (!is_constant(a) || !is_constant(b))
        return 0;
    if (type.domain == REALS && operation->of_real)
        return tree_float(tree, type, operation->of_real(creal(a->value)), node->span);
    if (type.domain == REALS && operation->of_reals)
        return tree_float(tree, type, operation->of_reals(creal(a->value), creal(b->value)),
                          node->span);
    return operation->of_complexes
               ? tree_float(tree, type, operation->of_complexes(a->value, b->value), node->span)
               : 0;
}

/* `values` are the operands other than a condition. */
static int add_integer(struct tree *tree, struct node node, const int *values)
{
    const struct range int64 = range_of_dtype(DTYPE_INT64);
    struct range range =
        node.operation->range(tree->nodes[values[0]].range, tree->nodes[values[1]].range);
    bool is_known = range.low == range.high && !node.operation->reduction;
    for (int i = 0; i < node.operation->arity; i++)
        is_known &= is_constant(&tree->nodes[node.operands[i]]);
    if (!range_is_within(range, range_of_dtype(DTYPE_BOOL)))
        node.type.domain = INTEGERS;
    if (is_known)
        return tree_integer(tree, node.type.domain, range.low, node.span);
    node.range = range_clamped(range, int64);
    node.is_checked = node.operation->fails_if && !range_is_within(range, int64);
    node.dtype = DTYPE_INT64;
    return tree_add(tree, node);
}

static int add_typed(struct tree *tree, struct node node, const int *values)
{
    const struct operation *operation = node.operation;
    int constant = is_whole(&node) ? 0 : folded(tree, &node, node.type);
    if (constant)
        return constant;
    if (operation->gives == GIVES_TRUTH) {
        node.type = (struct type){TRUTHS};
        node.range = range_of_dtype(DTYPE_BOOL);
    } else if (is_whole(&node) && operation->range) {
        return add_integer(tree, node, values);
    } else if (is_whole(&node)) { /* a mean, which sums integers exactly */
        node.type = (struct type){REALS, true};
    } else if (operation->gives == GIVES_PART) {
        node.type.domain = REALS;
    }
    return tree_add(tree, node);
}

static int add_reduction(struct tree *tree, struct node node)
{
    bool is_nested = tree->nodes[node.operands[0]].scope == OF_TOTAL;
    node.scope = OF_TOTAL;
    int total = add_typed(tree, node, node.operands);
    if (is_nested || (tree->total && tree->total != total))
        return tree_fail(tree, node.span,
                         "an expression may have only one sum, mean, min or max of the whole");
    return tree->total = total;
}

static void guard_last_operand(struct tree *tree, struct node *node)
{
    const struct operation *guard = node->operation->guard;
    int *last = &node->operands[1];
    if (!guard || !is_whole(&tree->nodes[node->operands[0]]) || !is_whole(&tree->nodes[*last]))
        return;
    *last = guard == &nonzero_guard
                ? nonzero(tree, *last, node->span)
                : bounded(tree, guard, *last, (struct range){0, RANGE_LIMIT}, DTYPES, node->span);
}

static const char *hint_for(const struct operation *on_integers)
{
    if (on_integers == operation_named("bitwise_xor"))
        return "; a power is **";
    return on_integers->arity == 2 && !on_integers->guard
               ? "; a comparison beside it needs parentheses"
               : "";
}

int typed_operation(struct tree *tree, const struct operation *operation,
                    const int operands[MAX_OPERANDS], struct passage span)
{
    struct node node = {operation, {operands[0], operands[1], operands[2]}, .span = span};
    bool has_condition = operation->arity >= MAX_OPERANDS;
    bool is_truth = tree->nodes[operands[0]].type.domain == TRUTHS;
    int *values = node.operands + has_condition, count = has_condition ? 2 : operation->arity;
    int simpler = operation == operation_named("power") ? simpler_power(tree, operands, span) : 0;
    if (simpler)
        return simpler;
    if (operation == operation_named("invert") && is_truth)
        return APPLY(tree, "logical_not", span, operands[0]);
    if (has_condition && !is_truth)
        node.operands[0] = APPLY(tree, "bool", span, operands[0]);

    node.type = common_type(tree, values, count, operation->on_integers ? TRUTHS : REALS);
    if (node.type.domain >= REALS && !operation->on_reals)
        return tree_fail(tree, span, "%s takes integers%s", operation->name, hint_for(operation));
    if (node.type.domain == COMPLEXES && !operation->on_complexes)
        return tree_fail(tree, span, "%s takes no complex numbers", operation->name);
    guard_last_operand(tree, &node);
    for (int i = 0; i < count; i++)
        values[i] = converted(tree, values[i], node.type);
    if (tree->error.code)
        return 0;
    return operation->reduction ? add_reduction(tree, node) : add_typed(tree, node, values);
}
