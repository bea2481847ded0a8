#include "daemon/compute/arrays/overlap_save.h"

#include <math.h>
#include <sys/param.h>

#include "daemon/compute/arrays/blocks.h"
#include "daemon/compute/arrays/fft.h"

/* The spectra of all the filters share one buffer. */
static struct blocks plan_blocks(const struct geometry *geometry, enum dtype dtype)
{
    return blocks_for(geometry, !is_complex(dtype), MAX_ELEMENTS / filter_count(geometry));
}

double overlap_save_cost(const struct geometry *geometry, enum dtype dtype)
{
    struct blocks blocks = plan_blocks(geometry, dtype);
    if (!blocks.are_possible)
        return INFINITY;
    double points = (double)(filter_count(geometry) * blocks.signals.volume);
    double ways = 2 * (double)blocks.for_each_filter + 1; /* into a spectrum, or out of one */
    return (blocks.passes + 1) * (ways * points * COST_OF_PASS + 3 * COST_OF_LAUNCH);
}

/* The numbers are scaled to about 1, so that no sum on the way overflows or underflows. */
static void cut(struct fft *fft, struct banded_operand from, struct tiling tiling, uint64_t first,
                uint64_t count)
{
    struct engine *engine = fft->engine;
    struct block_pass pass = {{engine_real(engine, ldexp(1, -from.part.exponent))},
                              tiling,
                              from.part.band,
                              is_complex(from.operand.dtype)};
    struct grid grid = tiling_select(&pass.tiling, first, count);
    RUN(engine, PROGRAM_ELEMENTS, "cut_blocks", grid, fft_target(fft, count * tiling.volume),
        READS(engine, from.operand.slot), VALUE(pass));
    fft_advance(fft);
}

/* The options' scale and factor go with the outermost axis, whose matrices are whole blocks. */
static void transform_blocks(struct fft *fft, const struct tiling *tiling, uint64_t count,
                             struct fft_options options)
{
    struct lines lines = {(uint32_t)count, 1, tiling->volume};
    for (int i = 0; i < CONVOLVED_AXES; i++) {
        uint32_t length = tiling->axis[i].length;
        if (length == 1 && i < CONVOLVED_AXES - 1)
            continue;
        lines = (struct lines){lines.outer * lines.length, length, lines.inner / length};
        fft_run(fft, lines, options);
        options = (struct fft_options){options.inverse, 1};
    }
}

void overlap_save(struct engine *engine, const struct geometry *geometry,
                  struct banded_operand signal, struct banded_operand filter, enum slot output)
{
    enum dtype dtype = signal.operand.dtype;
    struct blocks blocks = plan_blocks(geometry, dtype);
    struct fft fft = {engine, SLOT_FILTER, SLOT_SPARE, SLOT_WORK};
    uint32_t volume = blocks.signals.volume;
    engine->too_large |= !blocks.are_possible;
    if (!blocks.are_possible)
        return;

    cut(&fft, filter, blocks.filters, 0, filter_count(geometry));
    transform_blocks(&fft, &blocks.filters, filter_count(geometry),
                     (struct fft_options){.scale = 1.0 / volume});
    fft_swap_filter(&fft);

    int exponent = signal.part.exponent + filter.part.exponent;
    struct block_pass paste = {{engine_real(engine, ldexp(1, exponent / 2)),
                                engine_real(engine, ldexp(1, exponent - exponent / 2))},
                               blocks.outputs,
                               .is_complex = is_complex(dtype)};
    uint64_t total = filter_count(geometry) * blocks.for_each_filter;
    uint64_t at_a_time = MAX(1, POINTS_AT_A_TIME / volume);
    for (uint64_t turn = 0; turn < engine_turns(engine, howmany(total, at_a_time)); turn++) {
        uint64_t first = turn * at_a_time, count = MIN(at_a_time, total - first);
        cut(&fft, signal, blocks.signals, first, count);
        transform_blocks(&fft, &blocks.signals, count, (struct fft_options){.scale = 1});
        transform_blocks(
            &fft, &blocks.signals, count,
            (struct fft_options){true, 1, {(uint32_t)blocks.for_each_filter, (uint32_t)first, 1}});
        struct grid grid = tiling_select(&paste.tiling, first, count);
        RUN(engine, PROGRAM_ELEMENTS, "paste_blocks", grid,
            WRITES(engine, output, output_elements(geometry) * dtype_size(dtype)),
            READS(engine, fft.data), VALUE(paste));
    }
}
