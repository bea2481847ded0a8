/* Marching cubes on a bit for each voxel, 32 cells at a time. A word's vertices lie on the edges
 * that start at its voxels: first those along x, then y, then z. Each is shared by its triangles.
 */

#define LEAST_SHARE (1 / 256.0f) /* keeps the vertices round a voxel apart */

/* Of the word's first bit, which is -1 in the layer outside. */
INLINE int3 first_voxel(const struct mesh_pass *pass, uint word)
{
    uint3 at = place_in(word, pass->row_words, pass->lattice.size[1] + 2);
    return (int3)(32 * at.x, at.y, at.z) - 1;
}

INLINE bool is_voxel(const struct mesh_pass *pass, int3 at)
{
    return all(as_uint3(at) < size_of(&pass->lattice));
}

OUTLINE_ON_CPU uint inside_bits(global const float *values, const struct mesh_pass *pass, uint word)
{
    int3 at = first_voxel(pass, word);
    if (!is_voxel(pass, (int3)(0, at.yz)))
        return 0;
    global const float *row = values + voxel_index(&pass->lattice, (uint3)(0, as_uint2(at.yz)));
    uint bits = 0, length = pass->lattice.size[0];
    UNROLL_ON_GPU
    for (uint bit = 0; bit < 32; bit++) {
        uint x = at.x + bit;
        bits |= (uint)(x < length && height_of(pass->ramp, row[x]) > 0) << bit;
    }
    return bits;
}

KERNEL mesh_classify(global uint *restrict bits, global const float *restrict values,
                     struct mesh_pass pass)
{
    FOR_SPAN_OF (word, SMALL_SPAN, (uint)get_group_id(0), pass.words)
        bits[word] = inside_bits(values, &pass, word);
}

/* The bits of one corner of a word's cells. Bits 0 to 2 of `corner` are its x, y and z. */
INLINE uint corner_bits(global const uint *bits, const struct mesh_pass *pass, uint word,
                        uint corner)
{
    bits += word + (corner & 2 ? pass->row_words : 0) + (corner & 4 ? pass->slab_words : 0);
    return corner & 1 ? upsample(bits[1], bits[0]) >> 1 : bits[0];
}

INLINE uint crossed_edges(global const uint *bits, const struct mesh_pass *pass, uint word,
                          uint axis)
{
    return bits[word] ^ corner_bits(bits, pass, word, 1 << axis);
}

struct cells {
    uint corners[8];
    uint crossed; /* those that are neither all inside nor all outside */
};

INLINE struct cells cells_of(global const uint *bits, const struct mesh_pass *pass, uint word)
{
    struct cells cells = {{0}};
    UNROLL
    for (uint corner = 0; corner < 8; corner++) {
        cells.corners[corner] = corner_bits(bits, pass, word, corner);
        cells.crossed |= cells.corners[corner] ^ cells.corners[0];
    }
    return cells;
}

/* Clears the bit too. */
INLINE uint take_lowest_bit(uint *bits)
{
    uint bit = 31 - clz(*bits & -*bits);
    *bits &= *bits - 1;
    return bit;
}

/* Its number of triangles, and their edges (compute/volumes/cube_cases.h). */
INLINE global const uchar *case_of(global const uchar *cases, const struct cells *cells, uint bit)
{
    uint inside = 0;
    UNROLL
    for (uint corner = 0; corner < 8; corner++)
        inside |= (cells->corners[corner] >> bit & 1) << corner;
    return cases + inside * CASE_BYTES;
}

OUTLINE_ON_CPU struct mesh_count count_chunk(global ushort2 *earlier, global const uint *bits,
                                             global const uchar *cases,
                                             const struct mesh_pass *pass, uint chunk)
{
    struct mesh_count count = {0, 0};
    for (uint word = chunk * WORDS_IN_CHUNK;
         word < min((chunk + 1) * WORDS_IN_CHUNK, pass->cell_words); word++) {
        earlier[word] = (ushort2)(count.vertices, count.triangles);
        struct cells cells = cells_of(bits, pass, word);
        UNROLL
        for (uint axis = 0; axis < 3; axis++)
            count.vertices += popcount(cells.corners[0] ^ cells.corners[1 << axis]);
        while (cells.crossed)
            count.triangles += *case_of(cases, &cells, take_lowest_bit(&cells.crossed));
    }
    return count;
}

