#include "daemon/compute/volumes/render.h"

#include <float.h>
#include <sys/param.h>

#include "daemon/compute/volumes/levels.h"

#define WORK_FOR_A_SAMPLE 40
#define FINEST_OWN_STEP 0.25
#define STEP_IN_PIXELS 1.25
#define OWN_DEPTH 60 /* the optical depth of the volume's longest side, were it all at the top */
#define MOST_LAUNCHES_AT_ONCE 256

static const char *const kernels[] = {[RENDER_COMPOSITE] = "render_composite",
                                      [RENDER_MIP] = "render_mip",
                                      [RENDER_SURFACE] = "render_surface"};

static uint32_t channels_of(const struct render_request *request)
{
    return request->mode == RENDER_MIP ? 1 : request->is_transparent ? 4 : 3;
}

struct array render_result(const struct render_request *request)
{
    const uint64_t lengths[] = {request->shot.frames, request->shot.height, request->shot.width,
                                channels_of(request)};
    bool is_mip = request->mode == RENDER_MIP;
    struct array result = {is_mip ? DTYPE_FLOAT32 : DTYPE_UINT8};
    for (int axis = request->shot.frames == 0; axis < 4 - is_mip; axis++)
        result.shape[result.rank++] = lengths[axis];
    return result;
}

static uint32_t tile_count(const struct shot *shot)
{
    return howmany(shot->width, TILE) * howmany(shot->height, TILE);
}

static double longest_side(const struct volume *volume)
{
    const uint32_t *size = volume->lattice.size;
    return MAX(MAX(size[0], size[1]), size[2]);
}

/* In voxels. It is finer where the picture magnifies them. */
static double step_for(const struct render_request *request, const struct volume *volume)
{
    const struct shot *shot = &request->shot;
    double pixel = longest_side(volume) / MIN(shot->width, shot->height) / shot->zoom;
    if (!isnan(request->step))
        return request->step;
    return request->mode == RENDER_MIP ? 1 : fmin(fmax(pixel * STEP_IN_PIXELS, FINEST_OWN_STEP), 1);
}

static double tile_work(const struct render_request *request, const struct volume *volume)
{
    return TILE * TILE * WORK_FOR_A_SAMPLE *
           (longest_side(volume) / step_for(request, volume) + BRICK);
}

double render_work(const struct render_request *request, const struct volume *volume)
{
    return tile_work(request, volume) * tile_count(&request->shot) * MAX(request->shot.frames, 1);
}

/* Of a layer as thick as the finest spacing. */
static double opacity_at(const struct render_request *request, double height)
{
    double place = height * (double)(request->opacity_count - 1);
    size_t before = (size_t)place, after = MIN(before + 1, request->opacity_count - 1);
    return request->opacities[before] +
           (request->opacities[after] - request->opacities[before]) * (place - (double)before);
}

static void write_palette(struct render *render, const struct volume *volume)
{
    const struct render_request *request = &render->request;
    float palette[PALETTE_SIZE][4];
    double side = 0;
    for (int axis = 0; axis < 3; axis++)
        side = fmax(side, volume->lattice.size[axis] * length_of(render->camera.basis.axes[axis]));
    for (int i = 0; i < PALETTE_SIZE; i++) {
        double height = i / (PALETTE_SIZE - 1.0);
        colormap_at(&request->colormap, height, palette[i]);
        palette[i][3] = (float)(request->opacity_count > 0
                                    ? -log1p(-fmin(opacity_at(request, height), 1 - DBL_EPSILON))
                                    : OWN_DEPTH / side * height * height);
    }
    render->palette = device_allocate(volume->device, sizeof palette);
    device_write(volume->device, render->palette, 0, palette, sizeof palette);
}

/* Composites start within the background's tail, and surfaces midway to the object. */
static bool choose_ramp(const struct render_request *request, const struct volume *volume,
                        struct ramp *ramp, struct error *error)
{
    double from = request->range[0], to = request->range[1];
    if (isnan(from)) {
        struct levels levels = levels_of(volume);
        from = isnan(request->level) ? levels.between : request->level;
        bool is_above = is_inside_above(volume, request->inside, from);
        if (isnan(request->level) && request->mode == RENDER_COMPOSITE)
            from = (from + (is_above ? levels.mean_below : levels.mean_above)) / 2;
        if (!check_level(volume, from, is_above, error))
            return false;
        to = is_above ? levels.greatest : levels.least;
        if (is_above ? (float)to <= (float)from : (float)to >= (float)from)
            to = is_above ? volume->extremes.greatest : volume->extremes.least;
    }
    *ramp =
        (struct ramp){(float)from, (float)copysign(fmin(1 / fabs(to - from), FLT_MAX), to - from)};
    return true;
}

bool render_prepare(struct render *render, struct volume *volume, struct error *error)
{
    const struct render_request *request = &render->request;
    struct render_pass *pass = &render->pass;
    struct array result = render_result(request);
    bool is_mip = request->mode == RENDER_MIP;
    *pass = (struct render_pass){volume->lattice,
                                 {0, 1},
                                 .step = (float)step_for(request, volume),
                                 .channels = channels_of(request)};
    if (!is_mip && !choose_ramp(request, volume, &pass->ramp, error))
        return false;
    volume_mend(volume, is_mip ? (struct ramp){volume->extremes.least, 1} : pass->ramp);
    render->camera = camera_for(&request->shot, volume, is_mip ? NULL : &pass->ramp);
    colormap_at(&(struct colormap){1, {request->background}}, 0, pass->background);
    write_palette(render, volume);
    render->pictures = device_allocate(volume->device, array_bytes(&result));
    return true;
}

bool render_advance(struct render *render, const struct volume *volume)
{
    const struct shot *shot = &render->request.shot;
    struct render_pass *pass = &render->pass;
    uint32_t frames = MAX(shot->frames, 1), all_tiles = tile_count(shot);
    double most_tiles = ceil(exp2(volume->shape.launch_bits) / tile_work(&render->request, volume));
    double tiles_left = most_tiles * volume->shape.launches_in_step;
    for (int launches = 0;
         launches < MOST_LAUNCHES_AT_ONCE && tiles_left > 0 && render->frames_done < frames;
         launches++) {
        uint32_t tiles = (uint32_t)fmin(most_tiles, all_tiles - render->tiles_done);
        camera_aim(&render->camera, render->frames_done, pass);
        pass->first_pixel = render->frames_done * shot->width * shot->height;
        pass->first_tile = render->tiles_done;
        LAUNCH(volume->device, volume_kernel(volume, kernels[render->request.mode]),
               GRID(tiles, 1, 1), BUFFER(render->pictures), BUFFER(volume->values),
               BUFFER(volume->bricks_buffer), BUFFER(render->palette), VALUE(*pass));
        tiles_left -= tiles;
        render->tiles_done = (render->tiles_done + tiles) % all_tiles;
        render->frames_done += render->tiles_done == 0;
    }
    return render->frames_done < frames;
}

double render_progress(const struct render *render)
{
    const struct shot *shot = &render->request.shot;
    return (render->frames_done + (double)render->tiles_done / tile_count(shot)) /
           MAX(shot->frames, 1);
}

void render_clear(struct render *render)
{
    device_release(render->palette);
    device_release(render->pictures);
}
