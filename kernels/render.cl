/* A picture of a volume, a ray for each pixel. Colours are premultiplied by their opacity. */

#define KEY_LIGHT ((float3)(-0.4082f, 0.5715f, 0.7118f)) /* from the upper left */
#define HALFWAY ((float3)(-0.2206f, 0.3089f, 0.9252f))   /* between that and the eye */
#define OPAQUE (1 - 1 / 512.0f)
#define UNLIT_OPACITY 0.02f /* so much may go by with the last sample's light */
#define BEAT 8              /* samples */
#define FULLY_LIT_SLOPE 24  /* in heights for each voxel, inverted */
#define BISECTIONS 7
#define SURFACE_HEIGHT 0.6f /* whose colour a surface has */

/* How much of a colour shows, and how much white is added. */
struct light {
    float diffuse, glint;
};

INLINE struct light light_on(const struct render_pass *pass, float3 gradient)
{
    float3 normal = normalize((float3)(dot(vector_of(pass->to_view[0]), gradient),
                                       dot(vector_of(pass->to_view[1]), gradient),
                                       dot(vector_of(pass->to_view[2]), gradient)));
    normal = normal.z < 0 ? -normal : normal;
    float glint = max(dot(normal, HALFWAY), 0.0f);
    for (int i = 0; i < 5; i++)
        glint *= glint;
    return (struct light){0.22f + 0.22f * normal.z + 0.6f * max(dot(normal, KEY_LIGHT), 0.0f),
                          0.2f * glint};
}

INLINE float3 gradient_at(const struct scene *scene, float3 point)
{
    const float3 x = {1, 0, 0}, y = {0, 1, 0}, z = {0, 0, 1};
    return (float3)(value_at(scene, point + x) - value_at(scene, point - x),
                    value_at(scene, point + y) - value_at(scene, point - y),
                    value_at(scene, point + z) - value_at(scene, point - z)) *
           (scene->pass->ramp.scale / 2);
}

/* Where the values hardly change, the light is that of the last surface. */
INLINE struct light light_within(const struct scene *scene, float3 point, struct light last)
{
    float3 gradient = gradient_at(scene, point);
    struct light light = light_on(scene->pass, gradient);
    float share = min(length(gradient) * FULLY_LIT_SLOPE, 1.0f);
    return (struct light){between(last.diffuse, light.diffuse, share),
                          between(last.glint, light.glint, share)};
}

/* A colour, and how much light a unit of length absorbs. A folded ramp has half for each sign. */
INLINE float4 palette_at(const struct scene *scene, float height, float value)
{
    float place = height < 1 ? height : 1;
    place = scene->pass->ramp.is_folded ? (1 + copysign(place, value)) / 2 : place;
    return scene->palette[(int)(place * (PALETTE_SIZE - 1) + 0.5f)];
}

/* 1 - e^-depth. Nearly every layer is thin enough for the series. */
INLINE float opacity_of(float depth)
{
    return depth < 0.25f
               ? depth * (1 - depth * (1 / 2.0f - depth * (1 / 6.0f - depth * (1 / 24.0f))))
               : 1 - exp(-depth);
}

INLINE float4 lit(float4 matter, struct light light)
{
    return (float4)(matter.xyz * light.diffuse + light.glint, 1);
}

OUTLINE_ON_CPU float4 composite(const struct scene *scene, float2 pixel)
{
    struct ray ray = ray_through(scene->pass, pixel);
    sample_evenly(&ray, scene->pass);
    float thickness = ray.length / ray.count * scene->pass->depth, lit_at = -1;
    float4 sum = 0;
    struct light light = light_on(scene->pass, ray.entry_normal);
    for (uint turn = 0; sum.w < OPAQUE && find_sample(&ray, scene, 0); turn++, ray.next++) {
        float value = value_at(scene, next_point(&ray)),
              height = height_of(scene->pass->ramp, value);
        if (height <= 0)
            continue;
        float4 matter = palette_at(scene, height, value);
        float weight = (1 - sum.w) * opacity_of(matter.w * thickness);
        /* On a GPU a ray waits while its neighbours are lit, so they do that early, on a beat. */
        if (sum.w + weight * (turn % BEAT == 0 ? BEAT : 1) > lit_at + UNLIT_OPACITY) {
            light = light_within(scene, next_point(&ray), light);
            lit_at = sum.w + weight;
        }
        sum += weight * lit(matter, light);
    }
    return sum;
}

