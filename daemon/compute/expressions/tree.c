#include "daemon/compute/expressions/tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"

constexpr int EXCERPT_LENGTH = 72;
#define CUT "..."
#define TOO_LARGE "this overflows int64; a float is written as in 1e20"

void tree_init(struct tree *tree, const char *text)
{
    /* Nodes never move, and those that are not used take no memory. */
    *tree = (struct tree){text, reallocate(nullptr, MAX_NODES, sizeof *tree->nodes), 1};
    tree->nodes[0] = (struct node){&constant_operation, .type = {INTEGERS}};
}

void tree_clear(struct tree *tree)
{
    free(tree->nodes);
}

struct excerpt {
    char text[EXCERPT_LENGTH + 2 * sizeof CUT];
};

/* On one line, and with a column for each byte. */
static struct excerpt excerpt_of(const char *text, struct passage span)
{
    struct excerpt excerpt = {""};
    int length = MIN(span.end - span.start, EXCERPT_LENGTH);
    for (int i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)text[span.start + i];
        excerpt.text[i] = (char)(isprint(letter) ? letter : isspace(letter) ? ' ' : '?');
    }
    if (span.start + length < span.end)
        memcpy(excerpt.text + length, CUT, sizeof CUT);
    return excerpt;
}

int tree_fail(struct tree *tree, struct passage span, const char *format, ...)
{
    if (tree->error.code)
        return 0;
    va_list arguments;
    va_start(arguments, format);
    char *mistake = text_vformat(format, arguments);
    va_end(arguments);
    int first = span.start < EXCERPT_LENGTH ? 0 : span.start - EXCERPT_LENGTH / 2;
    const char *cut = first > 0 ? CUT : "";
    error_set(&tree->error, ERROR_PARAMS, "%.300s\n  %s%s\n  %*s^", mistake, cut,
              excerpt_of(tree->text, (struct passage){first, (int)strlen(tree->text)}).text,
              (int)strlen(cut) + span.start - first, "");
    free(mistake);
    return 0;
}

void tree_describe_failure(const struct tree *tree, const struct node *node, struct error *error)
{
    bool names_type = node->dtype != DTYPES;
    error_set(error, ERROR_FAILED, "'%s' %s%s%s", excerpt_of(tree->text, node->span).text,
              node->operation->complaint, names_type ? " " : "",
              names_type ? dtype_name(node->dtype) : "");
}

static bool are_spelt_alike(const char *text, struct passage a, struct passage b)
{
    return a.end - a.start == b.end - b.start &&
           memcmp(text + a.start, text + b.start, (size_t)(a.end - a.start)) == 0;
}

/* Floating constants never are, so that their values have no say in the kernel. */
static bool are_equal(const struct tree *tree, const struct node *a, const struct node *b)
{
    return a->operation == b->operation && (!is_constant(a) || is_whole(a)) &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           a->type.domain == b->type.domain && a->type.is_double == b->type.is_double &&
           a->range.low == b->range.low && a->range.high == b->range.high &&
           a->source == b->source && memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0 &&
           a->is_strong == b->is_strong &&
           (!a->is_checked || are_spelt_alike(tree->text, a->span, b->span));
}

int tree_add(struct tree *tree, struct node node)
{
    int last_operand = 0;
    node.may_fail = node.is_checked;
    for (int i = 0; i < node.operation->arity; i++) {
        const struct node *operand = &tree->nodes[node.operands[i]];
        last_operand = MAX(last_operand, node.operands[i]);
        if (is_constant(operand) && !range_is_within(operand->range, range_of_dtype(DTYPE_INT64)))
            return tree_fail(tree, operand->span, TOO_LARGE);
        node.is_strong |= operand->is_strong;
        if (!node.operation->reduction) {
            node.scope |= operand->scope;
            node.may_fail |= operand->may_fail;
        }
    }
    if (node.scope == (OF_ELEMENTS | OF_TOTAL))
        return tree_fail(tree, tree->nodes[tree->total].span,
                         "a reduction cannot be mixed with elements; give it a job of its own, and "
                         "use that as NAME=@ID");
    if (tree->error.code)
        return 0;
    for (int i = last_operand + 1; i < tree->count; i++)
        if (are_equal(tree, &tree->nodes[i], &node))
            return i;
    if (tree->count == MAX_NODES)
        return tree_fail(tree, node.span, "an expression may have %d operations at most",
                         MAX_NODES);
    tree->nodes[tree->count] = node;
    return tree->count++;
}

int tree_integer(struct tree *tree, enum domain domain, int128 value, struct passage span)
{
    if (value <= -RANGE_LIMIT || value >= RANGE_LIMIT)
        return tree_fail(tree, span, TOO_LARGE);
    return tree_add(
        tree, (struct node){&constant_operation, .type = {domain}, {value, value}, .span = span});
}

int tree_float(struct tree *tree, struct type type, double complex value, struct passage span)
{
    return tree_add(tree, (struct node){&constant_operation, .type = type,
                                        .value = type.domain == REALS ? creal(value) : value,
                                        .span = span});
}
