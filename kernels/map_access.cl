/* Finds and reads the elements of a run, and those beside it. Their size in bytes is known when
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

/* A CPU's compiler would take minutes over a long expression with all its functions written out. */
#if IS_LONG
#define OUTLINE_IF_LONG OUTLINE_ON_CPU
#else
#define OUTLINE_IF_LONG INLINE
#endif

/* Where a run is. Its lanes after the first `lanes` are not its own, or beyond the row. */
struct site {
    const struct map_pass *pass;
    global const void *inputs[MAX_INPUTS];
    global const uint4 *constants;
    uint indices[MAX_RANK], position, lanes;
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

/* Whether the run lies side by side in memory, and within its row. */
INLINE bool is_plain(struct row row, uint first, uint lanes)
{
    return row.stride == 1 && first < row.length && row.length - first >= lanes;
}

/* A product, since choosing among the indices would keep them out of a GPU's registers. */
INLINE int index_along(const struct site *site, const uint name, uint lane)
{
    const uint *is_along = site->pass->is_along[name];
    uint index = lane * is_along[0];
    UNROLL
    for (uint axis = 0; axis < AXES; axis++)
        index += site->indices[axis] * is_along[axis];
    return index;
}

INLINE float from_half(ushort bits)
{
    return vload_half(0, (private const half *)&bits);
}
