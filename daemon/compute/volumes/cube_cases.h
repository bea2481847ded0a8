/* The triangles of marching cubes, worked out so that the surface is closed and has no seams. */
#ifndef GPUD_COMPUTE_VOLUMES_CUBE_CASES_H
#define GPUD_COMPUTE_VOLUMES_CUBE_CASES_H

#include "kernels/volume_arguments.h"

constexpr int CUBE_CASES = 256;
constexpr int MOST_TRIANGLES_IN_A_CELL = 5;

/* A case has a bit for each corner that is inside, and a corner has one each for x, y and z.
 * Its row is the number of triangles and then three edges for each, anticlockwise from outside.
 * An edge is its lower corner, plus 8 times its axis. */
void find_cube_cases(uint8_t cases[CUBE_CASES][CASE_BYTES]);

#endif
