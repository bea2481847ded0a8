#include "daemon/compute/volumes/camera.h"

#include <sys/param.h>

constexpr double MARGIN = 1.06;

struct view_axes {
    struct vector right, up, eye;
};

struct interval {
    double low, high;
};

/* How far some points reach: in the first view, and for an orbit from and along its axis. */
struct outline {
    struct view_axes axes;
    struct interval right, up, height;
    double radius;
};

/* Exact at right angles. */
static double sine(double degrees)
{
    double value = sin(remainder(degrees, 360) * (M_PI / 180));
    return fabs(value) < 1e-12 ? 0 : value;
}

static struct view_axes axes_for(const struct shot *shot, uint32_t frame)
{
    double azimuth = remainder(shot->azimuth, 360) + 360.0 * frame / MAX(shot->frames, 1),
           elevation = remainder(shot->elevation, 360);
    struct vector right = {-sine(azimuth), sine(azimuth + 90), 0};
    struct vector eye = {right.y * sine(elevation + 90), -right.x * sine(elevation + 90),
                         sine(elevation)};
    return (struct view_axes){right, cross(eye, right), eye};
}

static struct basis centred_basis(const struct volume *volume)
{
    struct placement placement = placement_facing_forward(volume->array.placement);
    struct basis basis = volume_basis(volume, &placement);
    double finest = finest_of(&basis);
    basis.origin = (struct vector){};
    for (int axis = 0; axis < 3; axis++) {
        basis.axes[axis] = scaled(basis.axes[axis], 1 / finest);
        basis.origin =
            moved(basis.origin, (volume->lattice.size[axis] - 1) / -2.0, basis.axes[axis]);
    }
    return basis;
}

static void widen(struct interval *interval, double value)
{
    *interval = (struct interval){MIN(interval->low, value), MAX(interval->high, value)};
}

static double wall_of(const struct lattice *lattice, int axis, uint32_t brick)
{
    return brick == 0 ? -0.5 : MIN(brick * BRICK, lattice->size[axis] - 0.5);
}

/* The bricks from `first` up to `end` along x, in one row. */
static void outline_row(struct outline *outline, const struct camera *camera,
                        const struct lattice *lattice, uint32_t row, uint32_t first, uint32_t end)
{
    for (uint32_t corner = 0; corner < 8; corner++) {
        struct vector at = {wall_of(lattice, 0, corner & 1 ? end : first),
                            wall_of(lattice, 1, row % lattice->bricks[1] + (corner >> 1 & 1)),
                            wall_of(lattice, 2, row / lattice->bricks[1] + (corner >> 2))};
        struct vector point = moved(point_at(&camera->basis, at), -1, camera->target);
        widen(&outline->right, dot(point, outline->axes.right));
        widen(&outline->up, dot(point, outline->axes.up));
        widen(&outline->height, point.z);
        outline->radius = fmax(outline->radius, sqrt(point.x * point.x + point.y * point.y));
    }
}

static bool is_empty(const struct extremes *brick, const struct ramp *ramp)
{
    if (ramp && ramp->is_folded)
        return MAX(brick->greatest, -brick->least) <= ramp->base;
    return ramp && (ramp->scale > 0 ? brick->greatest <= ramp->base : brick->least >= ramp->base);
}

static struct outline outline_of(const struct camera *camera, const struct volume *volume,
                                 const struct ramp *ramp, struct view_axes axes)
{
    const struct lattice *lattice = &volume->lattice;
    const struct interval nothing = {INFINITY, -INFINITY};
    struct outline outline = {axes, nothing, nothing, nothing};
    for (uint32_t row = 0; row < lattice->bricks[1] * lattice->bricks[2]; row++) {
        const struct extremes *bricks = volume->bricks + row * lattice->bricks[0];
        uint32_t first = 0, end = lattice->bricks[0];
        while (first < end && is_empty(&bricks[first], ramp))
            first++;
        while (first < end && is_empty(&bricks[end - 1], ramp))
            end--;
        if (first < end)
            outline_row(&outline, camera, lattice, row, first, end);
    }
    return ramp && outline.height.low > outline.height.high
               ? outline_of(camera, volume, nullptr, axes)
               : outline;
}

