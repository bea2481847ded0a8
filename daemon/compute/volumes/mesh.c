#include "daemon/compute/volumes/mesh.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/compute/volumes/cube_cases.h"
#include "daemon/compute/volumes/levels.h"

constexpr uint64_t USUAL_TRIANGLES = 16'000'000;
constexpr int LONGEST_HEADER = 512;

/* The bits go on for a row and a word, so that every cell's corners can be read. */
static struct mesh_pass pass_for(const struct volume *volume)
{
    const uint32_t *size = volume->lattice.size;
    struct mesh_pass pass = {volume->lattice, .row_words = howmany(size[0] + 2, 32)};
    pass.slab_words = pass.row_words * (size[1] + 2);
    pass.cell_words = pass.slab_words * (size[2] + 1);
    pass.words = pass.cell_words + pass.slab_words + pass.row_words + 1;
    return pass;
}

static size_t chunk_count(const struct mesh_pass *pass)
{
    return howmany(pass->cell_words, WORDS_IN_CHUNK);
}

uint64_t mesh_usual_triangles(const struct volume *volume)
{
    const uint32_t *size = volume->lattice.size;
    uint64_t cells = (uint64_t)(size[0] + 1) * (size[1] + 1) * (size[2] + 1);
    return MIN(cells * MOST_TRIANGLES_IN_A_CELL, MAX(USUAL_TRIANGLES, cells / 2));
}

/* The surface round a single voxel has the most vertices for its triangles: 6 for 8. */
uint64_t mesh_most_bytes(const struct mesh_request *request)
{
    return LONGEST_HEADER + request->most_triangles * (TRIANGLE_BYTES + VERTEX_BYTES * 6 / 8);
}

uint64_t mesh_memory(const struct volume *volume)
{
    struct mesh_pass pass = pass_for(volume);
    return 2 * sizeof(uint32_t) * pass.words + chunk_count(&pass) * sizeof(struct mesh_count) +
           CUBE_CASES * CASE_BYTES;
}

static void place(struct mesh_pass *pass, const struct volume *volume)
{
    struct basis basis = volume_basis(volume, &volume->array.placement);
    for (int column = 0; column < 4; column++) {
        struct vector vector = column < 3 ? basis.axes[column] : basis.origin;
        pass->to_space[0][column] = (float)vector.x;
        pass->to_space[1][column] = (float)vector.y;
        pass->to_space[2][column] = (float)vector.z;
    }
    pass->is_mirrored = determinant(&basis) < 0;
}

/* There are few enough chunks for the host, which needs the totals anyway. */
static void sum_chunks(struct mesh *mesh, struct device *device)
{
    size_t count = chunk_count(&mesh->pass);
    struct mesh_count *chunks = allocate(count, sizeof *chunks);
    device_read(device, mesh->chunks, 0, chunks, count * sizeof *chunks);
    for (struct mesh_count *chunk = chunks; chunk < chunks + count; chunk++) {
        struct mesh_count own = *chunk;
        *chunk = (struct mesh_count){(uint32_t)mesh->vertices, (uint32_t)mesh->triangles};
        mesh->vertices += own.vertices;
        mesh->triangles += own.triangles;
    }
    device_write(device, mesh->chunks, 0, chunks, count * sizeof *chunks);
    free(chunks);
}

bool mesh_count(struct mesh *mesh, struct volume *volume, struct error *error)
{
    const struct mesh_request *request = &mesh->request;
    struct device *device = volume->device;
    struct mesh_pass *pass = &mesh->pass;
    uint8_t cases[CUBE_CASES][CASE_BYTES];
    bool is_above = is_inside_above(volume, request->inside, request->level);
    if (!check_level(volume, request->level, is_above, error))
        return false;
    *pass = pass_for(volume);
    pass->ramp = (struct ramp){(float)request->level, is_above ? 1 : -1};
    place(pass, volume);
    volume_mend(volume, pass->ramp);

    mesh->bits = device_allocate(device, pass->words * sizeof(uint32_t));
    mesh->earlier = device_allocate(device, pass->cell_words * sizeof(uint32_t));
    mesh->chunks = device_allocate(device, chunk_count(pass) * sizeof(struct mesh_count));
    mesh->cases = device_allocate(device, sizeof cases);
    LAUNCH(device, volume_kernel(volume, "mesh_classify"), SMALL_SPANS(pass->words),
           BUFFER(mesh->bits), BUFFER(volume->values), VALUE(*pass));
    find_cube_cases(cases);
    device_write(device, mesh->cases, 0, cases, sizeof cases);
    LAUNCH(device, volume_kernel(volume, "mesh_count"), SMALL_SPANS(chunk_count(pass)),
           BUFFER(mesh->chunks), BUFFER(mesh->earlier), BUFFER(mesh->bits), BUFFER(mesh->cases),
           VALUE(*pass));
    sum_chunks(mesh, device);
    return mesh->triangles <= request->most_triangles ||
           FAIL(error, ERROR_FAILED,
                "the surface has %s triangles, and --max-triangles is %s; raise that, or smooth "
                "the volume",
                format_count(mesh->triangles).text, format_count(request->most_triangles).text);
}

/* Its comment is padded so that the vertices are aligned. */
static char *header_for(const struct mesh *mesh)
{
    char *elements = text_format(
        "element vertex %" PRIu64 "\nproperty float x\nproperty float y\nproperty float z\n"
        "element face %" PRIu64 "\nproperty list uchar int vertex_indices\nend_header\n",
        mesh->vertices, mesh->triangles);
    char *header = text_format("ply\nformat binary_little_endian 1.0\ncomment gpud, level %.9g",
                               mesh->request.level);
    text_append(&header, "%*s\n%s", (int)(-(strlen(header) + 1 + strlen(elements)) % sizeof(float)),
                "", elements);
    free(elements);
    return header;
}

void mesh_write(struct mesh *mesh, const struct volume *volume)
{
    struct device *device = volume->device;
    struct mesh_pass *pass = &mesh->pass;
    char *header = header_for(mesh);
    pass->vertex_offset = strlen(header);
    pass->triangle_offset = pass->vertex_offset + mesh->vertices * VERTEX_BYTES;
    mesh->file_bytes = pass->triangle_offset + mesh->triangles * TRIANGLE_BYTES;
    mesh->file = device_allocate(device, mesh->file_bytes);
    device_write(device, mesh->file, 0, header, strlen(header));
    LAUNCH(device, volume_kernel(volume, "mesh_write"), SMALL_SPANS(pass->cell_words),
           BUFFER(mesh->file), BUFFER(mesh->chunks), BUFFER(mesh->earlier), BUFFER(mesh->bits),
           BUFFER(mesh->cases), BUFFER(volume->values), VALUE(*pass));
    free(header);
}

void mesh_clear(struct mesh *mesh)
{
    device_release(mesh->bits);
    device_release(mesh->earlier);
    device_release(mesh->chunks);
    device_release(mesh->cases);
    device_release(mesh->file);
}
