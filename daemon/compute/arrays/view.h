/* An array on the device, seen transposed, reversed, rolled, cut or padded, without moving it. */
#ifndef GPUD_COMPUTE_ARRAYS_VIEW_H
#define GPUD_COMPUTE_ARRAYS_VIEW_H

#include "daemon/compute/arrays/engine.h"

struct view {
    enum slot slot;
    enum dtype dtype;
    int rank;
    struct view_axis axis[MAX_RANK];
    uint32_t offset;
    bool conjugate;
};

struct view view_of(enum slot slot, const struct array *array);

/* Axis i becomes what axis order[i] was; or the other way round. */
void view_permute(struct view *view, const int order[MAX_RANK]);
void view_unpermute(struct view *view, const int order[MAX_RANK]);

void view_reverse(struct view *view, int axis);

/* Whether its slot already holds it, in C order. */
bool view_is_plain(const struct view *view);

/* The slot that holds the view in C order as `dtype`: its own if it can, or else `target`.
 * `dtype` is a 64-bit integer, or in the engine's precision. A real one takes the real parts. */
enum slot view_gather(struct engine *engine, const struct view *view, enum dtype dtype,
                      enum slot target);

#endif
