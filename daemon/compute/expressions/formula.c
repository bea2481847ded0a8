#include "daemon/compute/expressions/formula.h"

#include <sys/param.h>

#include "daemon/compute/arrays/divisor.h"
#include "daemon/compute/arrays/view.h"
#include "daemon/compute/expressions/typing.h"
#include "daemon/device/program.h"

/* A longer expression gets shorter runs, since a GPU's compiler writes it out for each lane. */
constexpr int STATEMENTS_FOR_A_FULL_RUN = 128;
constexpr int STATEMENTS_IN_A_LONG_ONE = 256;
constexpr int RUNS_WORTH_ALIGNING = 8; /* in a row, to which that adds one */

bool formula_init(struct formula *formula, const char *text, const struct variables *variables,
                  enum dtype dtype, struct error *error)
{
    struct tree *tree = &formula->tree;
    *formula = (struct formula){*variables};
    tree_init(tree, text);
    parse_expression(tree, variables);
    formula->dtype = dtype == DTYPES ? natural_dtype(&tree->nodes[tree->root]) : dtype;
    tree->root = typed_as(tree, tree->root, formula->dtype, (struct passage){0, (int)strlen(text)});
    if (tree->error.code) {
        *error = tree->error;
        return false;
    }
    source_write(&formula->source, tree, formula->dtype);
    return true;
}

static unsigned run_for(const struct source *source, const struct shape *shape)
{
    unsigned run = shape->map_run;
    while (run > 1 &&
           (run * source->widest_element > shape->map_run_bytes ||
            run * (unsigned)source->statements > shape->map_run * STATEMENTS_FOR_A_FULL_RUN))
        run /= 2;
    return run;
}

/* Whether the grid can be taken as one long row. */
static bool is_flat(const struct formula *formula, const struct array *grid)
{
    bool flat = !formula->source.has_indices && !formula->source.has_neighbours;
    for (size_t i = 0; i < formula->variables.count; i++) {
        const struct array *input = &formula->variables.inputs[i];
        struct view view = view_of(SLOT_INPUT, input);
        flat &= array_count(input) == 1 ||
                (array_count(input) == array_count(grid) && view_is_plain(&view));
    }
    return flat;
}

static struct map_pass pass_for(const struct formula *formula, const struct array *grid,
                                unsigned items, unsigned run)
{
    bool flat = is_flat(formula, grid);
    struct map_pass pass = {.rank = flat ? 1 : (uint32_t)grid->rank,
                            .count = (uint32_t)array_count(grid)};
    for (uint32_t axis = 0; axis < MAX_RANK; axis++)
        pass.lengths[axis] = divisor_of(axis >= pass.rank ? 1
                                        : flat ? pass.count
                                               : (uint32_t)grid->shape[pass.rank - 1 - axis]);
    for (size_t i = 0; i < formula->variables.count; i++) {
        const struct array *input = &formula->variables.inputs[i];
        struct view view = view_of(SLOT_INPUT, input);
        for (int axis = 0; !flat && axis < input->rank; axis++)
            pass.strides[i][input->rank - 1 - axis] =
                input->shape[axis] > 1 ? view.axis[axis].stride : 0;
        pass.strides[i][0] |= flat && array_count(input) > 1;
    }
    for (uint32_t name = 0; name < MIN(INDEX_NAMES, pass.rank); name++)
        pass.is_along[name][pass.rank - 1 - name] = true;
    uint32_t length = pass.lengths[0].value, rows = pass.count / length;
    if (items > 1 && rows > 1 && length % run != 0 && length >= RUNS_WORTH_ALIGNING * run)
        pass.skew_mask = run - 1;
    pass.runs_in_row = divisor_of(howmany(length + pass.skew_mask, run));
    pass.runs = rows * pass.runs_in_row.value;
    return pass;
}

static struct program_recipe recipe_for(const struct formula *formula, unsigned items, unsigned run,
                                        enum edge edge)
{
    const struct tree *tree = &formula->tree;
    const struct source *source = &formula->source;
    const struct node *total = &tree->nodes[tree->total], *term = &tree->nodes[total->operands[0]];
    struct program_recipe recipe = {
        {"dtype.h", "array_arguments.h", "map_arguments.h", "divisor.cl", "map_access.cl",
         "map_runs.cl", "map_integers.cl", "in_floats.cl", "map_floats.cl"},
        1,
        items,
        {{"RUN", run},
         {"IS_LONG", source->statements > STATEMENTS_IN_A_LONG_ONE},
         {"AXES", source->has_neighbours ? (unsigned)formula->variables.rank : MAX_RANK},
         {"EDGE", source->has_neighbours ? edge : EDGE_ZERO},
         {"REDUCTION", total->operation->reduction},
         {"TOTAL_PARTS", is_whole(term) ? 0 : term->type.domain - INTEGERS},
         {"TOTAL_DOUBLE", term->type.is_double}},
        source->text};
    const char **file = recipe.files;
    while (*file)
        file++;
    if (source->has_doubles) {
        *file++ = "in_doubles.cl";
        *file++ = "map_floats.cl";
    }
    *file++ = "map_total.cl";
    *file = "map.cl";
    return recipe;
}

void formula_load(struct formula *formula, struct device *device, const struct shape *shape,
                  const struct array *grid, enum edge edge)
{
    const struct source *source = &formula->source;
    struct map_pass *pass = &formula->pass;
    unsigned items = shape->array_items, run = run_for(source, shape);
    struct program_recipe recipe = recipe_for(formula, items, run, edge);
    formula->kernel = device_kernel(device, &recipe, "map");
    if (formula->tree.total)
        formula->finisher = device_kernel(device, &recipe, "finish_total");

    *pass = pass_for(formula, grid, items, run);
    pass->turns = formula->tree.total || items == 1 ? MAP_SPAN / (items * run) : 1;
    pass->groups = howmany(pass->runs, pass->turns * items);
    formula->group_elements = pass->turns * items * run;
    if (source->constant_bytes > 0) {
        formula->constants = device_allocate(device, source->constant_bytes);
        device_write(device, formula->constants, 0, source->constants, source->constant_bytes);
    }
}

void formula_clear(struct formula *formula)
{
    device_release(formula->constants);
    source_clear(&formula->source);
    tree_clear(&formula->tree);
}
