#include "daemon/compute/arrays/floating.h"

#include "daemon/compute/arrays/direct.h"
#include "daemon/compute/arrays/exact.h"
#include "daemon/compute/arrays/overlap_save.h"

/* By how many bits an outlier stands out. A filter's largest tap touches nearly every output, and
 * is often far above the others. */
constexpr int SIGNAL_OUTLIER_BITS = 7;
constexpr int FILTER_OUTLIER_BITS = 12;

struct task {
    struct engine *engine;
    const struct geometry *geometry;
    struct operand signal, filter;
    uint32_t outputs, parts;
};

static struct operand mark(const struct task *task, enum slot marks, struct operand operand,
                           uint64_t elements, struct band band, uint32_t with_signs)
{
    uint32_t count = (uint32_t)elements;
    RUN(task->engine, PROGRAM_ELEMENTS, "mark", SPANS(count), WRITES(task->engine, marks, count),
        READS(task->engine, operand.slot), VALUE(band), VALUE(count), VALUE(task->parts),
        VALUE(with_signs));
    return (struct operand){marks, DTYPE_INT8};
}

/* For each output, how many of its products come from the two bands; or the sum of their signs. */
static void count_products(const struct task *task, struct band of_signal, struct band of_filter,
                           bool with_signs, enum slot counts)
{
    const struct geometry *geometry = task->geometry;
    struct exact_convolution counting = {geometry, .largest_product = 1, .output = counts};
    counting.signal = mark(task, SLOT_SIGNAL_MARKS, task->signal, signal_elements(geometry),
                           of_signal, with_signs);
    counting.filter = mark(task, SLOT_FILTER_MARKS, task->filter, filter_elements(geometry),
                           of_filter, with_signs);
    convolve_exactly(task->engine, &counting);
}

static void convolve_bands(const struct task *task, struct scaled_band of_signal,
                           struct scaled_band of_filter, enum slot output)
{
    overlap_save(task->engine, task->geometry, (struct banded_operand){task->signal, of_signal},
                 (struct banded_operand){task->filter, of_filter}, output);
}

static void add_outliers(const struct task *task, struct scaled_band of_signal,
                         struct scaled_band of_filter)
{
    struct engine *engine = task->engine;
    convolve_bands(task, of_signal, of_filter, SLOT_PART);
    /* A product with zero touches nothing. */
    of_signal.band.low += of_signal.band.low == 0;
    of_filter.band.low += of_filter.band.low == 0;
    count_products(task, of_signal.band, of_filter.band, false, SLOT_COUNTS);
    RUN(engine, PROGRAM_ELEMENTS, "add_where_touched", SPANS(task->outputs),
        READS(engine, SLOT_OUTPUT), READS(engine, SLOT_COUNTS), READS(engine, SLOT_PART),
        VALUE(task->outputs), VALUE(task->parts));
}

/* A complex infinity has no one sign, so it gives NaN. */
static void add_non_finite(const struct task *task, const struct survey *survey,
                           struct band of_signal, struct band of_filter)
{
    struct engine *engine = task->engine;
    uint32_t with_signs = survey->has_infinity && task->parts == 1;
    if (!survey->has_nan && !survey->has_infinity)
        return;
    count_products(task, of_signal, of_filter, false, SLOT_COUNTS);
    if (with_signs)
        count_products(task, of_signal, of_filter, true, SLOT_PART);
    RUN(engine, PROGRAM_ELEMENTS, "spoil_where_touched", SPANS(task->outputs),
        READS(engine, SLOT_OUTPUT), READS(engine, SLOT_COUNTS),
        READS(engine, with_signs ? SLOT_PART : SLOT_COUNTS), VALUE(task->outputs),
        VALUE(task->parts), VALUE(with_signs));
}

void convolve_floats(struct engine *engine, const struct geometry *geometry, enum method method,
                     struct floating_operand signal, struct floating_operand filter)
{
    enum dtype dtype = signal.staged.dtype;
    const struct task task = {engine,
                              geometry,
                              signal.staged,
                              filter.staged,
                              (uint32_t)output_elements(geometry),
                              is_complex(dtype) ? 2 : 1};
    bool directly = method == METHOD_AUTO
                        ? direct_cost(geometry, dtype) < overlap_save_cost(geometry, dtype)
                        : method == METHOD_DIRECT;
    struct survey signals = survey_floats(engine, signal.input_slot, signal.input,
                                          directly ? NO_OUTLIERS : SIGNAL_OUTLIER_BITS);
    struct survey filters = survey_floats(engine, filter.input_slot, filter.input,
                                          directly ? NO_OUTLIERS : FILTER_OUTLIER_BITS);

    if (directly)
        convolve_floats_directly(engine, geometry, task.signal, task.filter, SLOT_OUTPUT);
    else
        convolve_bands(&task, signals.bands[0], filters.bands[0], SLOT_OUTPUT);
    int pairs = signals.band_count * filters.band_count;
    for (int pair = 1; pair <= (int)engine_turns(engine, (uint64_t)pairs - 1); pair++)
        add_outliers(&task, signals.bands[pair % signals.band_count],
                     filters.bands[pair / signals.band_count]);
    add_non_finite(&task, &signals, non_finite_band(engine), EVERY_NUMBER);
    add_non_finite(&task, &filters, EVERY_NUMBER, non_finite_band(engine));
}
