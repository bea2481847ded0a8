#include "daemon/compute/expressions/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

constexpr int NEAR = 8; /* neighbours this close along a row share the loads of a window */
constexpr int COST_OF_A_CALL = 30;
constexpr int STATEMENTS_IN_A_WINDOW = 8;

/* How the bits of an element become a value, and the other way round. */
static const struct {
    const char *bits, *load, *store;
} forms[DTYPES] = {
    [DTYPE_BOOL] = {"uchar", "0 != ", ""},
    [DTYPE_INT8] = {"uchar", "as_char", ""},
    [DTYPE_UINT8] = {"uchar", "", ""},
    [DTYPE_INT16] = {"ushort", "as_short", ""},
    [DTYPE_UINT16] = {"ushort", "", ""},
    [DTYPE_INT32] = {"uint", "as_int", ""},
    [DTYPE_UINT32] = {"uint", "", ""},
    [DTYPE_INT64] = {"ulong", "as_long", ""},
    [DTYPE_UINT64] = {"ulong", "as_long", ""},
    [DTYPE_FLOAT16] = {"ushort", "from_half", "to_half_float"},
    [DTYPE_FLOAT32] = {"uint", "as_float", "as_uint"},
    [DTYPE_FLOAT64] = {"ulong", "as_double", "as_ulong"},
    [DTYPE_COMPLEX64] = {"ulong", "as_float2", "as_ulong"},
    [DTYPE_COMPLEX128] = {"uint4", "as_double2", "as_uint4"},
};

struct window {
    const struct node *input; /* the first that reads it */
    int32_t shift, before, after;
};

/* Names count only what the kernel uses, so that `-1.5` gives the same one as `1.5`. */
struct writer {
    struct source *source;
    const struct tree *tree;
    FILE *text, *constants;
    int constant_count, window_count;
    bool is_used[MAX_NODES];
    int names[MAX_NODES];
    struct window windows[MAX_NODES];
};

struct phrase {
    char text[64];
};

static bool is_wide(const struct node *node)
{
    return is_whole(node) && !range_is_within(node->range, range_of_dtype(DTYPE_INT32));
}

static const char *part_name(const struct node *node)
{
    return is_whole(node)         ? is_wide(node) ? "long" : "int"
           : node->type.is_double ? "double"
                                  : "float";
}

static const char *type_name(const struct node *node)
{
    return node->type.domain < COMPLEXES ? part_name(node)
           : node->type.is_double        ? "double2"
                                         : "float2";
}

static struct phrase literal(int128 value)
{
    struct phrase phrase = {"LONG_MIN"};
    if (value > INT64_MIN)
        snprintf(phrase.text, sizeof phrase.text, "(%" PRId64 "L)", (int64_t)value);
    return phrase;
}

static struct phrase floating_constant(struct writer *writer, const struct node *node)
{
    union {
        float complex single;
        double complex twice;
    } slot = {.twice = node->value};
    if (!node->type.is_double)
        slot.single = (float complex)node->value;
    fwrite(&slot, CONSTANT_BYTES, 1, writer->constants);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "(*(global const %s *)&site->constants[%d])",
             type_name(node), writer->constant_count++);
    return phrase;
}

/* An integer is cast to `integer_type`. */
static struct phrase value_of(struct writer *writer, int index, const char *integer_type)
{
    const struct node *node = &writer->tree->nodes[index];
    struct phrase phrase;
    writer->source->has_doubles |= node->type.is_double;
    if (is_constant(node) && !is_whole(node))
        return floating_constant(writer, node);
    if (is_constant(node))
        snprintf(phrase.text, sizeof phrase.text, "((%s)%.24s)", integer_type,
                 literal(node->range.low).text);
    else if (is_whole(node))
        snprintf(phrase.text, sizeof phrase.text, "((%s)v%d)", integer_type, writer->names[index]);
    else
        snprintf(phrase.text, sizeof phrase.text, "v%d", writer->names[index]);
    return phrase;
}

static struct phrase failure_of(const struct writer *writer, int index)
{
    struct phrase phrase = {"NO_FAILURE"};
    if (writer->tree->nodes[index].may_fail)
        snprintf(phrase.text, sizeof phrase.text, "f%d", writer->names[index]);
    return phrase;
}

static int32_t shift_of(const struct node *input)
{
    return abs(input->offsets[0]) <= NEAR ? 0 : input->offsets[0];
}

