#include "daemon/compute/arrays/fft.h"

#include <sys/param.h>

#include "daemon/compute/arrays/fft_plan.h"

constexpr int SECTOR_BYTES = 32; /* the least that a GPU reads or writes at a time */
constexpr int BANKS = 16;        /* of local memory, counted in complex numbers */
constexpr int MOST_LINES = 256;

struct argument fft_target(struct fft *fft, uint64_t count)
{
    return WRITES(fft->engine, fft->spare, count * 2 * engine_real_size(fft->engine));
}

void fft_advance(struct fft *fft)
{
    *fft = (struct fft){fft->engine, fft->spare, fft->data, fft->filter};
}

void fft_swap_filter(struct fft *fft)
{
    *fft = (struct fft){fft->engine, fft->filter, fft->spare, fft->data};
}

/* In vectors, as are the widths. */
static uint32_t tile_size(const struct engine *engine)
{
    return engine->shape.fft_tile_bytes / engine->shape.fft_lanes /
           (uint32_t)(2 * engine_real_size(engine));
}

static uint32_t narrowest_columns(const struct engine *engine)
{
    return MAX(1, SECTOR_BYTES * tile_size(engine) / engine->shape.fft_tile_bytes);
}

/* So that adjacent items fall in different banks, whether they go along a line or across lines. */
static uint32_t line_pitch(const struct fft_pass *pass, uint32_t width)
{
    uint32_t least = pass->stage[0].radix.value * pass->part_pitch;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a width is halved only while it is over 1 */
    return least + (MAX(BANKS / width, 1) - least) % BANKS;
}

/* As wide as the tile allows, unless that leaves the device's units idle. */
static uint32_t choose_width(const struct engine *engine, const struct fft_pass *pass)
{
    uint32_t units = engine->rehearsing ? 1 : engine->device->info.compute_units;
    uint32_t lanes = engine->shape.fft_lanes, width = MOST_LINES / lanes;
    uint32_t least = pass->columns.value > 1 ? narrowest_columns(engine) : 1;
    while (width > 1 && pass->stages > 1 &&
           width * line_pitch(pass, width) > FFT_PADDED(tile_size(engine)))
        width /= 2;
    while (width > least && pass->lines / lanes / width < units)
        width /= 2;
    return width;
}

/* A short row gets small radices, so that several items share it and read whole sectors. */
static void lay_out_tile(const struct engine *engine, struct fft_pass *pass)
{
    bool reads_rows = pass->columns.value == 1, writes_rows = pass->stride.value == 1;
    bool shares_rows = reads_rows && engine_items(engine, PROGRAM_FFT) > 1;
    choose_stages(pass, shares_rows ? MAX(pass->length / 4, 4) : FFT_LARGEST_RADIX);
    pass->part_pitch = pass->stage[0].gap.value | 1;
    pass->width = choose_width(engine, pass);
    pass->line_pitch = line_pitch(pass, pass->width);
    for (uint32_t i = 0; i < pass->stages; i++) {
        struct fft_stage *stage = &pass->stage[i];
        stage->along_line = (i == 0 && reads_rows) || (i + 1 == pass->stages && writes_rows);
        stage->adjacent =
            divisor_of(stage->along_line ? pass->length / stage->radix.value : pass->width);
    }
}

static void run_passes(struct fft *fft, struct lines lines, struct fft_options options)
{
    struct engine *engine = fft->engine;
    uint32_t count = lines.outer * lines.length * lines.inner;
    bool is_one_row = lines.inner == 1 && lines.length <= tile_size(engine);
    struct fft_plan plan = fft_plan_for(
        lines.length, is_one_row ? lines.length : tile_size(engine) / narrowest_columns(engine));

    for (unsigned i = 0; i < plan.passes; i++) {
        struct fft_pass pass = {
            .turn = reciprocal_of(lines.length),
            .scale = engine_real(engine, i == 0 ? options.scale : 1),
            .length = plan.lengths[i],
            .rest = lines.length / plan.lengths[i],
            .stride = divisor_of(lines.inner),
            .columns = divisor_of(lines.length / plan.lengths[i] * lines.inner),
            .lines = count / plan.lengths[i],
            .inverse = options.inverse,
            .factor_shared = divisor_of(i == 0 ? options.factor.shared : 0),
            .factor_skipped = options.factor.skipped,
            .factor_repeat = divisor_of(options.factor.repeat),
        };
        lay_out_tile(engine, &pass);
        RUN(engine, PROGRAM_FFT, "fft_pass",
            GROUPS(howmany(pass.lines, engine->shape.fft_lanes * pass.width)),
            fft_target(fft, count), READS(engine, fft->data),
            READS(engine, pass.factor_shared.value ? fft->filter : fft->data), VALUE(pass));
        fft_advance(fft);
        lines = (struct lines){lines.outer, pass.rest, lines.inner * pass.length};
    }
}

static void multiply_by_chirp(struct fft *fft, struct chirp_pass pass, struct lines from,
                              struct lines to)
{
    pass.from_length = from.length;
    pass.to_length = to.length;
    pass.inner = to.inner;
    pass.count = to.outer * to.length * to.inner;
    RUN(fft->engine, PROGRAM_ELEMENTS, "multiply_by_chirp", SPANS(pass.count),
        fft_target(fft, pass.count), READS(fft->engine, fft->data), VALUE(pass));
    fft_advance(fft);
}

/* Bluestein's convolution (kernels/chirp.cl). */
static void run_by_chirps(struct fft *fft, struct lines lines, struct fft_options options)
{
    uint64_t length = quick_length(2 * (uint64_t)lines.length - 1);
    if (!engine_can_index(fft->engine, length * lines.outer * lines.inner))
        return;
    struct lines padded = {lines.outer, (uint32_t)length, lines.inner};
    struct chirp_pass pass = {reciprocal_of(2 * (uint64_t)lines.length), lines.length,
                              .count = padded.length, .inverse = options.inverse};

    fft_swap_filter(fft);
    RUN(fft->engine, PROGRAM_ELEMENTS, "make_chirp_filter", SPANS(length), fft_target(fft, length),
        VALUE(pass));
    fft_advance(fft);
    run_passes(fft, (struct lines){1, padded.length, 1},
               (struct fft_options){.scale = options.scale / (double)length});
    fft_swap_filter(fft);

    multiply_by_chirp(fft, pass, lines, padded);
    run_passes(fft, padded, (struct fft_options){.scale = 1});
    run_passes(fft, padded, (struct fft_options){true, 1, {lines.outer, 0, lines.inner}});
    multiply_by_chirp(fft, pass, padded, lines);
}

void fft_run(struct fft *fft, struct lines lines, struct fft_options options)
{
    if (!is_smooth(lines.length))
        run_by_chirps(fft, lines, options);
    else if (lines.length > 1 || options.scale != 1 || options.factor.shared)
        run_passes(fft, lines, options);
}
