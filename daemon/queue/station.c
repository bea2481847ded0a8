#include "daemon/queue/station.h"

#include <math.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/base/log.h"
#include "daemon/queue/briefing.h"
#include "daemon/queue/device_flags.h"

static struct station *station_of(struct supervisor *supervisor)
{
    return CONTAINER_OF(supervisor, struct station, supervisor);
}

unsigned station_load(const struct station *station)
{
    unsigned load = 0;
    for (int lane = 0; lane < LANES; lane++)
        load += station->berths[lane].job != nullptr;
    return load;
}

uint64_t station_memory_used(const struct station *station)
{
    uint64_t memory = 0;
    for (int lane = 0; lane < LANES; lane++)
        memory += station->berths[lane].job ? station->berths[lane].job->fit.memory : 0;
    return memory;
}

const char *station_health(const struct station *station)
{
    const struct supervisor *supervisor = &station->supervisor;
    if (supervisor->device.disabled)
        return "disabled";
    if (supervisor->trouble)
        return supervisor->missing ? "missing" : "failing";
    if (supervisor->device.suspect)
        return "suspect";
    return supervisor->state == WORKER_READY ? "ok" : "starting";
}

static struct job *vacate(struct station *station, enum lane lane)
{
    struct berth *berth = &station->berths[lane];
    struct job *job = berth->job;
    berth->job = nullptr;
    if (lane == LANE_LONG)
        station->long_left_at = clock_seconds();
    return job;
}

static void send_stop(struct station *station, const struct job *job)
{
    static const enum order orders[] = {[STOP_TURN_IS_OVER] = PAUSE,
                                        [STOP_SHUTDOWN] = SUSPEND,
                                        [STOP_TIME_LIMIT] = SUSPEND,
                                        [STOP_PAUSE] = PAUSE,
                                        [STOP_CANCEL] = CANCEL};
    if (job->stop != STOP_NONE && station->berths[job->lane].is_sent)
        supervisor_send(&station->supervisor, job->lane,
                        json_pack("{ss si}", "type", "stop", "order", orders[job->stop]), nullptr);
}

void station_stop_job(struct station *station, struct job *job, enum stop_cause cause)
{
    if (cause <= job->stop)
        return;
    job->stop = cause;
    station->displacements += cause == STOP_TURN_IS_OVER;
    send_stop(station, job);
}

/* Which start a briefing is for, since the worker may die while it is being drawn up. */
struct start {
    struct station *station;
    enum lane lane;
    uint64_t number;
};

static void on_briefed(void *context, json_t *order, const struct blob *attachment,
                       const struct error *error)
{
    struct start start = *(struct start *)context;
    struct station *station = start.station;
    struct berth *berth = &station->berths[start.lane];
    free(context);
    if (!berth->job || berth->starts != start.number)
        return;
    if (error) {
        outcome_postponed(vacate(station, start.lane), error->message);
        station->changed(station);
        return;
    }
    json_object_update_new(order, json_pack("{sf sf}", "checkpoint_interval",
                                            station->options->checkpoint_interval, "stall_seconds",
                                            station->options->stall_seconds));
    supervisor_send(&station->supervisor, start.lane, json_incref(order), attachment);
    berth->is_sent = true;
    send_stop(station, berth->job);
}

void station_start_job(struct station *station, enum lane lane, struct job *job)
{
    struct job_record *record = &job->record;
    const struct device_record *device = &station->supervisor.device;
    struct berth *berth = &station->berths[lane];
    job->lane = lane;
    record->keep_time &= record->compute_seconds == 0; /* the time must be of one attempt */
    *berth = (struct berth){job, {record->compute_seconds}, .starts = berth->starts + 1};
    free(record->device);
    record->device = text_copy(device->id);
    if (record->started_at == 0)
        record->started_at = clock_date();
    job_log(job, "started on %s (%s)", device->id, device->name);
    job_change(job, JOB_RUNNING, nullptr);

    struct start *start = NEW(struct start);
    *start = (struct start){station, lane, berth->starts};
    briefing_draw_up(job, on_briefed, start);
}

static void mark_suspect(struct station *station)
{
    struct device_record *device = &station->supervisor.device;
    log_line(LOG_ERR, "%s (%s) gave a wrong result, and is now suspect", device->id, device->name);
    device->suspect = true;
    device_flags_save(station->ledger->store, device, nullptr, nullptr);
}

static void on_message(struct supervisor *supervisor, enum lane lane, const json_t *message,
                       struct blob **attachment)
{
    struct station *station = station_of(supervisor);
    struct berth *berth = &station->berths[lane];
    struct job *job = berth->job;
    const struct job_record *record = &job->record;
    berth->has_begun = true;
    if (field_is(message, "type", "ended")) {
        vacate(station, lane);
        if (field_flag(message, "by_device"))
            job->crowded_device = (unsigned char)(1 + station->index);
        if (outcome_ended(job, &berth->notes, message, attachment))
            mark_suspect(station);
        station->changed(station);
        return;
    }
    outcome_news(job, &berth->notes, message);
    if (station->is_closing) /* in case a pause stood in for it, and has come to nothing */
        station_stop_job(station, job, STOP_SHUTDOWN);
    if (record->time_limit > 0 &&
        record->compute_seconds - record->limit_starts_at >= record->time_limit)
        station_stop_job(station, job, STOP_TIME_LIMIT);
}

static void on_lost(struct supervisor *supervisor, const char *how)
{
    struct station *station = station_of(supervisor);
    for (enum lane lane = 0; lane < LANES; lane++)
        if (station->berths[lane].job)
            outcome_lost(vacate(station, lane), how,
                         station->berths[lane].has_begun && !station->is_closing);
    station->changed(station);
}

static void on_ready(struct supervisor *supervisor)
{
    station_of(supervisor)->changed(station_of(supervisor));
}

void station_open(struct station *station)
{
    static const struct supervisor_events events = {on_ready, on_message, on_lost};
    const struct ledger *ledger = station->ledger;
    const struct device_record *device = &ledger->roster->devices[station->index];
    station->supervisor = (struct supervisor){*device,
                                              .events = &events,
                                              .loop = ledger->loop,
                                              .state_folder = ledger->state_folder,
                                              .solo_kind = ledger->roster->solo_kind,
                                              .stall_seconds = station->options->stall_seconds};
    station->long_left_at = -INFINITY;
    log_line(LOG_INFO, "using %s (%s), with %s for jobs", device->id, device->name,
             format_size(roster_capacity(ledger->roster, station->index).memory).text);
    supervisor_start(&station->supervisor);
}

void station_close(struct station *station)
{
    station->is_closing = true;
    for (int lane = 0; lane < LANES; lane++)
        if (station->berths[lane].job)
            station_stop_job(station, station->berths[lane].job, STOP_SHUTDOWN);
}
