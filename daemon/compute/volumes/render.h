/* Pictures of a volume, by casting rays. */
#ifndef GPUD_COMPUTE_VOLUMES_RENDER_H
#define GPUD_COMPUTE_VOLUMES_RENDER_H

#include "daemon/compute/volumes/camera.h"
#include "daemon/compute/volumes/transfer.h"

constexpr double SHORTEST_STEP = 0.05;

enum render_mode { RENDER_COMPOSITE, RENDER_MIP, RENDER_SURFACE };

struct render_request {
    enum render_mode mode;
    struct shot shot;
    struct transfer_request transfer;
    double step; /* in voxels; NaN leaves it to the picture's size */
    uint32_t background;
    bool is_transparent;
};

/* Starts zeroed, but for its request. */
struct render {
    struct render_request request;
    struct camera camera;
    struct render_pass pass;
    cl_mem palette, pictures;
    uint32_t frames_done, tiles_done;
};

/* (frames, height, width, channels), without the first for one picture, or the last for a mip. */
struct array render_result(const struct render_request *request);
double render_work(const struct render_request *request, const struct volume *volume);

/* The volume has been surveyed. It fails if a surface would be empty. */
bool render_prepare(struct render *render, struct volume *volume, struct error *error);

/* Queues some more of the work, and tells whether any is left. */
bool render_advance(struct render *render, const struct volume *volume);
double render_progress(const struct render *render);
void render_clear(struct render *render);

#endif
