/* Moves runs of elements between arrays and an item's own memory. Their size in bytes is known when
 * this is compiled, and so are the offsets, so that on a GPU a run stays in registers. */

/* An item alone in its group loops over a long run, for the compiler to make vectors of. */
#if ITEMS == 1
#define UNROLL_RUN
#define LANES_AT(site) ((site)->lanes)
#else
#define UNROLL_RUN UNROLL
#define LANES_AT(site) RUN
#endif
#define FOR_LANES(lane, site) UNROLL_RUN for (uint lane = 0; lane < LANES_AT(site); lane++)

/* Where a run is. Its lanes after the first `lanes` are beyond the end of the row. */
struct site {
    const struct map_pass *pass;
    global const void *inputs[MAX_INPUTS];
    global const uint4 *constants;
    uint indices[AXES], position, lanes;
};

/* An element or a chunk of them travels in the low bytes of a uint4. */
#define DEFINE_ACCESS(space)                                                                       \
    INLINE uint4 read_##space(space const void *data, uint at, const uint size)                    \
    {                                                                                              \
        return size == 1   ? (uint4)(((space const uchar *)data)[at])                              \
               : size == 2 ? (uint4)(((space const ushort *)data)[at])                             \
               : size == 4 ? (uint4)(((space const uint *)data)[at])                               \
               : size == 8 ? as_uint2(((space const ulong *)data)[at]).xyxy                        \
                           : ((space const uint4 *)data)[at];                                      \
    }                                                                                              \
                                                                                                   \
    INLINE void write_##space(space void *data, uint at, const uint size, uint4 bits)              \
    {                                                                                              \
        if (size == 1)                                                                             \
            ((space uchar *)data)[at] = bits.x;                                                    \
        else if (size == 2)                                                                        \
            ((space ushort *)data)[at] = bits.x;                                                   \
        else if (size == 4)                                                                        \
            ((space uint *)data)[at] = bits.x;                                                     \
        else if (size == 8)                                                                        \
            ((space ulong *)data)[at] = as_ulong(bits.xy);                                         \
        else                                                                                       \
            ((space uint4 *)data)[at] = bits;                                                      \
    }

DEFINE_ACCESS(global)
DEFINE_ACCESS(private)

#define CHUNK_BYTES(size) (RUN * (size) < 16 ? RUN * (size) : 16)

INLINE void load_aligned(private void *run, global const void *data, uint at, const uint size)
{
    const uint bytes = CHUNK_BYTES(size), each = bytes / size;
    UNROLL
    for (uint chunk = 0; chunk < RUN / each; chunk++) {
        uint4 bits = read_global(data, at / each + chunk, bytes);
        uint words[4] = {bits.x, bits.y, bits.z, bits.w};
        UNROLL
        for (uint i = 0; i < each; i++) {
            uint word = i * size / 4;
            write_private(run, chunk * each + i, size,
                          (uint4)(words[word] >> i * size % 4 * 8, words[word | 1], bits.zw));
        }
    }
}

INLINE void store_aligned(global void *data, uint at, private const void *run, const uint size)
{
    const uint bytes = CHUNK_BYTES(size), each = bytes / size;
    UNROLL
    for (uint chunk = 0; chunk < RUN / each; chunk++) {
        uint4 bits = read_private(run, chunk * each, size);
        uint words[4] = {bits.x, size < 8 ? 0 : bits.y, size < 16 ? 0 : bits.z,
                         size < 16 ? 0 : bits.w};
        UNROLL
        for (uint i = 1; i < each; i++) {
            bits = read_private(run, chunk * each + i, size);
            words[i * size / 4] |= bits.x << i * size % 4 * 8;
            words[3] |= size == 8 ? bits.y : 0;
        }
        write_global(data, at / each + chunk, bytes,
                     (uint4)(words[0], words[1], words[2], words[3]));
    }
}

INLINE bool is_aligned(uint at, const uint size)
{
    return ITEMS > 1 && at % (CHUNK_BYTES(size) / size) == 0;
}

