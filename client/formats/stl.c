/* Binary STL, from the PLY file that is a mesh's result. */
#include <math.h>
#include <stdlib.h>

#include "client/formats/result.h"
#include "common/memory.h"
#include "common/vector.h"
#include "kernels/volume_arguments.h"

#define FACETS_AT_A_TIME 20000

struct __attribute__((packed)) stl_header {
    char title[80];
    uint32_t facets;
};

struct __attribute__((packed)) facet {
    float normal[3], corners[3][3];
    uint16_t attributes;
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

/* What follows the first of these words. */
static const char *after(const struct result *result, const char *words)
{
    return (const char *)memmem(result->bytes, result->size, words, strlen(words)) + strlen(words);
}

bool write_stl(const struct result *result, struct output *output, struct error *error)
{
    struct stl_header header = {"gpud mesh",
                                (uint32_t)strtoul(after(result, "element face "), NULL, 10)};
    const char *vertices = after(result, "end_header\n"),
               *end = (const char *)result->bytes + result->size;
    struct facet *facets = allocate(FACETS_AT_A_TIME, sizeof *facets);
    bool written = output_write(output, &header, sizeof header, error);
    for (const char *face = end - (size_t)header.facets * TRIANGLE_BYTES; written && face < end;) {
        size_t count = 0;
        for (; count < FACETS_AT_A_TIME && face < end; face += TRIANGLE_BYTES)
            facets[count++] = facet_of(vertices, face);
        written = output_write(output, facets, count * sizeof *facets, error);
    }
    free(facets);
    return written;
}
