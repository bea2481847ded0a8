/* An orthographic view of a volume, with z up. At azimuth and elevation 0 it looks from +x, with y
 * to the right. */
#ifndef GPUD_COMPUTE_VOLUMES_CAMERA_H
#define GPUD_COMPUTE_VOLUMES_CAMERA_H

#include "daemon/compute/volumes/volume.h"

constexpr int MOST_RAYS_ALONG_PIXEL = 16;

struct shot {
    uint32_t width, height;
    double azimuth, elevation; /* in degrees */
    uint32_t frames;           /* of one turn about z; 0 for a single picture */
    double zoom;
    /* What lies further along the normal is cut away. At the offset 0 the plane halves the volume,
     * and at -1 and 1 it touches it. A zero normal cuts nothing. */
    struct vector clip_normal;
    double clip_offset;
};

struct camera {
    struct shot shot;
    struct basis basis; /* with the volume's centre at 0, and 1 as its finest spacing */
    struct vector target;
    double pixel; /* its side in space */
};

/* Frames the bricks that reach above the ramp's base, or with nullptr just the whole volume. */
struct camera camera_for(const struct shot *shot, const struct volume *volume,
                         const struct ramp *ramp);

/* Fills in the pass's size, vectors and clipping plane. */
void camera_aim(const struct camera *camera, uint32_t frame, struct render_pass *pass);

#endif
