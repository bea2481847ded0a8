/* The `render` job: {"inputs": [ARRAY], "mode": "composite", "width": 1024, "height": 1024,
 * "azimuth": 60, "elevation": 20}, and whichever other options were given. */
#include "daemon/compute/volumes/render.h"

#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/params.h"
#include "daemon/jobs/volume_job.h"

constexpr int USUAL_SIDE = 1024;
constexpr int USUAL_AZIMUTH = 60;
constexpr int USUAL_ELEVATION = 20;
constexpr int MOST_FRAMES = 10000;
constexpr int MOST_ZOOM = 1000;

static const char *const modes[] = {"composite", "mip", "surface", nullptr};

/* The options that mean nothing in each mode. */
static const char *const foreign_keys[][6] = {
    [RENDER_MIP] = {"level", "inside", "opacity", "step_size", "background"},
    [RENDER_SURFACE] = {"range", "opacity"},
};

struct render_job {
    struct volume_job base;
    struct render render;
};

static bool is_between(double value, double least, double most, const char *what,
                       struct error *error)
{
    return !(value < least || value > most) ||
           FAIL(error, ERROR_PARAMS, "%s must be from %g to %g", what, least, most);
}

static bool take_shot(json_t *params, struct shot *shot, struct error *error)
{
    double clip[4] = {};
    size_t count;
    *shot = (struct shot){USUAL_SIDE, USUAL_SIDE, USUAL_AZIMUTH, USUAL_ELEVATION, .zoom = 1};
    if (!take_up_to(params, "width", LONGEST_SIDE, &shot->width, error) ||
        !take_up_to(params, "height", LONGEST_SIDE, &shot->height, error) ||
        !take_up_to(params, "frames", MOST_FRAMES, &shot->frames, error) ||
        !take_real(params, "azimuth", &shot->azimuth, error) ||
        !take_real(params, "elevation", &shot->elevation, error) ||
        !take_real(params, "zoom", &shot->zoom, error) ||
        !take_reals(params, "clip", clip, 3, 4, &count, error))
        return false;
    shot->clip_normal = (struct vector){clip[0], clip[1], clip[2]};
    shot->clip_offset = clip[3];
    return is_between(shot->zoom, 1.0 / MOST_ZOOM, MOST_ZOOM, "zoom", error) &&
           is_between(clip[3], -1, 1, "the offset of clip", error) &&
           (count == 0 || isnormal(length_of(shot->clip_normal)) ||
            FAIL(error, ERROR_PARAMS, "clip needs a direction, such as 1,0,0"));
}

static bool take_colors(json_t *params, struct render_request *request, struct error *error)
{
    char *colormap = nullptr, *background = nullptr;
    bool is_taken = take_text(params, "colormap", &colormap, error) &&
                    take_text(params, "background", &background, error) &&
                    (!colormap || colormap_parse(colormap, &request->transfer.colormap, error));
    request->is_transparent = text_equals(background, "none");
    if (is_taken && background && !request->is_transparent &&
        !parse_color(background, strlen(background), &request->background))
        is_taken = FAIL(error, ERROR_PARAMS,
                        "background must be black, white, none, or a colour such as 202030");
    free(colormap);
    free(background);
    return is_taken;
}

static bool take_values(json_t *params, struct render_request *request, struct error *error)
{
    struct transfer_request *wish = &request->transfer;
    size_t count;
    wish->level = wish->range[0] = wish->range[1] = request->step = NAN;
    bool is_right = take_real(params, "level", &wish->level, error) &&
                    check_value(wish->level, "level", error) &&
                    take_reals(params, "range", wish->range, 2, 2, &count, error) &&
                    check_value(fmax(fabs(wish->range[0]), fabs(wish->range[1])), "range", error) &&
                    take_real(params, "step_size", &request->step, error) &&
                    is_between(request->step, SHORTEST_STEP, LONGEST_SIDE, "step_size", error) &&
                    take_reals(params, "opacity", wish->opacities, 1, MAX_OPACITIES,
                               &wish->opacity_count, error);
    for (size_t i = 0; is_right && i < wish->opacity_count; i++)
        is_right = is_between(wish->opacities[i], 0, 1, "an opacity", error);
    if (is_right && wish->range[0] == wish->range[1])
        return FAIL(error, ERROR_PARAMS, "the ends of range must differ");
    return is_right;
}

