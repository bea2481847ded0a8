/* Turns an array into a volume of floats, and finds what it holds. */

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
    return ((ramp.is_folded ? fabs(value) : value) - ramp.base) * ramp.scale;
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
    FOR_SPAN_OF (brick, SMALL_SPAN, (uint)get_group_id(0),
                 lattice.bricks[0] * lattice.bricks[1] * lattice.bricks[2])
        bricks[brick] = brick_extremes(
            values, &lattice, BRICK * place_in(brick, lattice.bricks[0], lattice.bricks[1]),
            &survey->has_flaws);
}

/* The first sound value on the way in from one of the six faces, if there is any. */
OUTLINE_ON_CPU float outermost(global const float *values, const struct lattice *lattice, uint3 at,
                               uint face)
{
    uint3 size = size_of(lattice), along = select((uint3)0, (uint3)1, (uint3)(0, 1, 2) == face / 2);
    float value = NAN;
    at = at * (1 - along) + face % 2 * (size - 1) * along;
    for (; all(at < size) && !(fabs(value) < LARGEST_SOUND); at += face % 2 ? -along : along)
        value = values[voxel_index(lattice, at)];
    return value;
}

KERNEL volume_samples(global struct volume_survey *survey, global const float *restrict values,
                      struct lattice lattice)
{
    FOR_SPAN_OF (i, SMALL_SPAN, (uint)get_group_id(0), INNER_SAMPLES) {
        /* Steps of 2^32 over powers of the root of x^4 = x + 1 spread evenly through a cube. */
        uint3 at = mul_hi(i * (uint3)(3518319155U, 2882110345U, 2360945575U), size_of(&lattice));
        survey->inner[i] = values[voxel_index(&lattice, at)];
        if (i < FACE_SAMPLES)
            survey->faces[i] = outermost(values, &lattice, at, i % 6);
    }
}

/* `mark` is one more value that stands for missing data, or NaN. */
KERNEL volume_mend(global float *values, uint count, struct extremes sound, float mark,
                   float for_missing)
{
    FOR_SPAN (index, count) {
        float value = values[index];
        bool is_missing = value == mark || !(fabs(value) < LARGEST_SOUND || isinf(value));
        values[index] = is_missing ? for_missing : clamp(value, sound.least, sound.greatest);
    }
}
