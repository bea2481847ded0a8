#include "client/follow.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client/console.h"
#include "client/interrupt.h"
#include "client/job_text.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

constexpr double REDRAW_SECONDS = 0.1;
constexpr double QUIET_SECONDS = 2;

static char *describe_pace(const json_t *job)
{
    double percent = floor(100 * field_number(job, "progress")),
           eta = field_number(job, "eta_seconds");
    if (!field_is(job, "state", "running"))
        return field_text(job, "reason") ? text_format("waits: %s", field_text(job, "reason"))
                                         : text_copy(field_text(job, "state"));
    return eta > 0 ? text_format("%3.0f%%  ETA %s", percent, format_duration(fmax(eta, 1)).text)
                   : text_format("%3.0f%%", percent);
}

static void draw(const json_t *job)
{
    char *summary = job_summary(job), *pace = describe_pace(job);
    char *title = text_format("job %" PRId64 ", %s", field_integer(job, "id"), summary);
    console_progress(title, field_is(job, "state", "running") ? field_number(job, "progress") : -1,
                     pace);
    free(title);
    free(pace);
    free(summary);
}

/* Without a terminal there is no bar, but a long wait should not go unexplained. */
static void explain_wait(const json_t *job, char **explained)
{
    char *pace = describe_pace(job);
    if (field_is(job, "state", "running") || (*explained && strcmp(pace, *explained) == 0)) {
        free(pace);
        return;
    }
    say("job %" PRId64 " %s%s", field_integer(job, "id"), field_text(job, "reason") ? "" : "is ",
        pace);
    free(*explained);
    *explained = pace;
}

json_t *follow_job(struct link *link, int64_t id, struct watcher *watcher, struct error *error)
{
    double start = clock_seconds();
    char *explained = nullptr;
    json_t *job;
    for (;;) {
        double timeout = fmax(0, fmin(REDRAW_SECONDS, link->deadline - clock_seconds()));
        job = link_call(link, "wait",
                        json_pack("{sI sf}", "id", (json_int_t)id, "timeout", timeout), error);
        if (!job || job_has_ended(job) || interrupt_signal() || clock_seconds() >= link->deadline ||
            (watcher && !watcher->goes_on(watcher, job)))
            break;
        if (console_shows_progress())
            draw(job);
        else if (clock_seconds() - start > QUIET_SECONDS)
            explain_wait(job, &explained);
        json_decref(job);
    }
    console_clear_progress();
    free(explained);
    return job;
}
