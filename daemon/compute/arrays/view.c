#include "daemon/compute/arrays/view.h"

struct view view_of(enum slot slot, const struct array *array)
{
    struct view view = {slot, array->dtype, array->rank};
    uint32_t stride = 1;
    for (int turn = 0; turn < array->rank; turn++) {
        int axis = array->fortran_order ? turn : array->rank - 1 - turn;
        uint32_t length = (uint32_t)array->shape[axis];
        view.axis[axis] = (struct view_axis){length, length, 0, stride};
        stride *= length;
    }
    return view;
}

void view_permute(struct view *view, const int order[MAX_RANK])
{
    const struct view before = *view;
    for (int i = 0; i < view->rank; i++)
        view->axis[i] = before.axis[order[i]];
}

void view_unpermute(struct view *view, const int order[MAX_RANK])
{
    const struct view before = *view;
    for (int i = 0; i < view->rank; i++)
        view->axis[order[i]] = before.axis[i];
}

void view_reverse(struct view *view, int axis)
{
    view->offset += (view->axis[axis].length - 1) * view->axis[axis].stride;
    view->axis[axis].stride = -view->axis[axis].stride;
}

static bool is_whole(struct view_axis axis)
{
    return axis.size == axis.length && axis.shift == 0;
}

/* Axes that run on into each other become one, since each costs the kernel a division. */
static struct gather_pass pass_for(const struct view *view)
{
    struct gather_pass pass = {.axis = {{1, 1, 0, 1}},
                               .rank = 1,
                               .offset = view->offset,
                               .count = 1,
                               .from = view->dtype,
                               .conjugate = view->conjugate && is_complex(view->dtype)};
    for (int i = view->rank - 1; i >= 0; i--) {
        struct view_axis outer = view->axis[i], *inner = &pass.axis[pass.rank - 1];
        pass.count *= outer.size;
        if (outer.size == 1)
            pass.offset += outer.shift * outer.stride;
        else if (inner->size == 1)
            *inner = outer;
        else if (is_whole(*inner) && outer.stride == inner->stride * inner->size)
            *inner = (struct view_axis){outer.size * inner->size, outer.length * inner->size,
                                        outer.shift * inner->size, inner->stride};
        else
            pass.axis[pass.rank++] = outer;
    }
    return pass;
}

bool view_is_plain(const struct view *view)
{
    struct gather_pass pass = pass_for(view);
    const struct view_axis *only = pass.axis;
    return pass.rank == 1 && pass.offset == 0 && !pass.conjugate && only->stride == 1 &&
           only->shift == 0 && only->size <= only->length;
}

enum slot view_gather(struct engine *engine, const struct view *view, enum dtype dtype,
                      enum slot target)
{
    if (dtype == view->dtype && view_is_plain(view))
        return view->slot;
    struct gather_pass pass = pass_for(view);
    pass.to = dtype;
    RUN(engine, PROGRAM_ELEMENTS, "gather", SPANS(pass.count),
        WRITES(engine, target, pass.count * dtype_size(dtype)), READS(engine, view->slot),
        VALUE(pass));
    return target;
}
