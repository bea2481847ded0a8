#include "daemon/compute/arrays/geometry.h"

#include <math.h>
#include <sys/param.h>

/* Hours on a CPU, and a script of some hundred thousand launches. */
constexpr double MOST_COST = 0x1p49;

uint64_t filter_count(const struct geometry *geometry)
{
    return (uint64_t)geometry->pairs * geometry->filters;
}

uint64_t signal_elements(const struct geometry *geometry)
{
    const struct convolved_axis *axis = geometry->axis;
    return (uint64_t)geometry->pairs * geometry->signals * axis[0].signal * axis[1].signal *
           axis[2].signal;
}

uint64_t filter_elements(const struct geometry *geometry)
{
    const struct convolved_axis *axis = geometry->axis;
    return filter_count(geometry) * axis[0].filter * axis[1].filter * axis[2].filter;
}

uint64_t output_elements(const struct geometry *geometry)
{
    const struct convolved_axis *axis = geometry->axis;
    return filter_count(geometry) * geometry->signals * axis[0].output * axis[1].output *
           axis[2].output;
}

uint64_t most_terms(const struct geometry *geometry)
{
    uint64_t terms = 1;
    for (int i = 0; i < CONVOLVED_AXES; i++)
        terms *= MIN(geometry->axis[i].signal, geometry->axis[i].filter);
    return terms;
}

uint64_t units_in_launch(struct engine *engine, uint64_t units, double cost)
{
    engine->products += (double)units * cost;
    engine->too_large |= (double)units * cost > MOST_COST;
    uint64_t fewest = engine->rehearsing ? 1 : engine->device->info.compute_units;
    return MAX(fewest, (uint64_t)ceil(ldexp(1, (int)engine->shape.launch_bits) / cost));
}
