#include "daemon/worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/files.h"
#include "common/job_lock.h"
#include "common/memory.h"
#include "common/parallel.h"
#include "common/solo.h"
#include "daemon/worker/attempt.h"

struct worker {
    const char *solo_kind;
    int lanes;
    struct workshop workshops[LANES];
};

/* Terminals, systemd and Slurm signal every process, but the daemon decides how a worker stops.
 * The signals are blocked, not ignored, because drivers install handlers of their own. */
static void belong_to_daemon(const char *name)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGUSR1);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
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
    int status = json_dumpfd(list, FIRST_LANE_DESCRIPTOR, JSON_COMPACT);
    json_decref(list);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void on_message(struct mailbox *mailbox, const json_t *message, struct blob **attachment)
{
    struct workshop *workshop = CONTAINER_OF(mailbox, struct workshop, daemon);
    if (field_is(message, "type", "start"))
        attempt_start(workshop, message, attachment);
    else if (field_is(message, "type", "stop") && workshop->attempt)
        attempt_stop(workshop->attempt, (enum order)field_integer(message, "order"));
}

static void on_ended(struct mailbox *mailbox)
{
    if (CONTAINER_OF(mailbox, struct workshop, daemon)->attempt)
        _exit(EXIT_FAILURE); /* nobody is left to take its result */
    channel_close(&mailbox->channel);
}

static bool equip(struct workshop *workshop, const struct device_info *info, const char *only_kind,
                  struct error *error)
{
    char *cache_folder = user_cache_folder();
    workshop->device = device_open(info, cache_folder, error);
    free(cache_folder);
    if (!workshop->device)
        return false;
    workshop->conveyor = conveyor_create(workshop->device);
    for (const struct job_kind *const *kind = job_kinds; *kind; kind++)
        if ((*kind)->warm_up && (!only_kind || strcmp((*kind)->name, only_kind) == 0))
            (*kind)->warm_up(workshop->device);
    device_finish(workshop->device);
    return device_is_sound(workshop->device, error);
}

/* Each lane has a context of its own. NVIDIA shares the card among contexts by the millisecond,
 * but within one, freeing a buffer waits for all the work that is queued. */
static bool open_device(struct worker *worker, const struct device_info *info, struct error *error)
{
    bool opened = true;
    for (int lane = 0; opened && lane < worker->lanes; lane++)
        opened = equip(&worker->workshops[lane], info, worker->solo_kind, error);
    return opened;
}

static json_t *greeting(struct worker *worker, const char *device_id)
{
    static struct device_info found[MAX_DEVICES];
    const struct device_info *info = found, *end = found + discover_devices(found);
    struct error error = {.message = "its driver does not list it"};
    while (info < end && strcmp(info->id, device_id) != 0)
        info++;
    if (info < end && open_device(worker, info, &error))
        return json_pack("{ss si}", "type", "ready", "compiled",
                         worker->workshops[0].device->compilations);
    return json_pack("{ss ss sb}", "type", "unavailable", "message", error.message, "missing",
                     info == end);
}

static void run_lane(void *workshops, size_t lane)
{
    struct workshop *workshop = (struct workshop *)workshops + lane;
    uv_run(&workshop->loop, UV_RUN_DEFAULT);
    channel_close(&workshop->daemon.channel);
    uv_run(&workshop->loop, UV_RUN_DEFAULT);
}

int worker_main(const char *device_id, const char *state_folder, const char *solo_kind)
{
    static const struct mailbox_events events = {on_message, on_ended};
    static struct worker worker;
    struct workshop *workshops = worker.workshops;
    worker = (struct worker){solo_kind, solo_kind ? 1 : LANES};
    belong_to_daemon("gpud-worker");
    if (solo_kind)
        job_lock_adopt(SOLO_LOCK);
    uv_disable_stdio_inheritance(); /* a driver's linker must not hold a channel open */
    for (int lane = 0; lane < worker.lanes; lane++) {
        struct workshop *workshop = &workshops[lane];
        workshop->state_folder = state_folder;
        if (uv_loop_init(&workshop->loop) != 0)
            return EXIT_FAILURE;
        mailbox_init(&workshop->daemon, &workshop->loop, &events);
        uv_pipe_open(&workshop->daemon.channel.pipe, FIRST_LANE_DESCRIPTOR + lane);
    }

    json_t *first_word = greeting(&worker, device_id);
    bool ready = field_is(first_word, "type", "ready");
    mailbox_send(&workshops[0].daemon, first_word, nullptr);
    for (int lane = 0; lane < worker.lanes; lane++)
        channel_read(&workshops[lane].daemon.channel, ready);
    run_in_parallel((size_t)worker.lanes, run_lane, workshops);

    for (int lane = 0; lane < worker.lanes; lane++) {
        uv_loop_close(&workshops[lane].loop);
        conveyor_destroy(workshops[lane].conveyor);
        device_close(workshops[lane].device);
    }
    return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