/* Where the ray starts inside, it shows the values on the cut. */
OUTLINE_ON_CPU float4 surface(const struct scene *scene, float2 pixel)
{
    struct ray ray = ray_through(scene->pass, pixel);
    float value = value_at(scene, ray.entry), height = height_of(scene->pass->ramp, value);
    if (ray.length > 0 && height > 0)
        return lit(palette_at(scene, height, value), light_on(scene->pass, ray.entry_normal));
    sample_evenly(&ray, scene->pass);
    while (find_sample(&ray, scene, 0) && height_at(scene, next_point(&ray)) <= 0)
        ray.next++;
    if (ray.next >= ray.count)
        return 0;
    float3 inside = next_point(&ray), gap = ray.stride * (ray.next > 0 ? 1 : 0.5f);
    NO_UNROLL
    for (int i = 0; i < BISECTIONS; i++) {
        gap /= 2;
        inside = height_at(scene, inside - gap) > 0 ? inside - gap : inside;
    }
    return lit(palette_at(scene, SURFACE_HEIGHT, value_at(scene, inside)),
               light_on(scene->pass, gradient_at(scene, inside)));
}

/* NaN where its rays meet nothing. Its ramp leaves values as they are. */
OUTLINE_ON_CPU float greatest(const struct scene *scene, float2 pixel)
{
    const struct render_pass *pass = scene->pass;
    float2 rays = {pass->rays_across, pass->rays_down};
    float most = -INFINITY;
    for (uint i = 0; i < pass->rays_across * pass->rays_down; i++) {
        float2 within =
            ((float2)(i % pass->rays_across, i / pass->rays_across) + 0.5f) / rays - 0.5f;
        struct ray ray = ray_through(pass, pixel + within);
        for (sample_layers(&ray, pass); find_sample(&ray, scene, most); ray.next++) {
            float value = value_at(scene, rint(next_point(&ray) * SNAP) / SNAP);
            most = value > most ? value : most;
        }
    }
    return most == -INFINITY ? NAN : most;
}

OUTLINE_ON_CPU void store_color(global uchar *pixel, const struct render_pass *pass, float4 color)
{
    if (pass->channels == 3)
        color.xyz += (1 - color.w) * vector_of(pass->background);
    else if (color.w > 0)
        color.xyz /= color.w;
    uchar4 bytes = convert_uchar4_sat(color * UCHAR_MAX + 0.5f);
    vstore3(bytes.xyz, 0, pixel);
    if (pass->channels == 4)
        pixel[3] = bytes.w;
}

/* 32 items in a row take 8 by 4 pixels, whose rays keep close. */
INLINE uint2 pixel_of(const struct render_pass *pass, uint item)
{
    uint tile = pass->first_tile + (uint)get_group_id(0), across = (pass->width + TILE - 1) / TILE;
    return TILE * (uint2)(tile % across, tile / across) +
           (uint2)(item % 8 + item / (8 * TILE) * 8, item / 8 % TILE);
}

#define RENDER_KERNEL(name, type, draw)                                                            \
    KERNEL name(global type *restrict picture, global const float *restrict values,                \
                global const struct extremes *restrict bricks,                                     \
                global const float4 *restrict palette, struct render_pass pass)                    \
    {                                                                                              \
        struct scene scene = {&pass, values, bricks, palette,                                      \
                              convert_float3(size_of(&pass.lattice) - 1)};                         \
        FOR_SHARE (item, TILE * TILE) {                                                            \
            uint2 pixel = pixel_of(&pass, item);                                                   \
            uint at = (pass.first_pixel + pixel.y * pass.width + pixel.x) * pass.channels;         \
            if (pixel.x < pass.width && pixel.y < pass.height)                                     \
                draw;                                                                              \
        }                                                                                          \
    }

RENDER_KERNEL(render_composite, uchar,
              store_color(picture + at, &pass, composite(&scene, convert_float2(pixel))))
RENDER_KERNEL(render_surface, uchar,
              store_color(picture + at, &pass, surface(&scene, convert_float2(pixel))))
RENDER_KERNEL(render_mip, float, picture[at] = greatest(&scene, convert_float2(pixel)))
