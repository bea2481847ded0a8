#include "client/solo/patience.h"

#include <math.h>

#include "common/clock.h"
#include "common/units.h"

constexpr double MOST_STUCK_SECONDS = 15;
constexpr double LONGEST_GAP_SECONDS = 1; /* the rest of a longer one was spent suspended */

struct patience patience_for(double time_limit)
{
    return (struct patience){time_limit, clock_seconds()};
}

/* A first start compiles the kernels, which may take minutes. */
static bool has_a_device_starting(struct link *link)
{
    struct error ignored;
    json_t *devices = link_call(link, "devices", json_object(), &ignored);
    bool is_starting = false;
    for (size_t i = 0; i < json_array_size(devices); i++)
        is_starting |= field_is(json_array_get(devices, i), "health", "starting");
    json_decref(devices);
    return is_starting;
}

bool patience_lasts(struct patience *patience, struct link *link, const json_t *job,
                    struct error *error)
{
    if (patience->time_limit > 0 && field_number(job, "compute_seconds") >= patience->time_limit)
        return FAIL(error, ERROR_FAILED,
                    "it reached its time limit of %s; with a longer one it goes on",
                    format_duration(patience->time_limit).text);

    double gap = fmin(clock_seconds() - patience->looked_at, LONGEST_GAP_SECONDS);
    patience->looked_at = clock_seconds();
    if (field_integer(job, "checkpoint_step") > patience->step) {
        patience->step = field_integer(job, "checkpoint_step");
        patience->stuck_seconds = 0;
    }
    const char *hindrance = field_text(job, "reason");
    if (!hindrance || has_a_device_starting(link))
        return true;
    patience->stuck_seconds += gap;
    return patience->stuck_seconds < MOST_STUCK_SECONDS ||
           FAIL(error, ERROR_FAILED, "giving up, since the job gets no further: %s", hindrance);
}
