#include "daemon/compute/arrays/exact.h"

#include <sys/param.h>

#include "daemon/compute/arrays/blocks.h"
#include "daemon/compute/modular.h"

constexpr double COST_OF_TERM = 20.0;
constexpr int PASSES_OVER_A_POINT = 16;
constexpr int LAUNCHES_FOR_A_FILTER = 11;
/* The results are the same, so a method is only a wish. */
constexpr int MOST_FILTERS_ON_REQUEST = 1024;

static double bound_of(const struct exact_convolution *task)
{
    return task->largest_product * (double)most_terms(task->geometry) * (1 + 0x1p-40);
}

static struct argument output_of(struct engine *engine, const struct exact_convolution *task)
{
    return WRITES(engine, task->output, output_elements(task->geometry) * sizeof(int64_t));
}

static void convolve_directly(struct engine *engine, const struct exact_convolution *task)
{
    uint64_t outputs = output_elements(task->geometry), groups = howmany(outputs, SMALL_SPAN);
    uint64_t in_launch = units_in_launch(
        engine, groups, SMALL_SPAN * COST_OF_TERM * (double)most_terms(task->geometry));
    struct integer_pass pass = {*task->geometry, .signal_dtype = task->signal.dtype,
                                task->filter.dtype, bound_of(task) >= 0x1p63};
    for (uint64_t turn = 0; turn < engine_turns(engine, howmany(groups, in_launch)); turn++) {
        pass.first_output = pass.end_output;
        pass.end_output = (uint32_t)MIN(outputs, pass.first_output + in_launch * SMALL_SPAN);
        RUN(engine, PROGRAM_EXACT, "convolve_integers",
            GROUPS(howmany(pass.end_output - pass.first_output, SMALL_SPAN)),
            output_of(engine, task), READS(engine, SLOT_OVERFLOW), READS(engine, task->signal.slot),
            READS(engine, task->filter.slot), VALUE(pass));
    }
}

struct residues {
    struct engine *engine;
    struct blocks blocks;
    uint64_t at_a_time; /* blocks */
    struct ntt_plan plan;
    struct residue_pass pass;
};

/* The residues must tell apart all the numbers from -bound to bound. */
static void choose_primes(struct residue_pass *pass, double bound, unsigned depth)
{
    double product = 1;
    do {
        uint32_t p = ntt_primes[pass->primes], earlier = 1;
        for (uint32_t i = 0; i < pass->primes; i++)
            earlier = mod_product(earlier, ntt_primes[i], p);
        pass->inverse[pass->primes] = mod_inverse(earlier, p);
        pass->scale[pass->primes++] = mod_power(2, 32 - depth, p);
        product *= p;
    } while (product <= 2 * bound);
}

static void run_top_levels(struct residues *residues, const char *kernel, enum slot planes)
{
    struct engine *engine = residues->engine;
    RUN(engine, PROGRAM_EXACT, kernel,
        GRID(howmany(residues->plan.length / 8, SPAN), residues->pass.primes, 1),
        READS(engine, planes), BUFFER(engine->ntt.tables.roots), VALUE(residues->pass));
}

static cl_mem cut(struct residues *residues, enum slot planes, struct operand operand,
                  struct tiling tiling, uint64_t first, uint64_t count)
{
    struct engine *engine = residues->engine;
    struct residue_pass *pass = &residues->pass;
    pass->tiling = tiling;
    pass->dtype = operand.dtype;
    struct grid grid = tiling_select(&pass->tiling, first, howmany(pass->length, tiling.volume));
    pass->tiling.block_count = (uint32_t)count;
    cl_mem memory = *engine_buffer(engine, planes, ntt_planes_bytes(residues->plan, pass->primes));
    RUN(engine, PROGRAM_EXACT, "cut_residues", grid, BUFFER(memory), READS(engine, operand.slot),
        VALUE(*pass));
    run_top_levels(residues, "top_levels_forward", planes);
    if (!engine->rehearsing)
        ntt_begin_with_residues(&engine->ntt, residues->plan, memory);
    return memory;
}

