/* A ray's way through a volume, in samples at even steps, passing over the bricks that are empty.
 */

#define SNAP 256.0f /* a sample this close to a voxel's centre is at it */

struct scene {
    const struct render_pass *pass;
    global const float *values;
    global const struct extremes *bricks;
    global const float4 *palette;
    float3 last; /* voxel */
};

struct ray {
    float3 entry, entry_normal; /* where it meets what is left of the volume */
    float length;               /* from there; 0 if it misses */
    float3 first, stride;
    int count, next, brick_end; /* of samples */
};

INLINE float smallest(float3 a)
{
    return min(min(a.x, a.y), a.z);
}

INLINE float largest(float3 a)
{
    return max(max(a.x, a.y), a.z);
}

INLINE float3 never_zero(float3 a)
{
    return select(a, (float3)1e-20f, a == 0);
}

INLINE float3 within_volume(const struct scene *scene, float3 point)
{
    point = point > 0 ? point : 0; /* NaN too */
    return point < scene->last ? point : scene->last;
}

/* PoCL's conversions of vectors are slow. */
INLINE int3 whole_part(float3 a)
{
    return (int3)((int)a.x, (int)a.y, (int)a.z);
}

INLINE float between(float a, float b, float share)
{
    return a + (b - a) * share;
}

INLINE float value_at(const struct scene *scene, float3 point)
{
    const struct lattice *lattice = &scene->pass->lattice;
    point = within_volume(scene, point);
    int3 low = whole_part(point);
    float3 share = point - (float3)(low.x, low.y, low.z);
    global const float *corner = scene->values + voxel_index(lattice, as_uint3(low));
    uint x = share.x > 0, y = share.y > 0 ? lattice->size[0] : 0,
         z = share.z > 0 ? lattice->size[0] * lattice->size[1] : 0;
    float front = between(between(corner[0], corner[x], share.x),
                          between(corner[y], corner[y + x], share.x), share.y);
    corner += z;
    float back = between(between(corner[0], corner[x], share.x),
                         between(corner[y], corner[y + x], share.x), share.y);
    return between(front, back, share.z);
}

INLINE float height_at(const struct scene *scene, float3 point)
{
    return height_of(scene->pass->ramp, value_at(scene, point));
}

INLINE struct ray ray_through(const struct render_pass *pass, float2 pixel)
{
    float3 origin = vector_of(pass->corner) + pixel.x * vector_of(pass->right) +
                    pixel.y * vector_of(pass->down);
    float3 forward = vector_of(pass->forward), clip = vector_of(pass->clip);
    float3 to_low = (-0.5f - origin) / never_zero(forward);
    float3 to_high =
        (convert_float3(size_of(&pass->lattice)) - 0.5f - origin) / never_zero(forward);
    float3 entries = fmin(to_low, to_high);
    float start = largest(entries), end = smallest(fmax(to_low, to_high));
    float3 normal = select((float3)0, (float3)1, entries == start);

    float beyond = dot(clip, origin) + pass->clip[3], rise = dot(clip, forward);
    if (beyond + rise * start > 0) {
        start = rise < 0 ? -beyond / rise : INFINITY;
        normal = clip;
    } else if (rise > 0) {
        end = min(end, -beyond / rise);
    }
    return (struct ray){origin + start * forward, normal, end > start ? end - start : 0};
}

/* At the middles of equal parts, so that their lengths add up to just the ray's. */
INLINE void sample_evenly(struct ray *ray, const struct render_pass *pass)
{
    ray->count = convert_int_sat(ceil(ray->length / pass->step));
    ray->stride = vector_of(pass->forward) * (ray->length / ray->count);
    ray->first = ray->entry + ray->stride / 2;
}

/* Once in each layer of voxels that it crosses, at their centres. */
INLINE void sample_layers(struct ray *ray, const struct render_pass *pass)
{
    float3 forward = vector_of(pass->forward), size = fabs(forward);
    float most = largest(size);
    float3 across = sign(forward) * (size.x == most   ? (float3)(1, 0, 0)
                                     : size.y == most ? (float3)(0, 1, 0)
                                                      : (float3)(0, 0, 1));
    float start = dot(across, ray->entry);
    ray->count =
        ray->length > 0 ? convert_int_sat(floor(start + ray->length * most) - ceil(start) + 1) : 0;
    ray->stride = forward / most;
    ray->first = ray->entry + (ceil(start) - start) * ray->stride;
}

INLINE float3 next_point(const struct ray *ray)
{
    return ray->first + (float)ray->next * ray->stride;
}

/* Goes on to the first sample in a brick that is somewhere higher than `floor`, if there is one. */
INLINE bool find_sample(struct ray *ray, const struct scene *scene, float floor)
{
    const struct render_pass *pass = scene->pass;
    while (ray->next >= ray->brick_end && ray->next < ray->count) {
        float3 point = next_point(ray);
        uint3 at = convert_uint3(within_volume(scene, point)) / BRICK;
        struct extremes brick =
            scene->bricks[(at.z * pass->lattice.bricks[1] + at.y) * pass->lattice.bricks[0] + at.x];
        float3 stride = never_zero(ray->stride),
               wall = BRICK * (convert_float3(at) + step(0.0f, stride));
        ray->brick_end =
            ray->next + 1 + (int)clamp(smallest((wall - point) / stride), 0.0f, (float)ray->count);
        if (brick.least > brick.greatest ||
            max(height_of(pass->ramp, brick.least), height_of(pass->ramp, brick.greatest)) <= floor)
            ray->next = ray->brick_end;
    }
    return ray->next < ray->count;
}
