#include "daemon/compute/arrays/direct.h"

#include <sys/param.h>

#include "daemon/compute/arrays/divisor.h"

constexpr int COST_OF_FILTER_ROW = 16; /* bringing its samples into the tile */
constexpr unsigned SHORTEST_STRETCH = 120;

static double cost_of_output(const struct geometry *geometry)
{
    const struct convolved_axis *axis = geometry->axis;
    return (double)axis[0].filter * axis[1].filter *
           (roundup(axis[2].filter, (unsigned)DIRECT_UNROLL) + COST_OF_FILTER_ROW);
}

double direct_cost(const struct geometry *geometry, enum dtype dtype)
{
    uint32_t width = geometry->axis[2].output;
    uint64_t outputs = output_elements(geometry) / width * roundup(width, SHORTEST_STRETCH);
    double real = (double)MAX(outputs, FEWEST_BUSY_OUTPUTS) * cost_of_output(geometry);
    return (is_complex(dtype) ? 4 : 1) * (real + COST_OF_LAUNCH);
}

/* A group is as few items wide as covers a row, and the rest of it takes more rows. */
static struct direct_pass pass_for(const struct engine *engine, const struct geometry *geometry)
{
    const struct convolved_axis *axis = geometry->axis;
    uint32_t items = engine_items(engine, PROGRAM_DIRECT), run = DIRECT_RUN * engine->shape.lanes;
    uint32_t rows = geometry->signals * axis[0].output * axis[1].output, bits = 0;
    while (items >> bits > DIRECT_MOST_ROWS || (items >> bits > 1 && run << bits < axis[2].output))
        bits++;
    return (struct direct_pass){*geometry,
                                .item_bits = bits,
                                .stretches = divisor_of(howmany(axis[2].output, run << bits)),
                                .row_groups = divisor_of(howmany(rows, items >> bits)),
                                .height = divisor_of(axis[1].output),
                                .depth = divisor_of(axis[0].output),
                                .filters = divisor_of(geometry->filters)};
}

void convolve_floats_directly(struct engine *engine, const struct geometry *geometry,
                              struct operand signal, struct operand filter, enum slot output)
{
    struct direct_pass pass = pass_for(engine, geometry);
    uint32_t in_group = engine_items(engine, PROGRAM_DIRECT) * DIRECT_RUN * engine->shape.lanes;
    uint64_t groups = filter_count(geometry) * pass.row_groups.value * pass.stretches.value;
    uint64_t in_launch = units_in_launch(engine, groups, in_group * cost_of_output(geometry));
    pass.parts = is_complex(signal.dtype) ? 2 : 1;
    for (uint64_t turn = 0; turn < engine_turns(engine, howmany(groups, in_launch)); turn++) {
        pass.first_group = (uint32_t)(turn * in_launch);
        for (pass.filter_part = 0; pass.filter_part < pass.parts; pass.filter_part++)
            for (pass.signal_part = 0; pass.signal_part < pass.parts; pass.signal_part++)
                RUN(engine, PROGRAM_DIRECT, "convolve_directly",
                    GROUPS(MIN(in_launch, groups - pass.first_group)),
                    WRITES(engine, output, output_elements(geometry) * dtype_size(signal.dtype)),
                    READS(engine, signal.slot), READS(engine, filter.slot), VALUE(pass));
    }
}
