/* bench: times a job on each device, or pi over a ladder of digit counts.
 * The jobs queue like any others, and the daemon keeps their times for `stats`. */
#include <math.h>
#include <stdlib.h>

#include "client/commands/commands.h"
#include "client/follow.h"
#include "client/interrupt.h"
#include "client/job_order.h"
#include "client/job_text.h"
#include "client/times.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

constexpr int DEFAULT_RUNS = 3;
constexpr double LONGEST_RUNG_SECONDS = 5; /* as foreseen from the rung before */

static const int64_t ladder[] = {10'000,      100'000,     1'000'000,    10'000'000,
                                 100'000'000, 270'000'000, 1'000'000'000};

struct bench {
    struct link *link;
    struct job_order order;
    int64_t runs;
    json_t *times;
};

static void discard(struct link *link, int64_t id, const json_t *job)
{
    struct error ignored;
    if (!job_has_ended(job))
        json_decref(link_call_on_job(link, "cancel", id, &ignored));
    json_decref(link_call_on_job(link, "rm", id, &ignored));
}

/* The job, once it is done and removed; or nullptr. */
static json_t *run_once(struct bench *bench, struct error *error)
{
    json_t *reply = order_submit(&bench->order, bench->link, error);
    int64_t id = field_integer(reply, "id");
    bench->link->patient = true; /* not for the submit, which has no key */
    json_t *job = reply ? follow_job(bench->link, id, nullptr, error) : nullptr;
    bench->link->patient = false;
    json_decref(reply);
    if (job)
        discard(bench->link, id, job);
    if (job && interrupt_signal())
        error_set(error, ERROR_FAILED, "interrupted");
    else if (job && job_succeeded(job, error))
        return job;
    json_decref(job);
    return nullptr;
}

/* Adds a row to the times. Returns the best, or a negative number. */
static double time_job(struct bench *bench, const json_t *device, struct error *error)
{
    double best = INFINITY, total = 0;
    json_t *job = nullptr;
    json_object_update_new(bench->order.params,
                           json_pack("{ss sb sb}", "device", field_text(device, "id"), "durable",
                                     false, "keep_time", true));
    for (int64_t run = 0; run < bench->runs; run++) {
        json_decref(job);
        job = run_once(bench, error);
        if (!job)
            return -1;
        best = fmin(best, field_number(job, "compute_seconds"));
        total += field_number(job, "compute_seconds");
    }
    json_array_append_new(
        bench->times,
        json_pack("{ss ss ss sO sI sf sf sf}", "device", field_text(device, "id"), "device_name",
                  field_text(device, "name"), "kind", field_text(job, "kind"), "params",
                  json_object_get(job, "params"), "runs", (json_int_t)bench->runs, "best_seconds",
                  best, "mean_seconds", total / (double)bench->runs, "finished_at",
                  field_number(job, "finished_at")));
    json_decref(job);
    return best;
}

/* It ends where the device is too small or too slow. */
static bool climb_ladder(struct bench *bench, const json_t *device, struct error *error)
{
    double seconds_for_a_digit = 0;
    for (size_t i = 0;
         i < COUNT_OF(ladder) && seconds_for_a_digit * (double)ladder[i] < LONGEST_RUNG_SECONDS;
         i++) {
        json_object_set_new(bench->order.params, "digits", json_integer(ladder[i]));
        double seconds = time_job(bench, device, error);
        bool is_top = seconds < 0 && i > 0 && error->code == ERROR_REFUSED;
        if (is_top)
            say("%s stops there: %s", field_text(device, "id"), error->message);
        if (seconds < 0)
            return is_top;
        seconds_for_a_digit = seconds / (double)ladder[i];
    }
    return true;
}

static json_t *device_named(const json_t *devices, const char *id)
{
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (field_is(json_array_get(devices, i), "id", id))
            return json_array_get(devices, i);
    return nullptr;
}

static json_t *listed_devices(const json_t *devices, const char *list, struct error *error)
{
    char *copy = text_copy(list), *rest = copy;
    json_t *chosen = json_array();
    for (const char *id; chosen && (id = strsep(&rest, ","));) {
        if (json_array_append(chosen, device_named(devices, id)) == 0)
            continue;
        error_set(error, ERROR_NOT_FOUND, "the daemon has no device '%s'", id);
        json_decref(chosen);
        chosen = nullptr;
    }
    free(copy);
    return chosen;
}

static json_t *choose_devices(struct link *link, const char *list, struct error *error)
{
    json_t *devices = link_call(link, "devices", json_object(), error);
    if (!devices || !list)
        return devices;
    if (strcmp(list, "all") != 0) {
        json_t *chosen = listed_devices(devices, list, error);
        json_decref(devices);
        return chosen;
    }
    if (!field_is(json_array_get(devices, json_array_size(devices) - 1), "type", "cpu"))
        say("the daemon uses no CPU; for that, start it as 'gpud --devices all'");
    return devices;
}

static enum exit_status time_devices(struct bench *bench, const json_t *devices, bool has_job)
{
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < json_array_size(devices) && !interrupt_signal(); i++) {
        const json_t *device = json_array_get(devices, i);
        struct error error;
        if (field_is(device, "health", "disabled") || field_text(device, "reason"))
            say("leaving out %s, which is %s", field_text(device, "id"),
                field_text(device, "health"));
        else if (has_job ? time_job(bench, device, &error) < 0
                         : !climb_ladder(bench, device, &error))
            status = worse(status, complain(&error));
    }
    return json_array_size(bench->times) > 0 ? status : worse(status, EXIT_FAILED);
}

static bool prepare(struct bench *bench, const struct invocation *invocation, struct error *error)
{
    const char *runs = invocation->options[OPTION_RUNS];
    struct invocation of_ladder = *invocation;
    of_ladder.words = (const char *[]){"pi", "1", nullptr};
    of_ladder.word_count = 2;
    return (!runs || parse_count(runs, "--runs", &bench->runs, error)) &&
           order_from_words(&bench->order, invocation->word_count ? invocation : &of_ladder,
                            error) &&
           order_read_inputs(&bench->order, error);
}

enum exit_status command_bench(const struct invocation *invocation, struct link *link)
{
    const char *const *options = invocation->options;
    const char *list = options[OPTION_DEVICE] ? options[OPTION_DEVICE] : options[OPTION_DEVICES];
    struct bench bench = {link, .runs = DEFAULT_RUNS, json_array()};
    struct error error;
    json_t *devices =
        prepare(&bench, invocation, &error) ? choose_devices(link, list, &error) : nullptr;
    interrupt_catch();
    enum exit_status status =
        devices ? time_devices(&bench, devices, invocation->word_count > 0) : complain(&error);
    if (json_array_size(bench.times) > 0)
        report(invocation, json_incref(bench.times), print_times, nullptr);
    json_decref(devices);
    json_decref(bench.times);
    order_clear(&bench.order);
    return status;
}
