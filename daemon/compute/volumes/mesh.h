/* The closed surface round the inside of a level, as a binary PLY file on the device. */
#ifndef GPUD_COMPUTE_VOLUMES_MESH_H
#define GPUD_COMPUTE_VOLUMES_MESH_H

#include "daemon/compute/volumes/volume.h"

constexpr int MAX_TRIANGLES = 2'000'000'000; /* PLY's indices are signed 32-bit numbers */

struct mesh_request {
    double level;
    enum inside inside;
    uint64_t most_triangles;
};

/* Starts zeroed, but for its request. */
struct mesh {
    struct mesh_request request;
    struct mesh_pass pass;
    uint64_t vertices, triangles, file_bytes;
    cl_mem bits, earlier, chunks, cases, file;
};

/* Enough for any surface in a small volume, and any but that of noise in a large one. */
uint64_t mesh_usual_triangles(const struct volume *volume);
uint64_t mesh_most_bytes(const struct mesh_request *request);

/* Without the file. */
uint64_t mesh_memory(const struct volume *volume);

/* The volume has been surveyed. It fails if there are no triangles, or too many. */
bool mesh_count(struct mesh *mesh, struct volume *volume, struct error *error);
void mesh_write(struct mesh *mesh, const struct volume *volume);
void mesh_clear(struct mesh *mesh);

#endif