/* `earlier` counts what comes before each word in its chunk. */
KERNEL mesh_count(global struct mesh_count *chunks, global ushort2 *earlier,
                  global const uint *bits, global const uchar *cases, struct mesh_pass pass)
{
    FOR_SPAN_OF (chunk, SMALL_SPAN, (uint)get_group_id(0),
                 (pass.cell_words + WORDS_IN_CHUNK - 1) / WORDS_IN_CHUNK)
        chunks[chunk] = count_chunk(earlier, bits, cases, &pass, chunk);
}

struct mesh {
    const struct mesh_pass *pass;
    global uchar *file;
    global const struct mesh_count *chunks;
    global const ushort2 *earlier;
    global const uint *bits;
    global const uchar *cases;
    global const float *values;
};

INLINE struct mesh_count count_before(const struct mesh *mesh, uint word)
{
    struct mesh_count chunk = mesh->chunks[word / WORDS_IN_CHUNK];
    ushort2 within = mesh->earlier[word];
    return (struct mesh_count){chunk.vertices + within.x, chunk.triangles + within.y};
}

/* The surface is closed at the volume's faces, half a voxel beyond the outermost centres. */
INLINE float3 crossing(const struct mesh *mesh, int3 from, int3 along)
{
    const struct mesh_pass *pass = mesh->pass;
    float share = 0.5f;
    if (is_voxel(pass, from) && is_voxel(pass, from + along)) {
        float here = mesh->values[voxel_index(&pass->lattice, as_uint3(from))];
        float there = mesh->values[voxel_index(&pass->lattice, as_uint3(from + along))];
        share = fmin(fmax((pass->ramp.base - here) / (there - here), LEAST_SHARE), 1 - LEAST_SHARE);
    }
    return convert_float3(from) + share * convert_float3(along);
}

INLINE void write_vertices(const struct mesh *mesh, uint word, uint first)
{
    const struct mesh_pass *pass = mesh->pass;
    global float *next =
        (global float *)(mesh->file + pass->vertex_offset + (ulong)first * VERTEX_BYTES);
    for (uint axis = 0; axis < 3; axis++) {
        for (uint edges = crossed_edges(mesh->bits, pass, word, axis); edges;) {
            int3 from = first_voxel(pass, word) + (int3)(take_lowest_bit(&edges), 0, 0);
            float3 point = crossing(mesh, from, (int3)(axis == 0, axis == 1, axis == 2));
            UNROLL
            for (uint row = 0; row < 3; row++)
                *next++ = dot(vector_of(pass->to_space[row]), point) + pass->to_space[row][3];
        }
    }
}

INLINE uint vertex_on(const struct mesh *mesh, uint word, uint bit, uint edge)
{
    const struct mesh_pass *pass = mesh->pass;
    bit += edge & 1;
    word += bit / 32 + (edge & 2 ? pass->row_words : 0) + (edge & 4 ? pass->slab_words : 0);
    uint vertex = count_before(mesh, word).vertices, axis = edge >> 3;
    for (uint other = 0; other < axis; other++)
        vertex += popcount(crossed_edges(mesh->bits, pass, word, other));
    return vertex + popcount(crossed_edges(mesh->bits, pass, word, axis) & ((1U << bit % 32) - 1));
}

OUTLINE_ON_CPU void write_word(const struct mesh *mesh, uint word)
{
    const struct mesh_pass *pass = mesh->pass;
    struct cells cells = cells_of(mesh->bits, pass, word);
    if (!cells.crossed)
        return;
    struct mesh_count before = count_before(mesh, word);
    write_vertices(mesh, word, before.vertices);
    global uchar *next =
        mesh->file + pass->triangle_offset + (ulong)before.triangles * TRIANGLE_BYTES;
    while (cells.crossed) {
        uint bit = take_lowest_bit(&cells.crossed);
        global const uchar *edges = case_of(mesh->cases, &cells, bit);
        for (uint left = *edges++; left > 0; left--, edges += 3, next += TRIANGLE_BYTES) {
            *next = 3;
            for (uint i = 0; i < 3; i++)
                vstore4(as_uchar4(vertex_on(mesh, word, bit, edges[pass->is_mirrored ? 2 - i : i])),
                        i, next + 1);
        }
    }
}

/* `chunks` now counts what comes before each. */
KERNEL mesh_write(global uchar *file, global const struct mesh_count *chunks,
                  global const ushort2 *earlier, global const uint *bits, global const uchar *cases,
                  global const float *values, struct mesh_pass pass)
{
    struct mesh mesh = {&pass, file, chunks, earlier, bits, cases, values};
    FOR_SPAN_OF (word, SMALL_SPAN, (uint)get_group_id(0), pass.cell_words)
        write_word(&mesh, word);
}
