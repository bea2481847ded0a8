#include "daemon/compute/volumes/render.h"

#include <sys/param.h>

constexpr double WORK_FOR_A_SAMPLE = 40;
constexpr double FINEST_OWN_STEP = 0.25;
constexpr double USUAL_SLANT = 1.25; /* how much wider than its side a volume looks */
constexpr int MOST_LAUNCHES_AT_ONCE = 256;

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

/* Roughly, in voxels. */
static double pixel_side(const struct shot *shot, const struct volume *volume)
{
    return longest_side(volume) / MIN(shot->width, shot->height) / shot->zoom * USUAL_SLANT;
}

/* In voxels. It is finer where the picture magnifies them. */
static double step_for(const struct render_request *request, const struct volume *volume)
{
    if (!isnan(request->step))
        return request->step;
    return request->mode == RENDER_MIP
               ? 1
               : fmin(fmax(pixel_side(&request->shot, volume), FINEST_OWN_STEP), 1);
}

static double tile_work(const struct render_request *request, const struct volume *volume)
{
    double rays = request->mode == RENDER_MIP
                      ? fmin(ceil(pixel_side(&request->shot, volume)), MOST_RAYS_ALONG_PIXEL)
                      : 1;
    return TILE * TILE * WORK_FOR_A_SAMPLE * rays * rays *
           (longest_side(volume) / step_for(request, volume) + BRICK);
}

double render_work(const struct render_request *request, const struct volume *volume)
{
    return tile_work(request, volume) * tile_count(&request->shot) * MAX(request->shot.frames, 1);
}

static void write_palette(struct render *render, const struct volume *volume,
                          const struct transfer *transfer)
{
    float palette[PALETTE_SIZE][4];
    double side = 0;
    for (int axis = 0; axis < 3; axis++)
        side = fmax(side, volume->lattice.size[axis] * length_of(render->camera.basis.axes[axis]));
    transfer_palette(transfer, &render->request.transfer, side, palette);
    render->palette = device_allocate(volume->device, sizeof palette);
    device_write(volume->device, render->palette, 0, palette, sizeof palette);
}

bool render_prepare(struct render *render, struct volume *volume, struct error *error)
{
    const struct render_request *request = &render->request;
    struct array result = render_result(request);
    struct transfer transfer = {{0, 1}};
    if (request->mode == RENDER_MIP) {
        volume_replace(volume, NAN, NAN);
        render->camera = camera_for(&request->shot, volume, nullptr);
    } else if (transfer_choose(&transfer, &request->transfer, volume,
                               request->mode == RENDER_COMPOSITE, error)) {
        volume_mend(volume, transfer.ramp);
        render->camera = camera_for(&request->shot, volume, &transfer.ramp);
        write_palette(render, volume, &transfer);
    } else {
        return false;
    }
    render->pass = (struct render_pass){volume->lattice, transfer.ramp,
                                        .step = (float)step_for(request, volume),
                                        .channels = channels_of(request)};
    colormap_at(&(struct colormap){1, {request->background}}, 0, render->pass.background);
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