static bool check_mode(const json_t *params, enum render_mode mode, struct error *error)
{
    for (const char *const *key = foreign_keys[mode]; *key; key++)
        if (field_given(params, *key))
            return FAIL(error, ERROR_PARAMS, "the mode %s takes no %s", modes[mode], *key);
    return !field_given(params, "range") ||
           !(field_given(params, "level") || field_given(params, "inside")) ||
           FAIL(error, ERROR_PARAMS,
                "range says where the inside is, so it goes with neither level nor inside");
}

static bool take_request(json_t *params, struct render_request *request, struct error *error)
{
    size_t mode = RENDER_COMPOSITE;
    if (!take_choice(params, "mode", modes, &mode, error))
        return false;
    *request = (struct render_request){(enum render_mode)mode};
    if (!check_mode(params, request->mode, error) || !take_shot(params, &request->shot, error) ||
        !take_colors(params, request, error) || !take_values(params, request, error))
        return false;
    struct array result = render_result(request);
    return array_check_size(&result, "the result", error);
}

static json_t *check(const struct job_kind *, json_t *request, const struct array *inputs,
                     struct error *error)
{
    json_t *params = json_copy(request);
    struct render_request taken;
    struct array volume;
    if (!take_request(request, &taken, error) ||
        !take_volume(request, inputs, &volume, &taken.transfer.inside, error)) {
        json_decref(params);
        return nullptr;
    }
    const struct shot *shot = &taken.shot;
    json_object_update_new(params,
                           json_pack("{ss si si sf sf so}", "mode", modes[taken.mode], "width",
                                     shot->width, "height", shot->height, "azimuth", shot->azimuth,
                                     "elevation", shot->elevation, "frames",
                                     shot->frames ? json_integer(shot->frames) : json_null()));
    return params;
}

static struct render_request request_from(const json_t *params)
{
    struct render_request request;
    struct error none; /* it has been checked */
    json_t *copy = json_copy((json_t *)params);
    take_request(copy, &request, &none);
    json_decref(copy);
    return request;
}

static struct array result(const struct job_kind *, const json_t *params)
{
    struct render_request request = request_from(params);
    return render_result(&request);
}

static struct need need(const struct job_kind *, const json_t *params)
{
    struct render_request request = request_from(params);
    struct array pictures = render_result(&request);
    struct volume volume;
    job_volume(params, &volume, &request.transfer.inside);
    return volume_job_need(&volume, PALETTE_SIZE * sizeof(cl_float4), array_bytes(&pictures),
                           render_work(&request, &volume));
}

static void *start(const struct job_kind *, struct device *device, const json_t *params)
{
    struct render_job *job = NEW(struct render_job);
    job->render.request = request_from(params);
    job_volume(params, &job->base.volume, &job->render.request.transfer.inside);
    volume_job_load(&job->base, device);
    return job;
}

static void step(void *context, struct step_report *report)
{
    struct render_job *job = context;
    struct volume_job *base = &job->base;
    struct array pictures = render_result(&job->render.request);
    base->is_prepared =
        base->is_prepared || (volume_survey(&base->volume, &base->failure) &&
                              render_prepare(&job->render, &base->volume, &base->failure));
    report->progress = render_progress(&job->render);
    if (!base->is_prepared)
        volume_job_fail(base, report);
    else if (!render_advance(&job->render, &base->volume))
        volume_job_finish(base, (struct device_bytes){job->render.pictures, array_bytes(&pictures)},
                          report);
}

static void destroy(void *context)
{
    struct render_job *job = context;
    render_clear(&job->render);
    volume_clear(&job->base.volume);
    free(job);
}

const struct job_kind render_kind = {
    .name = "render",
    .input_count = 1,
    .check = check,
    .need = need,
    .result = result,
    .warm_up = volume_job_warm_up,
    .start = start,
    .input = volume_job_input,
    .step = step,
    .destroy = destroy,
};