static double middle(struct interval interval)
{
    return (interval.low + interval.high) / 2;
}

struct camera camera_for(const struct shot *shot, const struct volume *volume,
                         const struct ramp *ramp)
{
    const struct view_axes from_above = {{1, 0, 0}, {0, 1, 0}}, first = axes_for(shot, 0);
    struct camera camera = {*shot, centred_basis(volume)};
    struct outline outline =
        outline_of(&camera, volume, ramp, shot->frames > 1 ? from_above : first);
    double width = outline.right.high - outline.right.low,
           height = outline.up.high - outline.up.low;
    camera.target = moved(scaled(outline.axes.right, middle(outline.right)), middle(outline.up),
                          outline.axes.up);
    if (shot->frames > 1) {
        camera.target.z = middle(outline.height);
        width = 2 * outline_of(&camera, volume, ramp, first).radius;
        height = width * fabs(first.eye.z) +
                 (outline.height.high - outline.height.low) * fabs(first.up.z);
    }
    camera.pixel =
        fmax(width / shot->width, height / shot->height) * (ramp ? MARGIN : 1) / shot->zoom;
    return camera;
}

static void narrow(float parts[3], struct vector vector)
{
    parts[0] = (float)vector.x;
    parts[1] = (float)vector.y;
    parts[2] = (float)vector.z;
}

static void set_clip(const struct camera *camera, struct render_pass *pass)
{
    double length = length_of(camera->shot.clip_normal), reach = 0;
    struct vector normal = scaled(camera->shot.clip_normal, length > 0 ? 1 / length : 0);
    for (int axis = 0; axis < 3; axis++) {
        pass->clip[axis] = (float)dot(normal, camera->basis.axes[axis]);
        reach += fabsf(pass->clip[axis]) * (double)pass->lattice.size[axis] / 2;
    }
    pass->clip[3] = (float)(dot(normal, camera->basis.origin) - camera->shot.clip_offset * reach);
}

/* Enough for no voxel to fall between them. */
static uint32_t rays_along(const float side[3])
{
    return (uint32_t)fmaxf(
        1, fminf(ceilf(fmaxf(fabsf(side[0]), fmaxf(fabsf(side[1]), fabsf(side[2]))) - 1e-3F),
                 MOST_RAYS_ALONG_PIXEL));
}

void camera_aim(const struct camera *camera, uint32_t frame, struct render_pass *pass)
{
    const struct shot *shot = &camera->shot;
    const struct basis *basis = &camera->basis;
    struct view_axes axes = axes_for(shot, frame);
    struct vector corner =
        moved(moved(camera->target, camera->pixel * (shot->width - 1) / -2, axes.right),
              camera->pixel * (shot->height - 1) / 2, axes.up);
    struct vector forward = in_axes(basis, scaled(axes.eye, -1));
    pass->width = shot->width;
    pass->height = shot->height;
    pass->depth = (float)(1 / length_of(forward));
    narrow(pass->corner, in_axes(basis, moved(corner, -1, basis->origin)));
    narrow(pass->right, in_axes(basis, scaled(axes.right, camera->pixel)));
    narrow(pass->down, in_axes(basis, scaled(axes.up, -camera->pixel)));
    narrow(pass->forward, scaled(forward, 1 / length_of(forward)));
    narrow(pass->to_view[0], in_axes(basis, axes.right));
    narrow(pass->to_view[1], in_axes(basis, axes.up));
    narrow(pass->to_view[2], in_axes(basis, axes.eye));
    pass->rays_across = rays_along(pass->right);
    pass->rays_down = rays_along(pass->down);
    set_clip(camera, pass);
}
