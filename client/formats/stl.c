/* Binary STL, from the PLY file that is a mesh's result. */
#include <math.h>
#include <stdlib.h>

#include "client/formats/result.h"
#include "common/memory.h"

#define FACE_BYTES 13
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
    struct facet facet = {0};
    uint32_t indices[3];
    double sides[2][3], normal[3];
    memcpy(indices, face + 1, sizeof indices);
    for (int i = 0; i < 3; i++)
        memcpy((char *)&facet + sizeof facet.normal * (size_t)(i + 1),
               vertices + indices[i] * sizeof facet.normal, sizeof facet.normal);
    for (int i = 0; i < 2; i++)
        for (int axis = 0; axis < 3; axis++)
            sides[i][axis] = (double)facet.corners[i + 1][axis] - facet.corners[0][axis];
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = sides[0][(axis + 1) % 3] * sides[1][(axis + 2) % 3] -
                       sides[0][(axis + 2) % 3] * sides[1][(axis + 1) % 3];
    double length = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (int axis = 0; length > 0 && axis < 3; axis++)
        facet.normal[axis] = (float)(normal[axis] / length);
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
    for (const char *face = end - (size_t)header.facets * FACE_BYTES; written && face < end;) {
        size_t count = 0;
        for (; count < FACETS_AT_A_TIME && face < end; face += FACE_BYTES)
            facets[count++] = facet_of(vertices, face);
        written = output_write(output, facets, count * sizeof *facets, error);
    }
    free(facets);
    return written;
}
