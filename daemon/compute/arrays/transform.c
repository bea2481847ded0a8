#include "daemon/compute/arrays/transform.h"

#include <math.h>

#include "daemon/compute/arrays/divisor.h"
#include "daemon/compute/arrays/fft.h"
#include "daemon/compute/arrays/view.h"

/* The data on its way. A real transform's half axis is moved to the end, so that its pairs of
 * samples can be read as complex numbers. */
struct stage {
    const struct transform *transform;
    struct fft fft;
    struct array array;
    int order[MAX_RANK], place[MAX_RANK]; /* the input's axis at each place, and the other way */
    int complex_axes;                     /* how many of the transform's axes, from the first */
    uint32_t real_length;
};

static bool is_half_axis(const struct transform *transform, int index)
{
    return transform->real && index == transform->axis_count - 1;
}

/* On the side of time, or of frequency. */
static struct array shaped_for(const struct transform *transform, bool spectrum)
{
    struct array array = transform->input;
    array.fortran_order = false;
    array.dtype = floating_dtype(!is_single(array.dtype), spectrum || !transform->real);
    for (int i = 0; i < transform->axis_count; i++) {
        uint64_t length = transform->lengths[i];
        array.shape[transform->axes[i]] =
            spectrum && is_half_axis(transform, i) ? length / 2 + 1 : length;
    }
    return array;
}

struct array transform_result(const struct transform *transform)
{
    return shaped_for(transform, !transform->inverse);
}

static void arrange_axes(struct stage *stage)
{
    const struct transform *transform = stage->transform;
    int last = transform->input.rank - 1, moved = last;
    stage->complex_axes = transform->axis_count - transform->real;
    if (transform->real) {
        moved = transform->axes[stage->complex_axes];
        stage->real_length = (uint32_t)transform->lengths[stage->complex_axes];
    }
    for (int axis = 0; axis <= last; axis++) {
        stage->place[axis] = axis == moved ? last : axis - (axis > moved);
        stage->order[stage->place[axis]] = axis;
    }
}

static void gather(struct stage *stage, const struct view *view, enum dtype dtype)
{
    if (view_gather(stage->fft.engine, view, dtype, stage->fft.spare) != stage->fft.data)
        fft_advance(&stage->fft);
    stage->array = (struct array){dtype, view->rank};
    for (int axis = 0; axis < view->rank; axis++)
        stage->array.shape[axis] = view->axis[axis].size;
}

static enum dtype complex_dtype(const struct stage *stage)
{
    return floating_dtype(stage->fft.engine->doubles, true);
}

static void take_input(struct stage *stage)
{
    const struct transform *transform = stage->transform;
    struct array wanted = shaped_for(transform, transform->inverse);
    struct view view = view_of(SLOT_INPUT, &transform->input);
    for (int i = 0; i < transform->axis_count; i++) {
        struct view_axis *axis = &view.axis[transform->axes[i]];
        axis->size = (uint32_t)wanted.shape[transform->axes[i]];
        if (transform->shift && transform->inverse && !is_half_axis(transform, i))
            axis->shift = axis->length / 2;
    }
    view_permute(&view, stage->order);
    gather(stage, &view, stage->real_length % 2 ? complex_dtype(stage) : wanted.dtype);
}

static void give_result(struct stage *stage)
{
    const struct transform *transform = stage->transform;
    struct view view = view_of(stage->fft.data, &stage->array);
    view_unpermute(&view, stage->order);
    for (int i = 0; i < stage->complex_axes && transform->shift && !transform->inverse; i++) {
        struct view_axis *axis = &view.axis[transform->axes[i]];
        axis->shift = (axis->length + 1) / 2 % axis->length;
    }
    gather(stage, &view, transform_result(transform).dtype);
}

/* `points` is the length that the norm goes by. */
static void run_along(struct stage *stage, int place, uint64_t points)
{
    const struct transform *transform = stage->transform;
    struct lines lines = {1, (uint32_t)stage->array.shape[place], 1};
    for (int axis = 0; axis < stage->array.rank; axis++)
        if (axis != place)
            *(axis < place ? &lines.outer : &lines.inner) *= (uint32_t)stage->array.shape[axis];

    struct fft_options options = {transform->inverse, 1};
    if (transform->norm == NORM_ORTHO)
        options.scale = 1 / sqrt((double)points);
    else if (transform->inverse == (transform->norm == NORM_BACKWARD))
        options.scale = 1 / (double)points;
    fft_run(&stage->fft, lines, options);
}

static uint64_t *last_length(struct stage *stage)
{
    return &stage->array.shape[stage->array.rank - 1];
}

static void refold(struct stage *stage, const char *kernel, uint32_t new_length)
{
    *last_length(stage) = new_length;
    struct fold_pass pass = {reciprocal_of(stage->real_length), stage->real_length,
                             (uint32_t)array_count(&stage->array)};
    RUN(stage->fft.engine, PROGRAM_ELEMENTS, kernel, SPANS(pass.count),
        fft_target(&stage->fft, pass.count), READS(stage->fft.engine, stage->fft.data),
        VALUE(pass));
    fft_advance(&stage->fft);
}

static void to_half_spectrum(struct stage *stage)
{
    uint32_t length = stage->real_length;
    int last = stage->array.rank - 1;
    stage->array.dtype = complex_dtype(stage);
    *last_length(stage) = length % 2 ? length : length / 2;
    run_along(stage, last, length);
    if (length % 2) {
        struct view view = view_of(stage->fft.data, &stage->array);
        view.axis[last].size = length / 2 + 1;
        gather(stage, &view, view.dtype);
    } else {
        refold(stage, "unfold_spectrum", length / 2 + 1);
    }
}

static void from_half_spectrum(struct stage *stage)
{
    uint32_t length = stage->real_length;
    refold(stage, "fold_spectrum", length % 2 ? length : length / 2);
    run_along(stage, stage->array.rank - 1, length);
    *last_length(stage) = length;
    stage->array.dtype = floating_dtype(stage->fft.engine->doubles, length % 2);
}

enum slot transform_compute(struct engine *engine, const void *request)
{
    const struct transform *transform = request;
    struct stage stage = {transform, {engine, SLOT_INPUT, SLOT_SPARE, SLOT_FILTER}};
    struct array signal = shaped_for(transform, false); /* no spectrum has more elements */
    engine_buffer(engine, SLOT_INPUT, array_bytes(&transform->input));
    if (!engine_can_index(engine, array_count(&signal)))
        return SLOT_INPUT;

    arrange_axes(&stage);
    take_input(&stage);
    if (transform->real && !transform->inverse)
        to_half_spectrum(&stage);
    for (int i = 0; i < stage.complex_axes; i++)
        run_along(&stage, stage.place[transform->axes[i]], transform->lengths[i]);
    if (transform->real && transform->inverse)
        from_half_spectrum(&stage);
    give_result(&stage);
    return stage.fft.data;
}
