#include "daemon/compute/volumes/cube_cases.h"

#include <assert.h>
#include <string.h>

constexpr int EDGE_CODES = 24;
constexpr int NO_EDGE = UINT8_MAX;

static uint8_t edge_between(unsigned a, unsigned b)
{
    return (uint8_t)((a & b) | (a ^ b) >> 1 << 3);
}

/* Anticlockwise, seen from outside the cube. */
static unsigned corner_of_face(unsigned face, unsigned turn)
{
    static const unsigned round[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    unsigned axis = face / 2, side = face % 2;
    const unsigned *at = round[(side ? turn : -turn) % 4];
    return side << axis | at[0] << (axis + 1) % 3 | at[1] << (axis + 2) % 3;
}

/* On each face the surface cuts off every run of inside corners. That rests on the face alone, so
 * the two cells that share it agree. */
static void link_edges(unsigned inside, uint8_t next[EDGE_CODES])
{
    memset(next, NO_EDGE, EDGE_CODES);
    for (unsigned face = 0; face < 6; face++) {
        for (unsigned turn = 0; turn < 4; turn++) {
            unsigned end = turn + 1;
            if (inside >> corner_of_face(face, turn) & 1 ||
                !(inside >> corner_of_face(face, end) & 1))
                continue;
            while (inside >> corner_of_face(face, end + 1) & 1)
                end++;
            next[edge_between(corner_of_face(face, turn), corner_of_face(face, turn + 1))] =
                edge_between(corner_of_face(face, end), corner_of_face(face, end + 1));
        }
    }
}

static bool share_face(unsigned a, unsigned b)
{
    return ~(a ^ b) & ~(1U << (a >> 3)) & ~(1U << (b >> 3)) & 7;
}

/* A diagonal that lay in a face could be the next cell's too, and so belong to four triangles. */
static unsigned apex_of(const uint8_t *loop, unsigned count)
{
    for (unsigned apex = 0;; apex++) {
        assert(apex < count);
        bool is_clear = true;
        for (unsigned i = 2; i + 1 < count; i++)
            is_clear &= !share_face(loop[apex], loop[(apex + i) % count]);
        if (is_clear)
            return apex;
    }
}

static void add_fan(uint8_t *row, const uint8_t *loop, unsigned count)
{
    unsigned apex = apex_of(loop, count);
    for (unsigned i = 1; i + 1 < count; i++) {
        assert(row[0] < MOST_TRIANGLES_IN_A_CELL);
        uint8_t *triangle = row + 1 + 3 * row[0]++;
        triangle[0] = loop[apex];
        triangle[1] = loop[(apex + i) % count];
        triangle[2] = loop[(apex + i + 1) % count];
    }
}

void find_cube_cases(uint8_t cases[CUBE_CASES][CASE_BYTES])
{
    memset(cases, 0, CUBE_CASES * CASE_BYTES);
    for (unsigned inside = 0; inside < CUBE_CASES; inside++) {
        uint8_t next[EDGE_CODES], loop[EDGE_CODES];
        link_edges(inside, next);
        for (uint8_t first = 0; first < EDGE_CODES; first++) {
            unsigned count = 0;
            for (uint8_t edge = first; next[edge] != NO_EDGE; count++) {
                loop[count] = edge;
                edge = next[edge];
                next[loop[count]] = NO_EDGE;
            }
            if (count > 0)
                add_fan(cases[inside], loop, count);
        }
    }
}
