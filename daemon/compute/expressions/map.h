/* Computes an expression over a grid: once, or step after step on its own result. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_MAP_H
#define GPUD_COMPUTE_EXPRESSIONS_MAP_H

#include "daemon/compute/expressions/formula.h"

constexpr unsigned MAX_STEPS = 4'000'000'000;

struct map_request {
    const char *text;
    struct variables variables;
    struct array grid; /* only its shape counts */
    enum dtype dtype;  /* the result's, or DTYPES */
    enum edge edge;
    uint32_t steps; /* 0 is once, with no input replaced */
};

struct map {
    struct map_request request;
    struct array result;
    struct formula formulas[2]; /* for the first step, and for those that read a result */
    size_t formula_count;

    struct device *device;
    struct shape shape;
    cl_mem inputs[MAX_INPUTS], results[2], totals, failures;
    uint32_t steps_done, groups_done; /* queued, that is */
};

struct map_demand {
    uint64_t memory, largest_buffer;
    double work;
    bool has_doubles;
};

/* Needs no device. nullptr if the expression has a mistake. What the request points to must
 * last. */
struct map *map_create(const struct map_request *request, struct error *error);
void map_destroy(struct map *map);
struct map_demand map_demand(const struct map *map);

/* Then fill `inputs`. To go on from a step, set `steps_done` and fill map_latest. */
void map_load(struct map *map, struct device *device, const struct shape *shape);

/* Queues some more of the work, and tells whether any is left. */
bool map_advance(struct map *map);
double map_progress(const struct map *map);

/* The result of the last whole step. */
cl_mem map_latest(const struct map *map);

/* Waits for the device, if the expression has any checks. */
bool map_has_failed(struct map *map, struct error *failure);

#endif
