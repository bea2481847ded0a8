/* An expression as a typed tree. Equal parts are one node, and a node comes after its operands.
 *
 * The first mistake sticks. After it every function gives node 0, which is the constant 0. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_TREE_H
#define GPUD_COMPUTE_EXPRESSIONS_TREE_H

#include "daemon/compute/expressions/operation.h"

constexpr int MAX_NODES = 4096;

/* The characters of the text that a node stands for. */
struct passage {
    int start, end;
};

struct type {
    enum domain domain;
    bool is_double;
};

struct node {
    const struct operation *operation;
    int operands[MAX_OPERANDS];
    struct type type;
    struct range range;        /* of an integer */
    double complex value;      /* of another constant */
    int source;                /* the input, or the axis of an index */
    int32_t offsets[MAX_RANK]; /* of a neighbour, from the last axis to the first */
    enum dtype dtype;          /* of an input, or else the one that a complaint names; or DTYPES */
    bool is_checked, may_fail; /* by itself, and with its operands */
    bool is_strong;            /* it has a type of its own, which a constant has not */
    enum { OF_NEITHER, OF_ELEMENTS, OF_TOTAL } scope; /* what it depends on, as flags */
    struct passage span;
};

struct tree {
    const char *text;
    struct node *nodes;
    int count;
    int total, root; /* `total` is its reduction, or 0 */
    struct error error;
};

/* `text` must outlast it. */
void tree_init(struct tree *tree, const char *text);
void tree_clear(struct tree *tree);

/* Records a mistake, with the text and a caret under the span. */
PRINTF_LIKE(3)
int tree_fail(struct tree *tree, struct passage span, const char *format, ...);

/* Works out `scope`, `may_fail` and `is_strong`, and gives the index of the node or of its
 * equal. */
int tree_add(struct tree *tree, struct node node);

int tree_integer(struct tree *tree, enum domain domain, int128 value, struct passage span);
int tree_float(struct tree *tree, struct type type, double complex value, struct passage span);

/* Such as "'p*p' overflows int64". */
void tree_describe_failure(const struct tree *tree, const struct node *node, struct error *error);

static inline bool is_constant(const struct node *node)
{
    return node->operation == &constant_operation;
}

static inline bool is_whole(const struct node *node)
{
    return node->type.domain <= INTEGERS;
}

static inline struct passage span_from(struct passage first, struct passage last)
{
    return (struct passage){first.start, last.end};
}

#endif
