#include "daemon/compute/arrays/convolution.h"

#include <sys/param.h>

#include "daemon/compute/arrays/exact.h"
#include "daemon/compute/arrays/floating.h"
#include "daemon/compute/arrays/survey.h"
#include "daemon/compute/arrays/view.h"

constexpr int SHORT_ROW = 32;

/* What an axis is to the kernels, in the order in which they want the axes. */
enum role { ROLE_PAIRS, ROLE_FILTERS, ROLE_SIGNALS, ROLE_CONVOLVED, ROLES };

/* How the inputs come into the kernels' layout. The signal is the larger one. */
struct layout {
    int signal, filter;
    struct view views[2];
    int order[MAX_RANK];
    struct array outputs; /* the result, with its axes in that order */
    struct geometry geometry;
};

struct window {
    uint64_t start, length;
};

/* The part of the full convolution that the mode keeps. */
static struct window window_of(const struct convolution *convolution, int axis)
{
    uint64_t a = convolution->inputs[0].shape[axis], b = convolution->inputs[1].shape[axis];
    bool convolves = convolution->convolves[axis];
    uint64_t full = convolves ? a + b - 1 : MAX(a, b);
    if (convolution->mode == MODE_SAME && (convolves || !convolution->keeps_channels))
        return (struct window){(full - a) / 2, a};
    if (convolution->mode == MODE_VALID && convolves)
        return (struct window){MIN(a, b) - 1, MAX(a, b) - MIN(a, b) + 1};
    return (struct window){0, full};
}

/* As NumPy promotes, except that nothing is computed in half precision. */
static enum dtype result_dtype(enum dtype a, enum dtype b)
{
    if (is_integer(a) && is_integer(b))
        return DTYPE_INT64;
    bool a_fits_single = is_single(a) || dtype_size(a) <= 2;
    bool b_fits_single = is_single(b) || dtype_size(b) <= 2;
    return floating_dtype(!a_fits_single || !b_fits_single, is_complex(a) || is_complex(b));
}

struct array convolution_result(const struct convolution *convolution)
{
    const struct array *a = &convolution->inputs[0], *b = &convolution->inputs[1];
    struct array result = {result_dtype(a->dtype, b->dtype), a->rank,
                           .rate = MAX(a->rate, b->rate)};
    for (int axis = 0; axis < result.rank; axis++)
        result.shape[axis] = window_of(convolution, axis).length;
    return result;
}

/* Convolving with a single number is the same as broadcasting it. */
static enum role role_of(const struct convolution *convolution, const struct layout *layout,
                         int axis)
{
    if (layout->views[layout->filter].axis[axis].size == 1)
        return ROLE_SIGNALS;
    if (layout->views[layout->signal].axis[axis].size == 1)
        return ROLE_FILTERS;
    return convolution->convolves[axis] ? ROLE_CONVOLVED : ROLE_PAIRS;
}

static void view_inputs(const struct convolution *convolution, struct layout *layout)
{
    uint64_t sizes[2] = {1, 1};
    struct view *second = &layout->views[1];
    layout->views[0] = view_of(SLOT_INPUT, &convolution->inputs[0]);
    *second = view_of(SLOT_SECOND_INPUT, &convolution->inputs[1]);
    second->conjugate = convolution->correlate;
    for (int axis = 0; axis < second->rank; axis++) {
        if (convolution->correlate && convolution->convolves[axis])
            view_reverse(second, axis);
        if (layout->views[0].axis[axis].size == 1) {
            struct window window = window_of(convolution, axis);
            second->axis[axis].shift = (uint32_t)window.start;
            second->axis[axis].size = (uint32_t)window.length;
        }
        for (int i = 0; i < 2 && convolution->convolves[axis]; i++)
            sizes[i] *= layout->views[i].axis[axis].size;
    }
    layout->signal = sizes[1] > sizes[0];
    layout->filter = !layout->signal;
}

/* The kernels are quick along long rows, so a short last axis gives way to a longer one. */
static int order_axes(const struct convolution *convolution, struct layout *layout)
{
    int *order = layout->order, count = 0, convolved = 0;
    for (enum role role = 0; role < ROLES; role++) {
        for (int axis = 0; axis < convolution->inputs[0].rank; axis++) {
            if (role_of(convolution, layout, axis) == role) {
                order[count++] = axis;
                convolved += role == ROLE_CONVOLVED;
            }
        }
    }
    for (int i = count - 2; i >= count - convolved; i--) {
        int last = order[count - 1];
        uint64_t length = window_of(convolution, last).length;
        if (length < SHORT_ROW &&
            window_of(convolution, order[i]).length > MAX(length, SHORT_ROW)) {
            order[count - 1] = order[i];
            order[i] = last;
        }
    }
    return convolved;
}

