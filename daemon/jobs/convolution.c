/* The `convolve` and `correlate` jobs:
 * {"inputs": [ARRAY, ARRAY], "axes": [...], "mode": "full", "method": "auto"}. */
#include "daemon/compute/arrays/convolution.h"

#include <inttypes.h>
#include <sys/param.h>

#include "daemon/base/params.h"
#include "daemon/jobs/array_job.h"

static const char *const modes[] = {"full", "same", "valid", nullptr};
static const char *const methods[] = {"auto", "direct", "fft", nullptr};

static bool is_audio(const struct array inputs[2])
{
    return inputs[0].rate > 0 || inputs[1].rate > 0;
}

/* A mono input serves every channel. */
static void take_inputs(struct convolution *convolution, const struct array inputs[2])
{
    convolution->keeps_channels = is_audio(inputs);
    for (int i = 0; i < 2; i++) {
        struct array *input = &convolution->inputs[i];
        *input = inputs[i];
        if (is_audio(inputs) && input->rank == 1 && inputs[!i].rank == 2)
            *input = (struct array){input->dtype, 2, {1, input->shape[0]}, .rate = input->rate};
    }
}

static bool check_inputs(const struct array *a, const struct array *b, struct error *error)
{
    if (a->rate > 0 && b->rate > 0 && a->rate != b->rate)
        return FAIL(error, ERROR_REFUSED,
                    "the sample rates differ, %.10g Hz and %.10g Hz; resample one input first",
                    a->rate, b->rate);
    return a->rank == b->rank ||
           FAIL(error, ERROR_PARAMS, "the inputs must have as many dimensions, and are %s and %s",
                format_shape(a).text, format_shape(b).text);
}

/* As in SciPy, the rule of `valid` passes over lengths of 1 only when the axes were given. */
static bool check_shapes(const struct convolution *convolution, bool has_axes, struct error *error)
{
    const struct array *a = &convolution->inputs[0], *b = &convolution->inputs[1];
    bool a_is_longer = false, b_is_longer = false;
    int dimensions = 0;
    for (int axis = 0; axis < a->rank; axis++) {
        bool both_extend = a->shape[axis] > 1 && b->shape[axis] > 1;
        if (!convolution->convolves[axis] && both_extend && a->shape[axis] != b->shape[axis])
            return FAIL(error, ERROR_PARAMS,
                        "axis %d is not convolved, so its lengths must be equal or 1, and the "
                        "inputs are %s and %s",
                        axis, format_shape(a).text, format_shape(b).text);
        if (convolution->convolves[axis] && (both_extend || !has_axes)) {
            dimensions += both_extend;
            a_is_longer |= a->shape[axis] > b->shape[axis];
            b_is_longer |= b->shape[axis] > a->shape[axis];
        }
    }
    if (dimensions > CONVOLVED_AXES)
        return FAIL(error, ERROR_REFUSED, "at most %d axes can be convolved; name them in axes",
                    CONVOLVED_AXES);
    return convolution->mode != MODE_VALID || !a_is_longer || !b_is_longer ||
           FAIL(error, ERROR_PARAMS,
                "for mode valid one input must be at least as large along every axis, and they "
                "are %s and %s",
                format_shape(a).text, format_shape(b).text);
}

static json_t *check(const struct job_kind *, json_t *request, const struct array *inputs,
                     struct error *error)
{
    struct convolution convolution = {};
    int axes[MAX_RANK], count;
    size_t mode = MODE_FULL, method = METHOD_AUTO;
    take_inputs(&convolution, inputs);
    int rank = convolution.inputs[0].rank;
    if (!check_inputs(&convolution.inputs[0], &convolution.inputs[1], error) ||
        !take_axes(request, rank, axes, &count, error) ||
        !take_choice(request, "mode", modes, &mode, error) ||
        !take_choice(request, "method", methods, &method, error))
        return nullptr;

    bool has_axes = count > 0;
    for (int axis = is_audio(inputs) ? rank - 1 : 0; !has_axes && axis < rank; axis++)
        axes[count++] = axis;
    for (int i = 0; i < count; i++)
        convolution.convolves[axes[i]] = true;
    convolution.mode = (enum convolution_mode)mode;
    if (!check_shapes(&convolution, has_axes, error))
        return nullptr;
    return json_pack("{so ss ss}", "axes", axes_to_json(axes, count), "mode", modes[mode], "method",
                     methods[method]);
}

static struct array_plan plan(const struct job_kind *kind, const json_t *params)
{
    const json_t *axes = json_object_get(params, "axes");
    struct convolution convolution = {
        .correlate = kind == &correlate_kind,
        .mode = (enum convolution_mode)choice_index(modes, field_text(params, "mode")),
        .method = (enum method)choice_index(methods, field_text(params, "method")),
    };
    take_inputs(&convolution, (struct array[]){job_input(params, 0), job_input(params, 1)});
    for (size_t i = 0; i < json_array_size(axes); i++)
        convolution.convolves[item_integer(axes, i)] = true;
    return (struct array_plan){
        convolution_compute, convolution_result(&convolution), {.convolution = convolution}};
}

static void step(void *context, struct step_report *report)
{
    struct array_job *job = context;
    uint64_t indices[MAX_RANK];
    array_job_step(job, report);
    if (report->outcome != STEP_FINISHED || !is_integer(job->plan.result.dtype) ||
        !convolution_overflowed(&job->engine, &job->plan.request.convolution, indices))
        return;
    error_set(&job->failure, ERROR_FAILED,
              "the result at index %s does not fit int64; make an input floating-point",
              format_indices(indices, job->plan.result.rank).text);
    report->outcome = STEP_FAILED;
    report->objection = job->failure.message;
}

#define CONVOLUTION_KIND ARRAY_KIND, .input_count = 2, .check = check, .plan = plan, .step = step

const struct job_kind convolve_kind = {"convolve", CONVOLUTION_KIND},
                      correlate_kind = {"correlate", CONVOLUTION_KIND};
