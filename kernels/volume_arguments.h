/* What the host passes to the kernels on volumes. Both C and OpenCL C read this file.
 * Here x is the axis along which voxels are adjacent in memory, and their centres are at whole
 * coordinates. */
#ifndef GPUD_KERNELS_VOLUME_ARGUMENTS_H
#define GPUD_KERNELS_VOLUME_ARGUMENTS_H

#ifndef __OPENCL_VERSION__
#include "kernels/array_arguments.h"
#endif

#define LARGEST_SOUND 1e36f /* beyond it are the marks that stand for missing data */
#define BRICK 8             /* cells along the side of a brick, which so touches 9 voxels */
#define INNER_SAMPLES 16384
#define FACE_SAMPLES 3072
#define TILE 16 /* pixels along the side of a group's tile */
#define PALETTE_SIZE 1024
#define WORDS_IN_CHUNK 32
#define CASE_BYTES 16
#define VERTEX_BYTES 12 /* in a PLY file */
#define TRIANGLE_BYTES 13

struct lattice {
    uint32_t size[3], bricks[3];
};

struct extremes {
    float least, greatest;
};

struct volume_survey {
    uint32_t has_flaws; /* numbers that are not finite, or huge */
    float inner[INNER_SAMPLES], faces[FACE_SAMPLES];
};

/* A value's height is (value - base) * scale, and it is inside if that is above 0. */
struct ramp {
    float base, scale;
    uint32_t is_folded; /* the value's magnitude counts */
};

struct render_pass {
    struct lattice lattice;
    struct ramp ramp;
    /* The ray of a pixel goes through corner + column * right + row * down. */
    float corner[3], right[3], down[3];
    float forward[3], depth; /* a unit vector, and its length in space */
    float step;
    uint32_t rays_across, rays_down; /* in a pixel of a projection */
    float clip[4];                   /* a point is cut away if its product with this is above 0 */
    float to_view[3][3];             /* takes a gradient to right, up and towards the eye */
    float background[3];
    uint32_t width, height, channels, first_pixel, first_tile;
};

/* There is a bit for each voxel, and for a layer of outside ones all round them. */
struct mesh_pass {
    struct lattice lattice;
    struct ramp ramp;
    float to_space[3][4];
    uint32_t is_mirrored;
    uint32_t row_words, slab_words, words, cell_words;
    uint64_t vertex_offset, triangle_offset; /* in the file */
};

/* Of vertices and triangles; or of all those that come before. */
struct mesh_count {
    uint32_t vertices, triangles;
};

#endif
