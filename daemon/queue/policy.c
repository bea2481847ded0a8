#include "daemon/queue/policy.h"

static bool is_out_of_service(const struct candidate *device)
{
    return device->availability >= DEVICE_DOWN;
}

/* A job would rather wait for a healthy device than run on a suspect one. */
static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (is_out_of_service(a) != is_out_of_service(b))
        return is_out_of_service(b);
    if (a->suspect != b->suspect)
        return b->suspect;
    if (a->availability != b->availability)
        return a->availability < b->availability;
    if (a->is_cpu != b->is_cpu)
        return b->is_cpu;
    return a->compute_units > b->compute_units;
}

const struct candidate *policy_choose(const struct candidate *candidates, size_t count,
                                      struct room need, const char *wanted)
{
    const struct candidate *best = NULL;
    for (const struct candidate *device = candidates; device < candidates + count; device++) {
        bool suits = fits(need, device->capacity) && (!wanted || strcmp(wanted, device->id) == 0);
        if (suits && (!best || is_better(device, best)))
            best = device;
    }
    return best;
}