static struct layout lay_out(const struct convolution *convolution)
{
    const struct convolved_axis none = {1, 1, 1, 0};
    struct layout layout = {.outputs = convolution_result(convolution),
                            .geometry = {{none, none, none}, 1, 1, 1}};
    struct geometry *geometry = &layout.geometry;
    uint32_t *batches[] = {&geometry->pairs, &geometry->filters, &geometry->signals};
    view_inputs(convolution, &layout);
    int rank = layout.outputs.rank, convolved = order_axes(convolution, &layout);

    for (int place = 0; place < rank; place++) {
        int axis = layout.order[place];
        enum role role = role_of(convolution, &layout, axis);
        struct window window = window_of(convolution, axis);
        layout.outputs.shape[place] = window.length;
        if (role == ROLE_CONVOLVED)
            geometry->axis[CONVOLVED_AXES - rank + place] =
                (struct convolved_axis){layout.views[layout.signal].axis[axis].size,
                                        layout.views[layout.filter].axis[axis].size,
                                        (uint32_t)window.length, (uint32_t)window.start};
        else
            *batches[role] *= (uint32_t)window.length;
    }
    if (convolved == 0) { /* one long row is quicker than many of one element */
        geometry->axis[2] = (struct convolved_axis){geometry->signals, 1, geometry->signals, 0};
        geometry->signals = 1;
    }
    for (int i = 0; i < 2; i++)
        view_permute(&layout.views[i], layout.order);
    return layout;
}

/* The exact kernels read any integer type as it is. */
static struct operand stage(struct engine *engine, const struct view *view, enum dtype dtype,
                            enum slot target)
{
    if (is_integer(dtype) && (view->dtype == DTYPE_UINT64 || view_is_plain(view)))
        dtype = view->dtype;
    return (struct operand){view_gather(engine, view, dtype, target), dtype};
}

enum slot convolution_compute(struct engine *engine, const void *request)
{
    const struct convolution *convolution = request;
    const struct array *inputs = convolution->inputs;
    struct array result = convolution_result(convolution);
    engine_buffer(engine, SLOT_INPUT, array_bytes(&inputs[0]));
    engine_buffer(engine, SLOT_SECOND_INPUT, array_bytes(&inputs[1]));
    if (!engine_can_index(engine, array_count(&result)))
        return SLOT_INPUT;

    const struct layout layout = lay_out(convolution);
    const struct view *signals = &layout.views[layout.signal];
    const struct view *filters = &layout.views[layout.filter];
    struct operand signal = stage(engine, signals, result.dtype, SLOT_STAGED_SIGNAL);
    struct operand filter = stage(engine, filters, result.dtype, SLOT_STAGED_FILTER);
    if (is_integer(result.dtype)) {
        double largest_product = survey_integers(engine, SLOT_INPUT, &inputs[0]) *
                                 survey_integers(engine, SLOT_SECOND_INPUT, &inputs[1]);
        convolve_exactly(engine,
                         &(struct exact_convolution){&layout.geometry, convolution->method, signal,
                                                     filter, largest_product, SLOT_OUTPUT});
    } else {
        convolve_floats(engine, &layout.geometry, convolution->method,
                        (struct floating_operand){signal, signals->slot, &inputs[layout.signal]},
                        (struct floating_operand){filter, filters->slot, &inputs[layout.filter]});
    }
    struct view outputs = view_of(SLOT_OUTPUT, &layout.outputs);
    view_unpermute(&outputs, layout.order);
    return view_gather(engine, &outputs, result.dtype, SLOT_PART);
}

bool convolution_overflowed(struct engine *engine, const struct convolution *convolution,
                            uint64_t indices[MAX_RANK])
{
    uint64_t index = first_overflow(engine);
    if (index == NO_OVERFLOW)
        return false;
    const struct layout layout = lay_out(convolution);
    uint64_t placed[MAX_RANK];
    array_indices(&layout.outputs, index, placed);
    for (int place = 0; place < layout.outputs.rank; place++)
        indices[layout.order[place]] = placed[place];
    return true;
}
