/* Binary STL, from the PLY file that is a mesh's result. */
#include <math.h>
#include <stdlib.h>

#include "client/formats/pieces.h"
#include "client/formats/result.h"
#include "common/files.h"
#include "common/vector.h"
#include "kernels/volume_arguments.h"

constexpr int FACETS_IN_PIECE = 10240;

struct [[gnu::packed]] stl_header {
    char title[80];
    uint32_t facets;
};

struct [[gnu::packed]] facet {
    float normal[3], corners[3][3];
    uint16_t attributes;
};

struct ply {
    const char *vertices, *faces;
};

static struct facet facet_of(const char *vertices, const char *face)
{
    uint32_t indices[3];
    float corners[3][3];
    struct vector points[3];
    memcpy(indices, face + 1, sizeof indices);
    for (int i = 0; i < 3; i++) {
        memcpy(corners[i], vertices + (size_t)indices[i] * VERTEX_BYTES, VERTEX_BYTES);
        points[i] = (struct vector){corners[i][0], corners[i][1], corners[i][2]};
    }
    struct vector normal = cross(moved(points[1], -1, points[0]), moved(points[2], -1, points[0]));
    double length = sqrt(dot(normal, normal));
    normal = scaled(normal, length > 0 ? 1 / length : 0);
    struct facet facet = {{(float)normal.x, (float)normal.y, (float)normal.z}};
    memcpy((char *)&facet + sizeof facet.normal, corners, sizeof corners);
    return facet;
}

static size_t make_facets(const void *context, size_t first, size_t count, void *piece)
{
    const struct ply *ply = context;
    struct facet *facets = piece;
    for (size_t i = 0; i < count; i++)
        facets[i] = facet_of(ply->vertices, ply->faces + (first + i) * TRIANGLE_BYTES);
    return count * sizeof *facets;
}

/* What follows the first of these words. */
static const char *after(const struct result *result, const char *words)
{
    return (const char *)memmem(result->bytes, result->size, words, strlen(words)) + strlen(words);
}

bool write_stl(const struct result *result, struct output *output, struct error *error)
{
    size_t count = strtoul(after(result, "element face "), nullptr, 10);
    struct stl_header header = {"gpud mesh", (uint32_t)count};
    struct ply ply = {after(result, "end_header\n"),
                      (const char *)result->bytes + result->size - count * TRIANGLE_BYTES};
    struct pieces pieces = {make_facets, &ply, count, FACETS_IN_PIECE,
                            FACETS_IN_PIECE * sizeof(struct facet)};
    if (output->temporary)
        hint_file_size(output->descriptor, sizeof header + count * sizeof(struct facet));
    return output_write(output, &header, sizeof header, error) &&
           write_pieces(&pieces, output, error);
}
