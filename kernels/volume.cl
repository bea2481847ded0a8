/* Turns an array into a volume of floats, and finds what it holds. */

#define LARGEST_SOUND 1e36f /* beyond it are the marks that stand for missing data */

INLINE float3 vector_of(const float parts[3])
{
    return (float3)(parts[0], parts[1], parts[2]);
}

INLINE uint3 size_of(const struct lattice *lattice)
{
    return (uint3)(lattice->size[0], lattice->size[1], lattice->size[2]);
}

INLINE uint voxel_index(const struct lattice *lattice, uint3 at)
{
    return (at.z * lattice->size[1] + at.y) * lattice->size[0] + at.x;
}

INLINE uint3 place_in(uint index, uint x_count, uint y_count)
{
    return (uint3)(index % x_count, index / x_count % y_count, index / x_count / y_count);
}

INLINE float height_of(struct ramp ramp, float value)
{
    return (value - ramp.base) * ramp.scale;
}

KERNEL volume_values(global float *restrict values, global const void *restrict source, uint dtype,
                     uint count)
{
    FOR_SPAN (index, count)
        values[index] = load_number(source, dtype, index).re;
}

OUTLINE_ON_CPU struct extremes brick_extremes(global const float *values,
                                              const struct lattice *lattice, uint3 first,
                                              global uint *has_flaws)
{
    uint3 last = min(first + BRICK, size_of(lattice) - 1);
    struct extremes found = {INFINITY, -INFINITY};
    bool is_sound = true;
    for (uint z = first.z; z <= last.z; z++) {
        for (uint y = first.y; y <= last.y; y++) {
            global const float *row = values + voxel_index(lattice, (uint3)(0, y, z));
            UNROLL
            for (uint x = 0; x <= BRICK; x++) {
                float value = row[min(first.x + x, last.x)];
                bool counts = fabs(value) < LARGEST_SOUND;
                is_sound &= counts;
                found.least = counts && value < found.least ? value : found.least;
                found.greatest = counts && value > found.greatest ? value : found.greatest;
            }
        }
    }
    if (!is_sound)
        atomic_or(has_flaws, 1);
    return found;
}

KERNEL volume_bricks(global struct extremes *bricks, global struct volume_survey *survey,
                     global const float *restrict values, struct lattice lattice)
{
    FOR_SPAN_OF (brick, INTEGER_SPAN, (uint)get_group_id(0),
                 lattice.bricks[0] * lattice.bricks[1] * lattice.bricks[2])
        bricks[brick] = brick_extremes(
            values, &lattice, BRICK * place_in(brick, lattice.bricks[0], lattice.bricks[1]),
            &survey->has_flaws);
}

KERNEL volume_samples(global struct volume_survey *survey, global const float *restrict values,
                      struct lattice lattice)
{
    uint3 size = size_of(&lattice);
    FOR_SPAN_OF (i, INTEGER_SPAN, (uint)get_group_id(0), INNER_SAMPLES) {
        /* Steps of 2^32 over powers of the root of x^4 = x + 1 spread evenly through a cube. */
        uint3 at = mul_hi(i * (uint3)(3518319155U, 2882110345U, 2360945575U), size);
        survey->inner[i] = values[voxel_index(&lattice, at)];
        at = select(at, i % 2 * (size - 1), (uint3)(0, 1, 2) == i % 3);
        if (i < FACE_SAMPLES)
            survey->faces[i] = values[voxel_index(&lattice, at)];
    }
}

KERNEL volume_mend(global float *values, uint count, struct extremes sound, float for_nan)
{
    FOR_SPAN (index, count)
        values[index] =
            isnan(values[index]) ? for_nan : clamp(values[index], sound.least, sound.greatest);
}