static struct window *window_for(struct writer *writer, const struct node *input)
{
    struct window *window = writer->windows, *end = window + writer->window_count;
    while (window < end &&
           (window->input->source != input->source || window->shift != shift_of(input) ||
            memcmp(window->input->offsets + 1, input->offsets + 1,
                   sizeof input->offsets - sizeof(int32_t)) != 0))
        window++;
    if (window == end)
        writer->windows[writer->window_count++] = (struct window){input, shift_of(input)};
    window->before = MAX(window->before, window->shift - input->offsets[0]);
    window->after = MAX(window->after, input->offsets[0] - window->shift);
    return window;
}

static void write_window(struct writer *writer, int number)
{
    const struct window *window = &writer->windows[number];
    const struct node *input = window->input;
    struct source *source = writer->source;
    source->widest_element = MAX(source->widest_element, dtype_size(input->dtype));
    source->has_neighbours |= window->shift || window->before || window->after;
    source->cost += STATEMENTS_IN_A_WINDOW;
    source->statements += STATEMENTS_IN_A_WINDOW;
    fprintf(writer->text, "    const int offsets%d[] = {%d", number, window->shift);
    for (int axis = 1; axis < MAX_RANK; axis++) {
        source->has_neighbours |= input->offsets[axis] != 0;
        fprintf(writer->text, ", %d", input->offsets[axis]);
    }
    fprintf(writer->text, "};\n    %s w%d[RUN + %d];\n", forms[input->dtype].bits, number,
            window->before + window->after);
    fprintf(writer->text, "    load_window(w%d, %zu, site, %d, offsets%d, %d, %d);\n", number,
            dtype_size(input->dtype), input->source, number, window->before, window->after);
}

/* What a pattern's placeholders stand for. */
struct filling {
    const struct node *node;
    const char *type;
    struct phrase operands[MAX_OPERANDS];
};

static void write_filled(const struct writer *writer, const char *pattern,
                         const struct filling *filling)
{
    for (; *pattern; pattern++) {
        if (*pattern != '$')
            fputc(*pattern, writer->text);
        else if (*++pattern == 'T')
            fputs(filling->type, writer->text);
        else if (*pattern == 'L' || *pattern == 'H')
            fputs(literal(*pattern == 'L' ? filling->node->range.low : filling->node->range.high)
                      .text,
                  writer->text);
        else
            fputs(filling->operands[*pattern - 'a'].text, writer->text);
    }
}

static int operand_count(const struct node *node)
{
    return node->operation->reduction ? 0 : node->operation->arity;
}

/* A failure travels with its value, so one in a branch that `where` does not take is dropped. */
static void write_failure(struct writer *writer, int index, const struct filling *filling)
{
    const struct node *node = filling->node;
    int name = writer->names[index], count = operand_count(node);
    fprintf(writer->text, "        uint f%d = ", name);
    if (node->is_checked) {
        fprintf(writer->text, "bad%d ? %d : NO_FAILURE;\n", name, writer->source->check_count);
        writer->source->checks[writer->source->check_count++] = index;
    } else if (count == MAX_OPERANDS) {
        fprintf(writer->text, "%s ? %s : %s;\n", filling->operands[0].text,
                failure_of(writer, node->operands[1]).text,
                failure_of(writer, node->operands[2]).text);
        count = 1;
    } else {
        fputs("NO_FAILURE;\n", writer->text);
    }
    for (int i = 0; i < count; i++)
        if (writer->tree->nodes[node->operands[i]].may_fail)
            fprintf(writer->text, "        f%d = earlier(f%d, f%d);\n", name, name,
                    writer->names[node->operands[i]]);
}

/* After a failure the value is some other in its range, so that nothing later can trap. */
static void write_operation(struct writer *writer, int index)
{
    const struct node *nodes = writer->tree->nodes, *node = &nodes[index];
    const struct operation *operation = node->operation;
    const struct node *last = &nodes[node->operands[operation->arity - 1]];
    const char *pattern = is_whole(last)               ? operation->on_integers
                          : last->type.domain == REALS ? operation->on_reals
                                                       : operation->on_complexes;
    int name = writer->names[index];
    bool needs_long = is_wide(node);
    for (int i = 0; i < operand_count(node); i++)
        needs_long |= is_wide(&nodes[node->operands[i]]);
    const char *integer_type = needs_long ? "long" : "int";
    struct filling filling = {node, is_whole(last) ? integer_type : part_name(last)};
    for (int i = 0; i < operand_count(node); i++)
        filling.operands[i] = value_of(writer, node->operands[i], integer_type);
    writer->source->cost += strchr(pattern, '(') ? COST_OF_A_CALL : 1;

    if (node->is_checked) {
        fprintf(writer->text, "        bool bad%d = ", name);
        write_filled(writer, operation->fails_if, &filling);
        fputs(";\n", writer->text);
    }
    fprintf(writer->text, "        %s v%d = ", type_name(node), name);
    if (node->is_checked)
        fprintf(writer->text, "bad%d ? %s : ", name, literal(node->range.high).text);
    fprintf(writer->text, node->type.domain == COMPLEXES ? "convert_%s(" : "(%s)(",
            type_name(node));
    write_filled(writer, pattern, &filling);
    fputs(");\n", writer->text);
    if (node->may_fail)
        write_failure(writer, index, &filling);
}

