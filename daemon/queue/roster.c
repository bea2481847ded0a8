#include "daemon/queue/roster.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/queue/policy.h"

constexpr int PROBE_MILLISECONDS = 60000;

/* A broken driver may crash or hang, so a process of its own asks. nullptr if it gave no answer. */
static json_t *run_probe(void)
{
    char *arguments[] = {(char[]){"gpud"}, (char[]){"probe"}, nullptr};
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t probe;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return nullptr;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], FIRST_LANE_DESCRIPTOR);
    bool started = posix_spawn(&probe, OWN_PROGRAM, &actions, nullptr, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    struct pollfd answer = {ends[0], POLLIN};
    json_t *list = started && poll(&answer, 1, PROBE_MILLISECONDS) == 1
                       ? json_loadfd(ends[0], JSON_DISABLE_EOF_CHECK, nullptr)
                       : nullptr;
    close(ends[0]);
    if (started) {
        kill(probe, SIGKILL);
        waitpid(probe, nullptr, 0);
    }
    return list;
}

static struct device_record *find(struct roster *roster, const char *id)
{
    for (size_t i = 0; i < roster->count; i++)
        if (strcmp(roster->devices[i].id, id) == 0)
            return &roster->devices[i];
    return nullptr;
}

static void add_present(struct roster *roster)
{
    json_t *list = run_probe();
    if (!list)
        log_line(LOG_ERR, "the OpenCL drivers did not answer");
    for (; roster->count < json_array_size(list); roster->count++) {
        const json_t *found = json_array_get(list, roster->count);
        struct device_record *device = &roster->devices[roster->count];
        *device = (struct device_record){
            .is_cpu = field_flag(found, "is_cpu"),
            .has_doubles = field_flag(found, "has_doubles"),
            .compute_units = field_integer(found, "compute_units"),
            .memory = field_integer(found, "memory"),
            .largest_buffer = field_integer(found, "largest_buffer"),
        };
        snprintf(device->id, sizeof device->id, "%s", field_text(found, "id"));
        snprintf(device->name, sizeof device->name, "%s", field_text(found, "name"));
    }
    json_decref(list);
}

static void add_remembered(struct roster *roster, struct database *database, bool with_absent)
{
    struct roster *known = NEW(struct roster);
    known->count = records_devices(database, known->devices, MAX_DEVICES);
    for (const struct device_record *old = known->devices; old < known->devices + known->count;
         old++) {
        struct device_record *present = find(roster, old->id);
        if (present && strcmp(present->name, old->name) == 0) {
            present->suspect = old->suspect;
            present->disabled = old->disabled;
        } else if (!present && with_absent && !old->is_cpu && !old->disabled &&
                   roster->count < MAX_DEVICES) {
            roster->devices[roster->count++] = *old;
        }
    }
    free(known);
}

static bool no_such_device(const struct roster *available, const char *id, struct error *error)
{
    char *ids = text_copy("");
    for (size_t i = 0; i < available->count; i++)
        text_append(&ids, " %s", available->devices[i].id);
    error_set(error, ERROR_PARAMS, "there is no device '%s'; these exist:%s", id, ids);
    free(ids);
    return false;
}

static bool choose_listed(struct roster *roster, struct roster *available, const char *selection,
                          struct error *error)
{
    char *list = text_copy(selection), *rest = list;
    bool found = true;
    for (const char *id; found && (id = strtok_r(rest, ", ", &rest));) {
        const struct device_record *device = find(available, id);
        found = device || no_such_device(available, id, error);
        if (device && !find(roster, id))
            roster->devices[roster->count++] = *device;
    }
    free(list);
    return found && (roster->count > 0 || no_such_device(available, selection, error));
}

static void choose_type(struct roster *roster, const struct roster *available, bool cpus)
{
    for (size_t i = 0; i < available->count; i++)
        if (available->devices[i].is_cpu == cpus)
            roster->devices[roster->count++] = available->devices[i];
}

static bool choose(struct roster *roster, struct roster *available, const char *selection,
                   struct error *error)
{
    if (available->count == 0)
        return FAIL(error, ERROR_FAILED,
                    "there is no OpenCL device: install the GPU's driver, or pocl-opencl-icd to "
                    "compute on the CPU");
    if (selection && strcmp(selection, "all") != 0)
        return choose_listed(roster, available, selection, error);
    choose_type(roster, available, false);
    if (!selection && roster->count == 0)
        log_line(LOG_WARNING, "there is no GPU, so the CPU will compute");
    if (selection || roster->count == 0)
        choose_type(roster, available, true);
    return true;
}

bool roster_draw_up(struct roster *roster, struct database *database, const char *selection,
                    struct error *error)
{
    struct roster *available = NEW(struct roster);
    add_present(available);
    add_remembered(available, database, !roster->solo_kind);
    roster->count = 0;
    bool chosen = choose(roster, available, selection, error);
    free(available);

    /* The daemon must start on a full disk too, or nobody could remove a job. */
    struct error unsaved;
    for (size_t i = 0; i < roster->count; i++)
        records_save_device(database, &roster->devices[i]);
    if (!database_take_error(database, "record the devices", &unsaved))
        log_line(LOG_ERR, "%s", unsaved.message);
    return chosen;
}

/* The driver and its context take some of the memory. */
struct room roster_capacity(const struct roster *roster, size_t index)
{
    const struct device_record *device = &roster->devices[index];
    uint64_t memory = (uint64_t)device->memory / 16 * 15;
    return (struct room){roster->memory_cap ? MIN(roster->memory_cap, memory) : memory,
                         (uint64_t)device->largest_buffer, device->has_doubles};
}

struct fit roster_fit(const struct roster *roster, struct need need, const char *wanted)
{
    uint64_t gpus = 0, cpus = 0;
    for (size_t i = 0; i < roster->count; i++)
        if ((!wanted || strcmp(wanted, roster->devices[i].id) == 0) &&
            fits(need.room, roster_capacity(roster, i)))
            *(roster->devices[i].is_cpu ? &cpus : &gpus) |= (uint64_t)1 << i;
    enum lane lane = roster->solo_kind ? LANE_LONG : policy_lane(need.work, !gpus);
    uint64_t fallback = lane == LANE_LONG || lane == policy_lane(need.work, true) ? 0 : cpus;
    return (struct fit){(gpus | cpus) & ~fallback, fallback, need.room.memory,
                        need.result_bytes,         lane,     need.has_checkpoints};
}
