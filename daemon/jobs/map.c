/* The `map` job: {"inputs": [ARRAY...], "names": [...], "expression": "p*p", "shape": [...],
 * "dtype": "int64", "edge": "zero", "steps": null, "reduces": false}.
 *
 * Its saved state is the result of the last whole step. */
#include "daemon/compute/expressions/map.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/compute/expressions/scanner.h"
#include "daemon/jobs/kind.h"

constexpr int STATE_FORMAT = 1;

static const char *const edges[] = {"zero", "wrap", "clamp", nullptr};

struct map_job {
    struct map *map;
    struct error failure;
};

static bool read_names(const json_t *names, struct variables *variables, struct error *error)
{
    if (json_array_size(names) != variables->count || (names && !json_is_array(names)))
        return FAIL(error, ERROR_PARAMS, "names must list a name for each input");
    for (size_t i = 0; i < variables->count; i++) {
        const char *name = variables->names[i] = json_string_value(json_array_get(names, i));
        if (!name || !is_name(name))
            return FAIL(error, ERROR_PARAMS,
                        "an input's name is up to %d letters, digits and _, such as p or x2, and "
                        "no keyword",
                        MAX_NAME_LENGTH);
        for (size_t other = 0; other < i; other++)
            if (strcmp(variables->names[other], name) == 0)
                return FAIL(error, ERROR_PARAMS, "two inputs are named %s", name);
    }
    return true;
}

/* Widens the grid for an input as NumPy broadcasts, or tells that it cannot. */
static bool broadcast(struct array *grid, const struct array *input)
{
    struct array both = {.rank = MAX(grid->rank, input->rank)};
    for (int back = 1; back <= both.rank; back++) {
        uint64_t a = back <= grid->rank ? grid->shape[grid->rank - back] : 1;
        uint64_t b = back <= input->rank ? input->shape[input->rank - back] : 1;
        if (a != b && a != 1 && b != 1)
            return false;
        both.shape[both.rank - back] = MAX(a, b);
    }
    *grid = both;
    return true;
}

static bool take_grid(json_t *params, struct map_request *request, struct error *error)
{
    struct variables *variables = &request->variables;
    struct array *grid = &request->grid;
    int64_t lengths[MAX_RANK];
    size_t rank = 0;
    if (!take_integers(params, "shape", lengths, MAX_RANK, &rank, error))
        return false;
    for (; grid->rank < (int)rank; grid->rank++) {
        if (lengths[grid->rank] < 1)
            return FAIL(error, ERROR_PARAMS, "the lengths in shape must be at least 1");
        grid->shape[grid->rank] = (uint64_t)lengths[grid->rank];
    }
    for (size_t i = 0; i < variables->count; i++) {
        struct array before = *grid;
        if (!broadcast(grid, &variables->inputs[i]) ||
            (rank > 0 && memcmp(grid->shape, before.shape, sizeof grid->shape) != 0))
            return FAIL(error, ERROR_PARAMS, "%s has the shape %s, which cannot be broadcast %s %s",
                        variables->names[i], format_shape(&variables->inputs[i]).text,
                        rank > 0 ? "to" : "with", format_shape(&before).text);
    }
    variables->rank = grid->rank;
    if (grid->rank == 0)
        *grid = (struct array){.rank = 1, {1}};
    return array_check_size(grid, "the grid", error);
}

static bool take_options(json_t *params, struct map_request *request, struct error *error)
{
    char *dtype = nullptr;
    size_t edge = EDGE_ZERO;
    bool is_taken = take_choice(params, "edge", edges, &edge, error) &&
                    take_up_to(params, "steps", MAX_STEPS, &request->steps, error) &&
                    take_text(params, "dtype", &dtype, error) &&
                    (!dtype || dtype_named(dtype, &request->dtype, error));
    free(dtype);
    request->edge = (enum edge)edge;
    return is_taken &&
           (request->steps == 0 || request->variables.count > 0 ||
            FAIL(error, ERROR_PARAMS, "steps needs an input for the result to replace"));
}

/* It points into `kept`, and takes the rest out of `params`, which may be the same object. */
static struct map *create(const json_t *kept, json_t *params, const struct array *inputs,
                          struct error *error)
{
    struct map_request request = {field_text(kept, "expression"), .dtype = DTYPES};
    struct variables *variables = &request.variables;
    for (; variables->count < MAX_INPUTS && inputs[variables->count].rank > 0; variables->count++)
        variables->inputs[variables->count] = inputs[variables->count];
    bool is_read = (request.text || FAIL(error, ERROR_PARAMS, "expression must be a string")) &&
                   read_names(field_given(kept, "names"), variables, error) &&
                   take_grid(params, &request, error) && take_options(params, &request, error);
    return is_read ? map_create(&request, error) : nullptr;
}