static void apply_filter(struct residues *residues, const struct exact_convolution *task,
                         uint64_t filter)
{
    struct engine *engine = residues->engine;
    const struct blocks *blocks = &residues->blocks;
    cl_mem spectrum = cut(residues, SLOT_FILTER, task->filter, blocks->filters, filter, 1);
    if (!engine->rehearsing)
        ntt_transform(&engine->ntt, residues->plan, spectrum);

    uint64_t turns = engine_turns(engine, howmany(blocks->for_each_filter, residues->at_a_time));
    for (uint64_t turn = 0; turn < turns; turn++) {
        uint64_t done = turn * residues->at_a_time, first = filter * blocks->for_each_filter + done;
        uint64_t count = MIN(residues->at_a_time, blocks->for_each_filter - done);
        cl_mem data = cut(residues, SLOT_WORK, task->signal, blocks->signals, first, count);
        if (!engine->rehearsing)
            ntt_multiply(&engine->ntt, residues->plan, data, spectrum, nullptr);
        run_top_levels(residues, "top_levels_inverse", SLOT_WORK);
        residues->pass.tiling = blocks->outputs;
        struct grid grid = tiling_select(&residues->pass.tiling, first, count);
        RUN(engine, PROGRAM_EXACT, "paste_residues", grid, output_of(engine, task),
            READS(engine, SLOT_OVERFLOW), BUFFER(data), VALUE(residues->pass));
    }
}

static void convolve_by_residues(struct engine *engine, const struct exact_convolution *task,
                                 const struct blocks *blocks)
{
    uint32_t volume = blocks->signals.volume;
    struct residues residues = {engine, *blocks,
                                MAX(1, MIN(POINTS_AT_A_TIME / volume, blocks->for_each_filter))};
    struct residue_pass *pass = &residues.pass;
    residues.plan = ntt_plan_for(&engine->shape, (uint32_t)residues.at_a_time * volume);
    pass->length = residues.plan.length;
    choose_primes(pass, bound_of(task), residues.plan.depth);

    engine->table_bytes = ntt_tables_bytes(&engine->shape, pass->length, pass->primes);
    if (!engine->rehearsing && !engine->ntt.device)
        ntt_init(&engine->ntt, engine->device, &engine->shape, pass->length, pass->primes);
    pass->table_rows = engine->ntt.tables.rows;
    for (uint64_t filter = 0; filter < engine_turns(engine, filter_count(task->geometry)); filter++)
        apply_filter(&residues, task, filter);
}

/* This must not depend on the numbers, or a rehearsal could not foresee it. */
static bool prefers_residues(const struct exact_convolution *task, const struct blocks *blocks)
{
    const struct geometry *geometry = task->geometry;
    if (!blocks->are_possible || task->method == METHOD_DIRECT)
        return false;
    if (task->method == METHOD_FFT && filter_count(geometry) <= MOST_FILTERS_ON_REQUEST)
        return true;
    double points = (double)(blocks->for_each_filter * blocks->signals.volume);
    double by_residues =
        (double)filter_count(geometry) *
        (points * PASSES_OVER_A_POINT * COST_OF_PASS + LAUNCHES_FOR_A_FILTER * COST_OF_LAUNCH);
    double directly = (double)MAX(output_elements(geometry), FEWEST_BUSY_OUTPUTS) *
                      (double)most_terms(geometry) * COST_OF_TERM;
    return by_residues < directly;
}

void convolve_exactly(struct engine *engine, const struct exact_convolution *task)
{
    const uint32_t none = NO_OVERFLOW;
    cl_mem overflow = *engine_buffer(engine, SLOT_OVERFLOW, sizeof none);
    if (!engine->rehearsing)
        device_write(engine->device, overflow, 0, &none, sizeof none);

    struct blocks blocks = blocks_for(task->geometry, false, NTT_MAX_LENGTH);
    if (prefers_residues(task, &blocks))
        convolve_by_residues(engine, task, &blocks);
    else
        convolve_directly(engine, task);
}

uint32_t first_overflow(struct engine *engine)
{
    uint32_t index = NO_OVERFLOW;
    cl_mem overflow = engine->slots[SLOT_OVERFLOW].memory;
    if (overflow)
        device_read(engine->device, overflow, 0, &index, sizeof index);
    return index;
}