static void write_statement(struct writer *writer, int index)
{
    const struct node *node = &writer->tree->nodes[index];
    int name = writer->names[index] = writer->source->statements++;
    writer->source->has_doubles |= node->type.is_double;
    if (node->operation == &input_operation) {
        const struct window *window = window_for(writer, node);
        fprintf(writer->text, "        %s v%d = %s(w%td[lane + %d]);\n", type_name(node), name,
                forms[node->dtype].load, window - writer->windows,
                window->before + node->offsets[0] - window->shift);
    } else if (node->operation == &index_operation) {
        writer->source->has_indices = true;
        fprintf(writer->text, "        int v%d = index_along(site, %d, lane);\n", name,
                node->source);
    } else {
        write_operation(writer, index);
    }
}

static void find_used(struct writer *writer, int root)
{
    const struct node *nodes = writer->tree->nodes;
    memset(writer->is_used, 0, sizeof writer->is_used);
    writer->is_used[root] = true;
    for (int index = root; index > 0; index--)
        for (int i = 0; writer->is_used[index] && i < operand_count(&nodes[index]); i++)
            writer->is_used[nodes[index].operands[i]] = true;
    writer->window_count = 0;
    for (int index = 1; index <= root; index++)
        if (writer->is_used[index] && nodes[index].operation == &input_operation)
            window_for(writer, &nodes[index]);
}

/* It stores the root's values as `dtype`, or with DTYPES adds them to the total. */
static void write_function(struct writer *writer, const char *name, int root, enum dtype dtype)
{
    FILE *text = writer->text;
    find_used(writer, root);
    fprintf(text,
            "OUTLINE_ON_CPU uint %s(const struct site *site, global void *result, struct total "
            "*total)\n{\n",
            name);
    for (int i = 0; i < writer->window_count; i++)
        write_window(writer, i);
    if (dtype == DTYPES)
        fputs("    struct total own = *total;\n", text);
    else
        fprintf(text, "    %s run[RUN];\n", forms[dtype].bits);
    fputs("    uint failure = NO_FAILURE;\n    FOR_LANES (lane, site) {\n", text);
    for (int index = 1; index <= root; index++)
        if (writer->is_used[index] && !is_constant(&writer->tree->nodes[index]))
            write_statement(writer, index);
    fprintf(text, "        failure = first_failure(failure, lane, %s);\n",
            failure_of(writer, root).text);
    struct phrase value = value_of(writer, root, part_name(&writer->tree->nodes[root]));
    bool is_halved_double = dtype == DTYPE_FLOAT16 && writer->tree->nodes[root].type.is_double;
    if (dtype == DTYPES)
        fprintf(text, "        add_term(&own, %s, lane < site->lanes);\n    }\n    *total = own;\n",
                value.text);
    else
        fprintf(text,
                "        run[lane] = %s(%s);\n    }\n    store_run(result, run, %zu, site);\n",
                is_halved_double ? "to_half_double" : forms[dtype].store, value.text,
                dtype_size(dtype));
    fputs("    return failure;\n}\n", text);
}

void source_write(struct source *source, const struct tree *tree, enum dtype dtype)
{
    size_t length;
    struct writer *writer = NEW(struct writer);
    *source = (struct source){.cost = 1, .widest_element = tree->total ? 1 : dtype_size(dtype)};
    writer->source = source;
    writer->tree = tree;
    writer->text = open_memstream(&source->text, &length);
    writer->constants = open_memstream(&source->constants, &source->constant_bytes);
    if (tree->total)
        write_function(writer, "evaluate", tree->nodes[tree->total].operands[0], DTYPES);
    write_function(writer, tree->total ? "conclude" : "evaluate", tree->root, dtype);
    fclose(writer->text);
    fclose(writer->constants);
    free(writer);
}

void source_clear(struct source *source)
{
    free(source->text);
    free(source->constants);
}
