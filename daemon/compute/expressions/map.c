#include "daemon/compute/expressions/map.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

constexpr int MOST_LAUNCHES_AT_ONCE = 1024;
constexpr int MOST_FAILURE_WORDS = FAILED_POSITIONS + MAX_CHECKS;
constexpr double WORK_FOR_A_BYTE = 100;
constexpr double WORK_FOR_A_STEP = 1e7;
/* A compiler's time grows with their square. */
constexpr double WORK_FOR_A_PAIR_OF_STATEMENTS = 1e6;
constexpr int FEWEST_ELEMENTS_IN_A_GROUP = 64; /* where each row has only one */

static uint32_t step_count(const struct map *map)
{
    return MAX(map->request.steps, 1);
}

static bool reduces(const struct map *map)
{
    return map->formulas[0].tree.total;
}

/* The bytes of its buffer, from which a kernel may read whole words. */
static uint64_t in_words(const struct array *array)
{
    return roundup(array_bytes(array), sizeof(uint32_t));
}

static size_t failure_bytes(const struct map *map)
{
    int checks = MAX(map->formulas[0].source.check_count, map->formulas[1].source.check_count);
    return checks > 0 ? (size_t)(FAILED_POSITIONS + checks) * sizeof(uint32_t) : 0;
}

static bool prepare_steps(struct map *map, struct error *error)
{
    struct tree *tree = &map->formulas[0].tree;
    struct variables later = map->request.variables;
    if (reduces(map)) {
        tree_fail(tree, tree->nodes[tree->total].span,
                  "a reduction cannot be repeated; give it a job of its own, on this one's result "
                  "as NAME=@ID");
        *error = tree->error;
        return false;
    }
    later.inputs[0] = map->result;
    return step_count(map) == 1 ||
           formula_init(&map->formulas[map->formula_count++], map->request.text, &later,
                        map->result.dtype, error);
}

struct map *map_create(const struct map_request *request, struct error *error)
{
    struct map *map = NEW(struct map);
    bool keeps_type = request->steps > 0 && request->dtype == DTYPES;
    map->request = *request;
    map->formula_count = 1;
    bool is_right =
        formula_init(&map->formulas[0], request->text, &request->variables,
                     keeps_type ? request->variables.inputs[0].dtype : request->dtype, error);
    map->result = reduces(map) ? (struct array){.rank = 1, {1}} : request->grid;
    map->result.dtype = map->formulas[0].dtype;
    if (is_right && (request->steps == 0 || prepare_steps(map, error)))
        return map;
    map_destroy(map);
    return nullptr;
}

void map_destroy(struct map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->formula_count; i++)
        formula_clear(&map->formulas[i]);
    for (size_t i = 0; i < MAX_INPUTS; i++)
        device_release(map->inputs[i]);
    device_release(map->results[0]);
    device_release(map->results[1]);
    device_release(map->totals);
    device_release(map->failures);
    free(map);
}

struct map_demand map_demand(const struct map *map)
{
    const struct variables *variables = &map->request.variables;
    uint64_t count = array_count(&map->request.grid), result = in_words(&map->result);
    uint64_t totals =
        reduces(map) ? howmany(count, FEWEST_ELEMENTS_IN_A_GROUP) * MAP_TOTAL_BYTES : 0;
    struct map_demand demand = {map->formula_count * result + totals + failure_bytes(map),
                                MAX(result, totals)};
    for (size_t i = 0; i < variables->count; i++) {
        demand.memory += in_words(&variables->inputs[i]);
        demand.largest_buffer = MAX(demand.largest_buffer, in_words(&variables->inputs[i]));
    }
    for (size_t i = 0; i < map->formula_count; i++) {
        demand.memory += map->formulas[i].source.constant_bytes;
        demand.has_doubles |= map->formulas[i].source.has_doubles;
    }
    demand.work =
        (double)demand.memory * WORK_FOR_A_BYTE +
        pow(map->formulas[0].source.statements, 2) * WORK_FOR_A_PAIR_OF_STATEMENTS +
        step_count(map) * ((double)count * map->formulas[0].source.cost + WORK_FOR_A_STEP);
    return demand;
}