static json_t *check(const struct job_kind *, json_t *request, const struct array *inputs,
                     struct error *error)
{
    struct map *map = create(request, request, inputs, error);
    if (!map)
        return nullptr;
    const struct map_request *read = &map->request;
    json_t *params = json_pack(
        "{ss sO* so ss ss so sb}", "expression", read->text, "names", field_given(request, "names"),
        "shape", integers_to_json((const int64_t *)read->grid.shape, (size_t)read->grid.rank),
        "dtype", dtype_name(map->result.dtype), "edge", edges[read->edge], "steps",
        read->steps ? json_integer(read->steps) : json_null(), "reduces",
        map->formulas[0].tree.total != 0);
    map_destroy(map);
    json_object_del(request, "expression");
    json_object_del(request, "names");
    return params;
}

static struct map *recreate(const json_t *params)
{
    struct array inputs[MAX_INPUTS] = {};
    struct error none; /* it has been checked */
    for (size_t i = 0; i < job_input_count(params); i++)
        inputs[i] = job_input(params, i);
    json_t *copy = json_copy((json_t *)params);
    struct map *map = create(params, copy, inputs, &none);
    json_decref(copy);
    return map;
}

static struct need need(const struct job_kind *, const json_t *params)
{
    struct map *map = recreate(params);
    struct map_demand demand = map_demand(map);
    uint64_t result_bytes = array_bytes(&map->result);
    bool has_checkpoints = map->request.steps > 1;
    map_destroy(map);
    return (struct need){{demand.memory + (has_checkpoints ? result_bytes : 0),
                          demand.largest_buffer, demand.has_doubles},
                         result_bytes,
                         demand.work,
                         has_checkpoints};
}

/* It takes its rate and its place from the first input that has them. */
static struct array result(const struct job_kind *, const json_t *params)
{
    struct array array;
    struct error none;
    array_from_json(params, &array, &none);
    if (field_flag(params, "reduces"))
        return (struct array){array.dtype, 1, {1}};
    for (size_t i = 0; i < job_input_count(params); i++) {
        struct array input = job_input(params, i);
        input.placement.first_axis =
            MIN(input.placement.first_axis + array.rank - input.rank, MAX_RANK - 1);
        array.rate = array.rate > 0 ? array.rate : input.rate;
        array.placement = array.placement.is_known ? array.placement : input.placement;
    }
    return array;
}

static void *start(const struct job_kind *, struct device *device, const json_t *params)
{
    struct map_job *job = NEW(struct map_job);
    struct shape shape = shape_for(&device->info);
    job->map = recreate(params);
    map_load(job->map, device, &shape);
    return job;
}

static struct device_bytes input(void *context, size_t index)
{
    const struct map *map = ((struct map_job *)context)->map;
    return (struct device_bytes){map->inputs[index],
                                 array_bytes(&map->request.variables.inputs[index])};
}

static struct device_bytes latest(const struct map *map)
{
    return (struct device_bytes){map_latest(map), array_bytes(&map->result)};
}

static void step(void *context, struct step_report *report)
{
    struct map_job *job = context;
    struct map *map = job->map;
    report->progress = map_progress(map);
    bool has_more = map_advance(map);
    report->is_between_states = map->request.steps > 1 && map->groups_done > 0;
    if (map_has_failed(map, &job->failure)) {
        report->outcome = STEP_FAILED;
        report->objection = job->failure.message;
    } else if (!has_more) {
        device_finish(map->device);
        report->outcome = STEP_FINISHED;
        report->result = latest(map);
    }
}

static void destroy(void *context)
{
    struct map_job *job = context;
    map_destroy(job->map);
    free(job);
}

/* Each step has looked for failures, so none is lost with a saved state. */
static struct saved_state save(void *context)
{
    const struct map *map = ((struct map_job *)context)->map;
    return (struct saved_state){
        map->steps_done, json_pack("{si}", "format", STATE_FORMAT), {latest(map)}};
}

static void *reopen(struct device *device, const json_t *params, const json_t *about, int64_t step)
{
    if (field_integer(about, "format") != STATE_FORMAT || step >= field_integer(params, "steps"))
        return nullptr;
    struct map_job *job = start(&map_kind, device, params);
    job->map->steps_done = (uint32_t)step;
    return job;
}

const struct job_kind map_kind = {
    .name = "map",
    .input_count = ANY_INPUTS,
    .compiles = true,
    .check = check,
    .need = need,
    .result = result,
    .start = start,
    .input = input,
    .step = step,
    .destroy = destroy,
    .save = save,
    .reopen = reopen,
};
