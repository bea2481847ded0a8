/* The `fft`, `ifft`, `rfft` and `irfft` jobs:
 * {"inputs": [ARRAY], "axes": [...], "n": [...], "norm": "backward", "shift": false}. */
#include "daemon/compute/arrays/transform.h"

#include <sys/param.h>

#include "daemon/base/params.h"
#include "daemon/jobs/array_job.h"

constexpr int KEEP_LENGTH = -1;

static const char *const norms[] = {"backward", "ortho", "forward", nullptr};

static bool is_inverse(const struct job_kind *kind)
{
    return kind == &ifft_kind || kind == &irfft_kind;
}

static bool is_real(const struct job_kind *kind)
{
    return kind == &rfft_kind || kind == &irfft_kind;
}

/* Without axes, the lengths go with the last so many. */
static bool take_axes_and_lengths(json_t *request, struct transform *transform,
                                  int64_t lengths[MAX_RANK], struct error *error)
{
    int rank = transform->input.rank, *count = &transform->axis_count;
    size_t length_count = 0;
    for (int i = 0; i < MAX_RANK; i++)
        lengths[i] = KEEP_LENGTH;
    if (!take_axes(request, rank, transform->axes, count, error) ||
        !take_integers(request, "n", lengths, MAX_RANK, &length_count, error))
        return false;
    if (*count == 0) {
        *count = MIN(MAX((int)length_count, 1), rank);
        for (int i = 0; i < *count; i++)
            transform->axes[i] = rank - *count + i;
    }
    return length_count == 0 || (int)length_count == *count ||
           FAIL(error, ERROR_PARAMS, "n has %zu lengths for %d %s", length_count, *count,
                *count == 1 ? "axis" : "axes");
}

static bool settle_lengths(const struct job_kind *kind, const struct transform *transform,
                           int64_t lengths[MAX_RANK], struct error *error)
{
    for (int i = 0; i < transform->axis_count; i++) {
        int64_t own = (int64_t)transform->input.shape[transform->axes[i]];
        bool is_half = kind == &irfft_kind && i == transform->axis_count - 1;
        if (lengths[i] == KEEP_LENGTH && is_half && own == 1)
            return FAIL(error, ERROR_PARAMS, "irfft of a single point needs n");
        if (lengths[i] == KEEP_LENGTH)
            lengths[i] = is_half ? 2 * (own - 1) : own;
        if (lengths[i] < 1)
            return FAIL(error, ERROR_PARAMS, "n must be at least 1, or -1 for the input's length");
    }
    return true;
}

static json_t *check(const struct job_kind *kind, json_t *request, const struct array *inputs,
                     struct error *error)
{
    struct transform transform = {inputs[0]};
    int64_t lengths[MAX_RANK];
    size_t norm = NORM_BACKWARD;
    if (kind == &rfft_kind && is_complex(inputs[0].dtype)) {
        error_set(error, ERROR_PARAMS, "rfft takes real numbers, and these are complex; use fft");
        return nullptr;
    }
    if (!take_axes_and_lengths(request, &transform, lengths, error) ||
        !settle_lengths(kind, &transform, lengths, error) ||
        !take_choice(request, "norm", norms, &norm, error) ||
        !take_flag(request, "shift", &transform.shift, error))
        return nullptr;
    return json_pack("{so so ss sb}", "axes", axes_to_json(transform.axes, transform.axis_count),
                     "n", integers_to_json(lengths, (size_t)transform.axis_count), "norm",
                     norms[norm], "shift", transform.shift);
}

static struct array_plan plan(const struct job_kind *kind, const json_t *params)
{
    const json_t *axes = json_object_get(params, "axes"), *lengths = json_object_get(params, "n");
    struct transform transform = {job_input(params, 0),
                                  is_inverse(kind),
                                  is_real(kind),
                                  field_flag(params, "shift"),
                                  (enum norm)choice_index(norms, field_text(params, "norm")),
                                  (int)json_array_size(axes)};
    for (size_t i = 0; i < json_array_size(axes); i++) {
        transform.axes[i] = (int)item_integer(axes, i);
        transform.lengths[i] = (uint64_t)item_integer(lengths, i);
    }
    return (struct array_plan){
        transform_compute, transform_result(&transform), {.transform = transform}};
}

#define TRANSFORM_KIND                                                                             \
    ARRAY_KIND, .input_count = 1, .check = check, .plan = plan, .step = array_job_step

const struct job_kind fft_kind = {"fft", TRANSFORM_KIND}, ifft_kind = {"ifft", TRANSFORM_KIND},
                      rfft_kind = {"rfft", TRANSFORM_KIND}, irfft_kind = {"irfft", TRANSFORM_KIND};
