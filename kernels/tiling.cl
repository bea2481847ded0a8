/* Finds the elements of an array that make up a block (struct tiling). A group takes a span of one
 * block. */

#define NOWHERE UINT_MAX

typedef struct {
    uint number; /* of the block, in the buffer */
    uint span;
    uint array_start;
    uint corner[CONVOLVED_AXES];
} block;

INLINE block block_of_group(const struct tiling *tiling)
{
    uint spans = (tiling->volume + SPAN - 1) / SPAN, number = (uint)get_group_id(0) / spans;
    block mine = {number, get_group_id(0) - number * spans};
    uint rest = number + tiling->first_block, elements = 1;
    UNROLL
    for (int i = CONVOLVED_AXES - 1; i >= 0; i--) {
        struct block_axis axis = tiling->axis[i];
        mine.corner[i] = axis.origin + rest % axis.blocks * axis.hop;
        rest /= axis.blocks;
        elements *= axis.size;
    }
    mine.array_start = (rest / tiling->period * tiling->run + rest % tiling->run) * elements;
    return mine;
}

/* The elements at a position in the block and in its twin. Either may be NOWHERE. */
INLINE uint2 elements_at(uint position, const block *mine, const struct tiling *tiling)
{
    const struct block_axis *axis = tiling->axis;
    uint j[CONVOLVED_AXES] = {0, 0, position};
    if (axis[2].length < tiling->volume) {
        j[1] = position / axis[2].length;
        j[2] -= j[1] * axis[2].length;
        j[0] = j[1] / axis[1].length;
        j[1] -= j[0] * axis[1].length;
    }
    uint z = mine->corner[0] + j[0], y = mine->corner[1] + j[1], x = mine->corner[2] + j[2];
    bool exists = (z < axis[0].size) & (y < axis[1].size);
    UNROLL
    for (int i = 0; i < CONVOLVED_AXES; i++)
        exists &= j[i] - axis[i].first < axis[i].end - axis[i].first;

    uint at = mine->array_start + (z * axis[1].size + y) * axis[2].size + x;
    bool twin_exists = exists & (tiling->twin > 0) & (x + tiling->twin < axis[2].size);
    return (uint2)(exists & (x < axis[2].size) ? at : NOWHERE,
                   twin_exists ? at + tiling->twin : NOWHERE);
}
