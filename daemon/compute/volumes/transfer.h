/* What a composite or a surface shows of a volume's values, and in which colours. */
#ifndef GPUD_COMPUTE_VOLUMES_TRANSFER_H
#define GPUD_COMPUTE_VOLUMES_TRANSFER_H

#include "common/colormap.h"
#include "daemon/compute/volumes/volume.h"

constexpr int MAX_OPACITIES = 64;

/* A number that is NaN, or a list that is empty, is left to the volume. */
struct transfer_request {
    enum inside inside;
    double level, range[2];
    struct colormap colormap;
    double opacities[MAX_OPACITIES]; /* of a voxel's thickness, at even steps through the range */
    size_t opacity_count;
};

struct transfer {
    struct ramp ramp;
    bool has_labels; /* whose order says nothing of how much they matter */
};

/* It may blank a scanner's padding in the volume. It fails if nothing is inside the level. */
bool transfer_choose(struct transfer *transfer, const struct transfer_request *request,
                     struct volume *volume, bool is_composite, struct error *error);

/* Red, green, blue, and the absorption in a unit of length. `side` is the volume's longest in
 * those. */
void transfer_palette(const struct transfer *transfer, const struct transfer_request *request,
                      double side, float palette[PALETTE_SIZE][4]);

#endif
