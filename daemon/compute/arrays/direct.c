#include "daemon/compute/arrays/direct.h"

#include <sys/param.h>

#include "daemon/compute/arrays/survey.h"

#define COST_OF_FILTER_ROW 16 /* bringing its samples into the tile */
#define SHORTEST_STRETCH 72U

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

void convolve_floats_directly(struct engine *engine, const struct geometry *geometry,
                              struct operand signal, struct operand filter, enum slot output)
{
    struct direct_pass pass = {*geometry, finite_band(engine),
                               .parts = is_complex(signal.dtype) ? 2 : 1};
    uint32_t items = engine_items(engine, PROGRAM_DIRECT), width = geometry->axis[2].output;
    uint32_t in_group = items * DIRECT_RUN * engine->shape.lanes;
    while (2U << pass.row_bits <= MIN(items, DIRECT_MOST_ROWS) &&
           in_group >> (pass.row_bits + 1) >= width)
        pass.row_bits++;

    uint64_t rows = output_elements(geometry) / filter_count(geometry) / width;
    uint64_t groups = filter_count(geometry) * howmany(rows, 1U << pass.row_bits) *
                      howmany(width, in_group >> pass.row_bits);
    uint64_t in_launch = units_in_launch(engine, groups, in_group * cost_of_output(geometry));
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