/* The index that stands in for index + offset. With EDGE_ZERO it may be beyond the axis. */
INLINE uint within_edges(uint index, int offset, uint length)
{
    uint moved = index + offset;
    if (EDGE == EDGE_ZERO || moved < length)
        return moved;
    if (EDGE == EDGE_CLAMP)
        return offset < 0 ? 0 : length - 1;
    return offset < 0 ? length - 1 - ~moved % length : moved % length;
}

struct row {
    global const void *data;
    uint start, stride, length; /* a row beyond the edge has the length 0 */
};

INLINE uint4 element_of(struct row row, uint index, int offset, const uint size)
{
    uint moved = within_edges(index, offset, row.length);
    return EDGE != EDGE_ZERO || moved < row.length
               ? read_global(row.data, row.start + moved * row.stride, size)
               : (uint4)0;
}

INLINE struct row row_beside(const struct site *site, const uint input, const int *offsets)
{
    const struct map_pass *pass = site->pass;
    struct row row = {site->inputs[input], 0, pass->strides[input][0], pass->lengths[0].value};
    UNROLL
    for (uint axis = 1; axis < AXES; axis++) {
        uint index = site->indices[axis], length = pass->lengths[axis].value;
        if (offsets[axis] != 0) {
            index = within_edges(index, offsets[axis], length);
            row.length = EDGE != EDGE_ZERO || index < length ? row.length : 0;
        }
        row.start += index * pass->strides[input][axis];
    }
    return row;
}

/* The run at `offsets` from the site's, with `before` and `after` more elements of its row. */
INLINE void load_window(private void *window, const uint size, const struct site *site,
                        const uint input, const int *offsets, const uint before, const uint after)
{
    struct row row = row_beside(site, input, offsets);
  private
    void *run = (private uchar *)window + before * size;
    uint index = site->indices[0], first = index + offsets[0];
    bool is_plain = row.stride == 1 && first < row.length && row.length - first >= LANES_AT(site);
    if (is_plain && is_aligned(row.start + first, size)) {
        load_aligned(run, row.data, row.start + first, size);
    } else if (is_plain) {
        global const void *start =
            (global const uchar *)row.data + (ulong)(row.start + first) * size;
        FOR_LANES(lane, site)
        write_private(run, lane, size, read_global(start, lane, size));
    } else {
        FOR_LANES(lane, site)
        write_private(run, lane, size, element_of(row, index, offsets[0] + (int)lane, size));
    }
    UNROLL
    for (uint i = 0; i < before; i++)
        write_private(window, i, size,
                      element_of(row, index, offsets[0] + (int)(i - before), size));
    UNROLL
    for (uint i = 0; i < after; i++)
        write_private(run, LANES_AT(site) + i, size,
                      element_of(row, index, offsets[0] + (int)(LANES_AT(site) + i), size));
}

INLINE void store_run(global void *result, private const void *run, const uint size,
                      const struct site *site)
{
    global void *start = (global uchar *)result + (ulong)site->position * size;
    if (site->lanes == RUN && is_aligned(site->position, size)) {
        store_aligned(result, site->position, run, size);
        return;
    }
    FOR_LANES(lane, site)
    if (lane < site->lanes)
        write_global(start, lane, size, read_private(run, lane, size));
}

/* `axis` counts from the first, as users do. */
INLINE int index_along(const struct site *site, uint axis, uint lane)
{
    uint turned = site->pass->rank - 1 - axis, index = 0;
    UNROLL
    for (uint i = 0; i < AXES; i++)
        index = i == turned ? site->indices[i] : index;
    return index + (turned == 0 ? lane : 0);
}

INLINE float from_half(ushort bits)
{
    return vload_half(0, (private const half *)&bits);
}

INLINE ushort to_half(float value)
{
    ushort bits;
    vstore_half_rte(value, 0, (private half *)&bits);
    return bits;
}