void map_load(struct map *map, struct device *device, const struct shape *shape)
{
    const struct map_request *request = &map->request;
    map->device = device;
    map->shape = *shape;
    for (size_t i = 0; i < map->formula_count; i++) {
        formula_load(&map->formulas[i], device, shape, &request->grid, request->edge);
        map->results[i] = device_allocate(device, in_words(&map->result));
    }
    for (size_t i = 0; i < request->variables.count; i++)
        map->inputs[i] = device_allocate(device, in_words(&request->variables.inputs[i]));
    if (reduces(map))
        map->totals =
            device_allocate(device, (size_t)map->formulas[0].pass.groups * MAP_TOTAL_BYTES);
    if (failure_bytes(map) > 0) {
        uint32_t none[MOST_FAILURE_WORDS];
        memset(none, UINT8_MAX, failure_bytes(map));
        map->failures = device_allocate(device, failure_bytes(map));
        device_write(device, map->failures, 0, none, failure_bytes(map));
    }
}

static const struct formula *formula_of(const struct map *map, uint32_t step)
{
    return &map->formulas[step > 0];
}

cl_mem map_latest(const struct map *map)
{
    return map->steps_done == 0 ? map->inputs[0] : map->results[(map->steps_done - 1) % 2];
}

/* Returns how much work it queued. */
static double launch_next(struct map *map)
{
    const struct formula *formula = formula_of(map, map->steps_done);
    struct map_pass pass = formula->pass;
    double group_work = formula->group_elements * formula->source.cost;
    uint32_t groups = (uint32_t)fmin(ceil(exp2(map->shape.launch_bits) / group_work),
                                     pass.groups - map->groups_done);
    cl_mem first = map_latest(map), result = map->results[map->steps_done % 2],
           *inputs = map->inputs;
    cl_mem target = reduces(map) ? map->totals : result;
    pass.step = map->steps_done;
    pass.first_group = map->groups_done;
    LAUNCH(map->device, formula->kernel, GRID(groups, 1, 1), BUFFER(target), BUFFER(map->failures),
           BUFFER(formula->constants), VALUE(pass), BUFFER(first), BUFFER(inputs[1]),
           BUFFER(inputs[2]), BUFFER(inputs[3]), BUFFER(inputs[4]), BUFFER(inputs[5]),
           BUFFER(inputs[6]), BUFFER(inputs[7]));
    map->groups_done = (map->groups_done + groups) % pass.groups;
    map->steps_done += map->groups_done == 0;
    if (reduces(map) && map->steps_done > 0)
        LAUNCH(map->device, formula->finisher, GRID(1, 1, 1), BUFFER(result), BUFFER(map->failures),
               BUFFER(formula->constants), VALUE(pass), BUFFER(map->totals));
    return groups * group_work;
}

/* It stops at the end of a step where it can, since only there is all its state in one array. */
bool map_advance(struct map *map)
{
    double allowed = ldexp(map->shape.launches_in_step, (int)map->shape.launch_bits), work = 0;
    double enough = map->groups_done > 0 ? 0 : allowed / 2;
    for (int launches = 0; launches < MOST_LAUNCHES_AT_ONCE && map->steps_done < step_count(map);
         launches++) {
        work += launch_next(map);
        if (work >= (map->groups_done == 0 ? enough : allowed))
            break;
    }
    return map->steps_done < step_count(map);
}

double map_progress(const struct map *map)
{
    return (map->steps_done +
            (double)map->groups_done / formula_of(map, map->steps_done)->pass.groups) /
           step_count(map);
}

static void describe_failure(struct map *map, const uint32_t *failures, struct error *failure)
{
    const struct formula *formula = formula_of(map, failures[FAILED_STEP]);
    const uint32_t *positions = failures + FAILED_POSITIONS;
    int first = 0;
    for (int check = 1; check < formula->source.check_count; check++)
        first = positions[check] < positions[first] ? check : first;
    const struct node *node = &formula->tree.nodes[formula->source.checks[first]];
    struct error complaint;
    tree_describe_failure(&formula->tree, node, &complaint);
    char *message = text_copy(complaint.message);
    uint64_t indices[MAX_RANK];
    array_indices(&map->request.grid, positions[first], indices);
    if (node->scope != OF_TOTAL)
        text_append(&message, " at index %s", format_indices(indices, map->request.grid.rank).text);
    if (map->request.steps > 0)
        text_append(&message, " in step %s",
                    format_count((uint64_t)failures[FAILED_STEP] + 1).text);
    error_set(failure, ERROR_FAILED, "%s", message);
    free(message);
}

bool map_has_failed(struct map *map, struct error *failure)
{
    uint32_t failures[MOST_FAILURE_WORDS];
    if (!map->failures)
        return false;
    device_read(map->device, map->failures, 0, failures, failure_bytes(map));
    bool has_failed = map->device->status == CL_SUCCESS && failures[FAILED_STEP] != NO_FAILURE;
    if (has_failed)
        describe_failure(map, failures, failure);
    return has_failed;
}
