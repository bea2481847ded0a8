#include "daemon/compute/ntt.h"

#include <assert.h>
#include <sys/param.h>

#include "daemon/device/program.h"

static unsigned bit_length(uint32_t value)
{
    return value ? 32 - (unsigned)__builtin_clz(value) : 0;
}

struct ntt_plan ntt_plan_for(const struct shape *shape, uint32_t points)
{
    /* There must be a row for each lane, and one for each block that the top levels make. */
    unsigned bits = shape->row_bits + MAX(NTT_TOP_LEVELS, bit_length(shape->lanes) - 1);
    while ((uint64_t)NTT_MAX_CELL << bits < points)
        bits++;
    unsigned cell = MAX(NTT_MIN_CELL, ((points - 1) >> bits) + 1);
    assert(bits <= shape->max_depth + NTT_MAX_LEAF_BITS);
    return (struct ntt_plan){cell << bits, cell, bits, MIN(bits, shape->max_depth)};
}

static uint32_t row_count(const struct shape *shape, struct ntt_plan plan)
{
    return 1U << (plan.bits - shape->row_bits);
}

size_t ntt_planes_bytes(struct ntt_plan plan, unsigned primes)
{
    return (size_t)plan.length * primes * sizeof(uint32_t);
}

uint64_t ntt_tables_bytes(const struct shape *shape, uint32_t max_points, unsigned primes)
{
    return root_tables_bytes(row_count(shape, ntt_plan_for(shape, max_points)), shape->row_bits,
                             primes);
}

void ntt_init(struct ntt *ntt, struct device *device, const struct shape *shape,
              uint32_t max_points, unsigned primes)
{
    const struct program_recipe columns = {
        .files = {"butterfly.cl", "limbs.cl", "columns.cl"},
        .lanes = shape->column_lanes,
        .items = shape->column_items,
        .macros = {{"TILE_BITS", shape->column_tile_bits}},
    };
    *ntt = (struct ntt){
        .device = device,
        .shape = *shape,
        .primes = primes,
        .tables = root_tables_create(device, row_count(shape, ntt_plan_for(shape, max_points)),
                                     shape->row_bits, primes),
        .split = device_kernel(device, &columns, "split"),
        .columns_forward = device_kernel(device, &columns, "columns_forward"),
        .columns_inverse = device_kernel(device, &columns, "columns_inverse"),
    };
    for (unsigned cell = NTT_MIN_CELL; cell <= NTT_MAX_CELL; cell++) {
        struct program_recipe rows = {
            .files = {"butterfly.cl", "rows.cl"},
            .lanes = shape->lanes,
            .items = shape->row_items,
            .macros = {{"ROW_BITS", shape->row_bits}, {"CELL", cell}},
        };
        ntt->rows[cell] = device_kernel(device, &rows, "transform_rows");
        rows.items = shape->few_row_items;
        ntt->few_rows[cell] = device_kernel(device, &rows, "transform_rows");
    }
}

void ntt_destroy(struct ntt *ntt)
{
    root_tables_destroy(&ntt->tables);
}

/* Levels [first, end) of the transform in one pass. A tile is at least eight rows high, so fewer
 * than three levels are done as the last of three. */
static struct column_pass column_pass_for(const struct ntt *ntt, struct ntt_plan plan,
                                          unsigned first, unsigned end)
{
    struct column_pass pass = {
        .length = plan.length,
        .table_rows = ntt->tables.rows,
        .stride = (plan.length >> end) / ntt->shape.column_lanes,
        .height_bits = MAX(end - first, 3),
    };
    pass.skipped_levels = pass.height_bits - (end - first);
    pass.width_bits =
        MIN(ntt->shape.column_tile_bits - pass.height_bits, (unsigned)__builtin_ctz(pass.stride));
    return pass;
}

/* The levels from `first` to the rows, shared evenly among as few passes as will do. */
static void run_columns(struct ntt *ntt, struct ntt_plan plan, cl_mem data, unsigned first,
                        bool inverse)
{
    unsigned levels = plan.bits - ntt->shape.row_bits - first;
    unsigned passes = howmany(levels, ntt->shape.column_max_levels);
    for (unsigned turn = 0; turn < passes; turn++) {
        unsigned index = inverse ? passes - 1 - turn : turn,
                 end = first + levels * (index + 1) / passes;
        struct column_pass pass = column_pass_for(ntt, plan, first + levels * index / passes, end);
        LAUNCH(ntt->device, inverse ? ntt->columns_inverse : ntt->columns_forward,
               GRID(pass.stride >> pass.width_bits, 1U << (end - pass.height_bits), ntt->primes),
               BUFFER(data), BUFFER(ntt->tables.roots), VALUE(pass));
    }
}

void ntt_begin_with_limbs(struct ntt *ntt, struct ntt_plan plan, cl_mem data, cl_mem limbs,
                          struct span span)
{
    unsigned levels = plan.bits - ntt->shape.row_bits;
    unsigned passes = howmany(levels, ntt->shape.column_max_levels);
    unsigned end = MAX(levels / passes, 3);
    struct column_pass pass = column_pass_for(ntt, plan, 0, end);
    pass.limbs = span;
    LAUNCH(ntt->device, ntt->split,
           GRID((size_t)(pass.stride >> pass.width_bits) * LIMB_PRIMES, 1, 1), BUFFER(data),
           BUFFER(limbs), BUFFER(ntt->tables.roots), VALUE(pass));
    run_columns(ntt, plan, data, end, false);
}

void ntt_begin_with_residues(struct ntt *ntt, struct ntt_plan plan, cl_mem data)
{
    run_columns(ntt, plan, data, NTT_TOP_LEVELS, false);
}

static void run_rows(struct ntt *ntt, struct ntt_plan plan, enum row_mode mode, cl_mem data,
                     cl_mem factor, cl_mem kept)
{
    struct row_pass pass = {
        .length = plan.length,
        .table_rows = ntt->tables.rows,
        .leaf_bits = plan.bits - plan.depth,
        .mode = mode,
        .keep = kept != nullptr,
    };
    assert(row_count(&ntt->shape, plan) <= ntt->tables.rows);
    kept = kept ? kept : data; /* the kernel offsets every pointer, used or not */
    uint32_t groups = row_count(&ntt->shape, plan) / ntt->shape.lanes;
    bool are_few = groups * ntt->primes <= ntt->shape.few_rows;
    LAUNCH(ntt->device, (are_few ? ntt->few_rows : ntt->rows)[plan.cell],
           GRID(groups, ntt->primes, 1), BUFFER(data), BUFFER(kept), BUFFER(factor),
           BUFFER(ntt->tables.roots), BUFFER(ntt->tables.row_roots), VALUE(pass));
}

void ntt_transform(struct ntt *ntt, struct ntt_plan plan, cl_mem data)
{
    run_rows(ntt, plan, ROWS_TRANSFORM, data, data, data);
}

void ntt_multiply(struct ntt *ntt, struct ntt_plan plan, cl_mem data, cl_mem spectrum, cl_mem kept)
{
    run_rows(ntt, plan, ROWS_MULTIPLY, data, spectrum, kept);
    run_columns(ntt, plan, data, NTT_TOP_LEVELS, true);
}

void ntt_square(struct ntt *ntt, struct ntt_plan plan, cl_mem data, cl_mem spectrum)
{
    run_rows(ntt, plan, ROWS_SQUARE, data, spectrum, nullptr);
    run_columns(ntt, plan, data, NTT_TOP_LEVELS, true);
}
