#include "daemon/compute/expressions/parser.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/compute/expressions/function.h"
#include "daemon/compute/expressions/scanner.h"
#include "daemon/compute/expressions/typing.h"

/* Python's, from the loosest. */
enum precedence {
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    SIGN,
    POWER
};

static const struct infix {
    const char *symbol, *operation;
    enum precedence precedence;
} infixes[] = {
    {"or", nullptr, OR},
    {"and", nullptr, AND},
    {"<", "less", COMPARISON},
    {"<=", "less_equal", COMPARISON},
    {"==", "equal", COMPARISON},
    {">", "greater", COMPARISON},
    {">=", "greater_equal", COMPARISON},
    {"!=", "not_equal", COMPARISON},
    {"|", "bitwise_or", BIT_OR},
    {"^", "bitwise_xor", BIT_XOR},
    {"&", "bitwise_and", BIT_AND},
    {"<<", "left_shift", SHIFT},
    {">>", "right_shift", SHIFT},
    {"+", "add", SUM},
    {"-", "subtract", SUM},
    {"*", "multiply", PRODUCT},
    {"/", "divide", PRODUCT},
    {"//", "floor_divide", PRODUCT},
    {"%", "mod", PRODUCT},
    {"**", "power", POWER},
};

static const char *const indices[] = {"i", "j", "k", nullptr};
static const char *const truths[] = {"False", "True", nullptr};
static const char *const real_names[] = {"pi", "e", "inf", "nan", nullptr};
static const double real_values[] = {M_PI, M_E, INFINITY, NAN};
static const char *const modules[] = {"np", "numpy", "math", nullptr};

/* A name that := has given. */
struct binding {
    struct binding *earlier;
    struct token name;
    int value;
};

struct parser {
    struct tree *tree;
    const struct variables *variables;
    struct token next;
    struct passage last; /* of the token before it */
    struct binding *bindings;
    int depth;
};

static int parse_choice(struct parser *parser);
static int parse_above(struct parser *parser, enum precedence loosest);

static struct token take(struct parser *parser)
{
    struct token token = parser->next;
    parser->last = token.span;
    parser->next = scan_token(parser->tree, token.span.end);
    return token;
}

static bool is_symbol(const struct token *token, const char *symbol)
{
    return token->kind == TOKEN_SYMBOL && strcmp(token->text, symbol) == 0;
}

static bool accept(struct parser *parser, const char *symbol)
{
    bool is_next = is_symbol(&parser->next, symbol);
    if (is_next)
        take(parser);
    return is_next;
}

static void expect(struct parser *parser, const char *symbol)
{
    if (!accept(parser, symbol))
        tree_fail(parser->tree, parser->next.span, "expected an operator or '%s'", symbol);
}

static const struct infix *next_infix(const struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (is_symbol(&parser->next, infixes[i].symbol))
            return &infixes[i];
    return nullptr;
}

static int input_named(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < parser->variables->count; i++)
        if (strcmp(parser->variables->names[i], name) == 0)
            return (int)i;
    return -1;
}

static const struct binding *binding_named(const struct parser *parser, const char *name)
{
    const struct binding *binding = parser->bindings;
    while (binding && strcmp(binding->name.text, name) != 0)
        binding = binding->earlier;
    return binding;
}

/* With perhaps NAME := before it. A name stands for the same value from then on. */
static int parse_whole(struct parser *parser)
{
    struct token name = parser->next;
    struct token after = name.kind == TOKEN_NAME ? scan_token(parser->tree, name.span.end) : name;
    if (name.kind != TOKEN_NAME || !is_symbol(&after, ":="))
        return parse_choice(parser);
    take(parser);
    take(parser);
    int value = parse_choice(parser);
    if (binding_named(parser, name.text) || input_named(parser, name.text) >= 0)
        return tree_fail(parser->tree, name.span, "the name '%s' is taken", name.text);
    struct binding *binding = NEW(struct binding);
    *binding = (struct binding){parser->bindings, name, value};
    parser->bindings = binding;
    return value;
}

static int32_t parse_offset(struct parser *parser)
{
    struct passage first = parser->next.span;
    const struct node *offset = &parser->tree->nodes[parse_whole(parser)];
    if (!is_constant(offset) || !is_whole(offset))
        return tree_fail(
            parser->tree, first,
            "an offset is a whole constant, counted from this element, as in p[-1, 0]");
    if (!range_is_within(offset->range, (struct range){-(int128)MAX_ELEMENTS, MAX_ELEMENTS}))
        return tree_fail(parser->tree, first, "an offset may be %s at most",
                         format_count(MAX_ELEMENTS).text);
    return (int32_t)offset->range.low;
}

