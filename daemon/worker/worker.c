#include "daemon/worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/files.h"
#include "common/memory.h"
#include "daemon/worker/attempt.h"
#include "daemon/worker/messages.h"

/* Terminals, systemd and Slurm signal every process, but the daemon decides how a worker stops.
 * The signals are blocked, not ignored, because drivers install handlers of their own. */
static void belong_to_daemon(const char *name)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, name);
}

int probe_main(void)
{
    static struct device_info found[MAX_DEVICES];
    belong_to_daemon("gpud-probe");
    size_t count = discover_devices(found);
    json_t *list = json_array();
    for (const struct device_info *info = found; info < found + count; info++)
        json_array_append_new(
            list, json_pack("{ss ss sb sb si sI sI}", "id", info->id, "name", info->name, "is_cpu",
                            info->is_cpu, "has_doubles", info->has_doubles, "compute_units",
                            info->compute_units, "memory", (json_int_t)info->memory,
                            "largest_buffer", (json_int_t)info->largest_buffer));
    int status = json_dumpfd(list, WORKER_CHANNEL_DESCRIPTOR, JSON_COMPACT);
    json_decref(list);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void on_line(struct channel *channel, const char *line, size_t length)
{
    struct workshop *workshop = CONTAINER_OF(channel, struct workshop, daemon);
    json_t *message = json_loadb(line, length, 0, NULL);
    if (field_is(message, "type", "start"))
        attempt_start(workshop, message);
    else if (field_is(message, "type", "stop") && workshop->attempt)
        attempt_stop(workshop->attempt, (enum order)field_integer(message, "order"));
    json_decref(message);
}

static void on_ended(struct channel *channel, enum channel_end why)
{
    (void)why;
    if (CONTAINER_OF(channel, struct workshop, daemon)->attempt)
        _exit(EXIT_FAILURE); /* nobody is left to take its result */
    channel_close(channel);
}

static bool open_device(struct workshop *workshop, const struct device_info *info,
                        struct error *error)
{
    char *cache_folder = user_cache_folder();
    workshop->device = device_open(info, cache_folder, error);
    free(cache_folder);
    if (!workshop->device)
        return false;
    workshop->conveyor = conveyor_create(workshop->device);
    for (const struct job_kind *const *kind = job_kinds; *kind; kind++)
        (*kind)->warm_up(workshop->device);
    device_finish(workshop->device);
    return device_is_sound(workshop->device, error);
}

static json_t *greeting(struct workshop *workshop, const char *device_id)
{
    static struct device_info found[MAX_DEVICES];
    const struct device_info *info = found, *end = found + discover_devices(found);
    struct error error = {.message = "its driver does not list it"};
    while (info < end && strcmp(info->id, device_id) != 0)
        info++;
    if (info < end && open_device(workshop, info, &error))
        return json_pack("{ss si}", "type", "ready", "compiled", workshop->device->compilations);
    return json_pack("{ss ss sb}", "type", "unavailable", "message", error.message, "missing",
                     info == end);
}

int worker_main(const char *device_id, const char *state_folder)
{
    static const struct channel_events events = {.line = on_line, .ended = on_ended};
    struct workshop workshop = {.state_folder = state_folder};
    uv_loop_t *loop = uv_default_loop();
    belong_to_daemon("gpud-worker");
    uv_disable_stdio_inheritance(); /* a driver's linker must not hold the channel open */
    channel_init(&workshop.daemon, loop, &events);
    uv_pipe_open(&workshop.daemon.pipe, WORKER_CHANNEL_DESCRIPTOR);

    json_t *first_word = greeting(&workshop, device_id);
    bool ready = field_is(first_word, "type", "ready");
    channel_send(&workshop.daemon, first_word);
    channel_read(&workshop.daemon, ready);
    uv_run(loop, UV_RUN_DEFAULT);

    channel_close(&workshop.daemon);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    conveyor_destroy(workshop.conveyor);
    device_close(workshop.device);
    return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
