/* devices and shutdown. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/base/params.h"
#include "daemon/queue/device_flags.h"
#include "daemon/queue/scheduler.h"
#include "daemon/server/methods.h"

static json_t *device_object(const struct station *station)
{
    const struct supervisor *supervisor = &station->supervisor;
    json_t *jobs = json_array();
    for (int lane = 0; lane < LANES; lane++)
        if (station->berths[lane].job)
            json_array_append_new(jobs, json_integer(station->berths[lane].job->record.id));
    return json_pack("{ss ss ss sb sI sI si so ss ss?}", "id", supervisor->device.id, "name",
                     supervisor->device.name, "type", supervisor->device.is_cpu ? "cpu" : "gpu",
                     "double_precision", supervisor->device.has_doubles, "memory",
                     (json_int_t)roster_capacity(station->ledger->roster, station->index).memory,
                     "memory_used", (json_int_t)station_memory_used(station), "load",
                     station_load(station), "jobs", jobs, "health", station_health(station),
                     "reason", supervisor->trouble);
}

static void answer_with_devices(void *context, const struct error *error)
{
    struct request *request = context;
    if (error) {
        request_fail(request, error);
        return;
    }
    json_t *devices = json_array();
    for (size_t i = 0; i < request->queue->station_count; i++)
        json_array_append_new(devices, device_object(&request->queue->stations[i]));
    request_reply(request, devices);
}

static void set_disabled(struct request *request, const char *id, bool disabled)
{
    struct station *station = queue_station(request->queue, id);
    if (!station) {
        request_refuse(request, ERROR_NOT_FOUND, "there is no device '%s'", id);
        return;
    }
    struct device_record *device = &station->supervisor.device;
    device->disabled = disabled;
    device->suspect &= disabled;
    log_line(LOG_INFO, "%s is %s", id, disabled ? "disabled" : "enabled");
    device_flags_save(request->queue->ledger.store, device, answer_with_devices, request);
    schedule(request->queue);
}

void method_devices(struct request *request)
{
    struct error error;
    char *enable = nullptr, *disable = nullptr;
    if (!take_text(request->params, "enable", &enable, &error) ||
        !take_text(request->params, "disable", &disable, &error) ||
        !nothing_left(request->params, &error) ||
        ((enable || disable) && !check_administrator(request, "switch devices", &error)))
        request_fail(request, &error);
    else if (enable && disable)
        request_refuse(request, ERROR_PARAMS, "give enable or disable, not both");
    else if (enable || disable)
        set_disabled(request, enable ? enable : disable, disable != nullptr);
    else
        answer_with_devices(request, nullptr);
    free(enable);
    free(disable);
}

void method_shutdown(struct request *request)
{
    int socket;
    struct error error;
    if (!nothing_left(request->params, &error) ||
        !check_administrator(request, "stop the daemon", &error)) {
        request_fail(request, &error);
        return;
    }
    /* A copy that is never closed: the client sees the connection end when the process has. */
    if (uv_fileno((uv_handle_t *)&request->caller->channel.pipe, &socket) == 0)
        fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (!request->queue->stopping)
        raise(SIGTERM);
    request_reply(request, json_object());
}