static int parse_input(struct parser *parser, const struct token *name, int input)
{
    const struct array *array = &parser->variables->inputs[input];
    int32_t offsets[MAX_RANK] = {};
    int left = array->rank;
    if (accept(parser, "[")) {
        do
            offsets[--left] = parse_offset(parser);
        while (left > 0 && accept(parser, ","));
        if (left > 0 ? is_symbol(&parser->next, "]") : is_symbol(&parser->next, ","))
            tree_fail(parser->tree, parser->next.span,
                      "%s has the shape %s, so it takes %d offset%s", name->text,
                      format_shape(array).text, array->rank, array->rank == 1 ? "" : "s");
        expect(parser, "]");
    }
    return typed_input(parser->tree, input, array->dtype, offsets,
                       span_from(name->span, parser->last));
}

static int parse_call(struct parser *parser, const struct token *name, bool is_numpys)
{
    struct call call = {name->text, is_numpys};
    enum dtype dtype;
    struct error no_dtype;
    if (!is_function(name->text))
        return tree_fail(
            parser->tree, name->span, "there is no function '%s'%s", name->text,
            dtype_named(name->text, &dtype, &no_dtype) ? "; --dtype gives the result a type" : "");
    while (!is_symbol(&parser->next, ")")) {
        if (call.count == MAX_ARGUMENTS)
            return tree_fail(parser->tree, parser->next.span,
                             "a call may have %d arguments at most", MAX_ARGUMENTS);
        call.arguments[call.count++] = parse_whole(parser);
        if (!accept(parser, ","))
            break;
    }
    expect(parser, ")");
    call.span = span_from(name->span, parser->last);
    return call_function(parser->tree, &call);
}

static int parse_builtin(struct parser *parser, const struct token *name, bool is_numpys)
{
    struct tree *tree = parser->tree;
    size_t axis = choice_index(indices, name->text), truth = choice_index(truths, name->text),
           real = choice_index(real_names, name->text);
    if (accept(parser, "("))
        return parse_call(parser, name, is_numpys);
    if (indices[axis] && (int)axis >= parser->variables->rank)
        return tree_fail(
            tree, name->span,
            "%s is the index along axis %zu, which the grid lacks; --shape sets the grid",
            name->text, axis);
    if (indices[axis])
        return typed_index(tree, (int)axis, name->span);
    if (truths[truth])
        return tree_integer(tree, TRUTHS, truth, name->span);
    if (real_names[real])
        return tree_float(tree, (struct type){REALS, true}, real_values[real], name->span);
    if (is_function(name->text))
        return tree_fail(tree, name->span, "%s is a function, so it needs parentheses", name->text);
    if (is_numpys || strcmp(name->text, "None") == 0)
        return tree_fail(tree, name->span, "there is no '%s' here", name->text);
    return tree_fail(tree, name->span, "there is no input '%s'; give one as %s=FILE", name->text,
                     name->text);
}

static int parse_name(struct parser *parser, struct token name)
{
    int input = input_named(parser, name.text);
    if (modules[choice_index(modules, name.text)] && accept(parser, ".")) {
        name = take(parser);
        return name.kind == TOKEN_NAME ? parse_builtin(parser, &name, true)
                                       : tree_fail(parser->tree, name.span, "expected a name");
    }
    if (is_symbol(&parser->next, "("))
        return parse_builtin(parser, &name, false);
    const struct binding *binding = binding_named(parser, name.text);
    if (binding)
        return binding->value;
    return input >= 0 ? parse_input(parser, &name, input) : parse_builtin(parser, &name, false);
}

static int parse_attribute(struct parser *parser, int value, struct passage first)
{
    struct token name = take(parser);
    if (strcmp(name.text, "real") != 0 && strcmp(name.text, "imag") != 0)
        return tree_fail(parser->tree, name.span,
                         "only real and imag may follow a dot; write others as in abs(x)");
    return APPLY(parser->tree, name.text, span_from(first, name.span), value);
}

