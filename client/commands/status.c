/* status: shows one job. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "client/commands/commands.h"
#include "client/job_text.h"
#include "common/array.h"
#include "common/units.h"

#define LABEL "%-12s"

static void show_text(const char *label, const json_t *job, const char *key)
{
    if (field_text(job, key))
        print_line(LABEL "%s", label, field_text(job, key));
}

static void show_time(const char *label, const json_t *job, const char *key,
                      struct label (*format)(double))
{
    if (field_number(job, key) > 0)
        print_line(LABEL "%s", label, format(field_number(job, key)).text);
}

static void show_step(const char *label, const json_t *job, const char *key)
{
    if (field_integer(job, key) > 0)
        print_line(LABEL "step %" PRId64, label, field_integer(job, key));
}

static void show_array(const json_t *job)
{
    struct array array;
    struct error none;
    if (!array_from_json(json_object_get(job, "array"), &array, &none))
        return;
    print_line(LABEL "%s %s", "array", dtype_name(array.dtype), format_shape(&array).text);
    if (array.rate > 0)
        print_line(LABEL "%.10g Hz", "sample rate", array.rate);
}

static void show(const json_t *job)
{
    char *summary = job_summary(job);
    print_line(LABEL "%" PRId64 ", %s", "job", field_integer(job, "id"), summary);
    free(summary);
    show_text("name", job, "name");
    show_text("user", job, "user");
    if (field_integer(job, "priority") != 0)
        print_line(LABEL "%" PRId64, "priority", field_integer(job, "priority"));
    print_line(LABEL "%s%s", "state", field_text(job, "state"),
               field_flag(job, "verified") ? ", verified" : "");
    show_text("reason", job, "reason");
    show_text("device", job, "device");
    show_array(job);
    if (field_integer(job, "result_size") > 0) {
        print_line(LABEL "%s", "result",
                   format_size((uint64_t)field_integer(job, "result_size")).text);
    } else {
        print_line(LABEL "%.0f%%", "progress", floor(100 * field_number(job, "progress")));
        show_step("checkpoint", job, "checkpoint_step");
    }
    show_step("resumed at", job, "resumed_from_step");
    show_time("time left", job, "eta_seconds", format_duration);
    show_time("computed", job, "compute_seconds", format_duration);
    show_time("time limit", job, "time_limit", format_duration);
    show_time("submitted", job, "submitted_at", format_date);
    show_time("finished", job, "finished_at", format_date);
}

enum exit_status command_status(const struct invocation *invocation, struct link *link)
{
    struct error error;
    return report(invocation, link_call_on_job(link, "status", invocation->ids[0], &error), show,
                  &error);
}