static int parse_atom(struct parser *parser)
{
    struct token first = take(parser);
    int value;
    if (first.kind == TOKEN_NUMBER) {
        value = scan_number(parser->tree, first.span);
    } else if (first.kind == TOKEN_NAME) {
        value = parse_name(parser, first);
    } else if (is_symbol(&first, "(")) {
        value = parse_whole(parser);
        expect(parser, ")");
    } else {
        return tree_fail(parser->tree, first.span, "expected a number, a name or '('");
    }
    while (accept(parser, "."))
        value = parse_attribute(parser, value, first.span);
    if (is_symbol(&parser->next, "["))
        return tree_fail(parser->tree, parser->next.span,
                         "only an input has neighbours, as in p[-1, 0]");
    return value;
}

static int parse_prefixed(struct parser *parser, enum precedence loosest)
{
    struct passage first = parser->next.span;
    bool is_not = loosest <= NOT && accept(parser, "not");
    const char *operation = is_not                ? "logical_not"
                            : accept(parser, "-") ? "negative"
                            : accept(parser, "~") ? "invert"
                                                  : nullptr;
    if (!operation && !accept(parser, "+"))
        return parse_atom(parser);
    int value = parse_above(parser, is_not ? NOT : SIGN);
    return operation ? APPLY(parser->tree, operation, span_from(first, parser->last), value)
                     : value;
}

/* a < b < c is a < b and b < c. */
static int parse_comparison(struct parser *parser, const struct infix *infix, int left,
                            struct passage first)
{
    int all = 0;
    for (;; take(parser)) {
        int right = parse_above(parser, COMPARISON + 1);
        struct passage span = span_from(first, parser->last);
        int one = APPLY(parser->tree, infix->operation, span, left, right);
        all = all ? APPLY(parser->tree, "where", span, all, one, all) : one;
        left = right;
        infix = next_infix(parser);
        if (!infix || infix->precedence != COMPARISON)
            return all;
    }
}

static int parse_after_infix(struct parser *parser, const struct infix *infix, int left,
                             struct passage first)
{
    if (infix->precedence == COMPARISON)
        return parse_comparison(parser, infix, left, first);
    int right = parse_above(parser, infix->precedence == POWER ? SIGN : infix->precedence + 1);
    struct passage span = span_from(first, parser->last);
    if (infix->operation)
        return APPLY(parser->tree, infix->operation, span, left, right);
    return infix->precedence == AND ? APPLY(parser->tree, "where", span, left, right, left)
                                    : APPLY(parser->tree, "where", span, left, left, right);
}

static int parse_above(struct parser *parser, enum precedence loosest)
{
    struct passage first = parser->next.span;
    if (parser->depth > MAX_EXPRESSION_DEPTH)
        return tree_fail(parser->tree, first, "an expression may nest %d deep at most",
                         MAX_EXPRESSION_DEPTH);
    parser->depth++;
    int value = parse_prefixed(parser, loosest);
    for (const struct infix *infix; (infix = next_infix(parser)) && infix->precedence >= loosest;) {
        take(parser);
        value = parse_after_infix(parser, infix, value, first);
    }
    parser->depth--;
    return value;
}

/* The condition is read first, as Python evaluates it, since the branches may use its names. */
static int parse_choice(struct parser *parser)
{
    struct token first = parser->next, keyword = scan_to_if(parser->tree, first.span.start);
    if (!is_symbol(&keyword, "if"))
        return parse_above(parser, OR);
    parser->next = scan_token(parser->tree, keyword.span.end);
    int condition = parse_above(parser, OR);
    expect(parser, "else");
    struct token after_else = parser->next;
    parser->next = first;
    int chosen = parse_above(parser, OR);
    expect(parser, "if");
    if (parser->tree->error.code)
        return 0;
    parser->next = after_else;
    parser->depth++;
    int other = parse_choice(parser);
    parser->depth--;
    return APPLY(parser->tree, "where", span_from(first.span, parser->last), condition, chosen,
                 other);
}

void parse_expression(struct tree *tree, const struct variables *variables)
{
    if (strlen(tree->text) > MAX_EXPRESSION_LENGTH) {
        error_set(&tree->error, ERROR_PARAMS, "an expression may have %s characters at most",
                  format_count(MAX_EXPRESSION_LENGTH).text);
        return;
    }
    struct parser parser = {tree, variables, scan_token(tree, 0)};
    tree->root = parse_whole(&parser);
    if (parser.next.kind != TOKEN_END)
        tree_fail(tree, parser.next.span,
                  is_symbol(&parser.next, ")") ? "this has no '('" : "expected an operator");
    for (struct binding *earlier; parser.bindings; parser.bindings = earlier) {
        earlier = parser.bindings->earlier;
        free(parser.bindings);
    }
}
