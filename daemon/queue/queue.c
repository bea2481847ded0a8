#include "daemon/queue/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/base/log.h"
#include "daemon/queue/device_flags.h"
#include "daemon/queue/outcome.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/worker/messages.h"

#define TICK_MILLISECONDS 200
#define TICKS_BETWEEN_RETRIES 5
#define SECONDS_TO_STOP 60 /* well within systemd's default of 90 */

static struct station *station_of(struct supervisor *supervisor)
{
    return CONTAINER_OF(supervisor, struct station, supervisor);
}

struct station *queue_station(const struct queue *queue, const char *device_id)
{
    for (size_t i = 0; i < queue->station_count; i++)
        if (strcmp(queue->stations[i].supervisor.device.id, device_id) == 0)
            return &queue->stations[i];
    return NULL;
}

static enum availability availability_of(const struct supervisor *supervisor)
{
    if (supervisor->device.disabled)
        return DEVICE_DISABLED;
    if (supervisor->trouble)
        return DEVICE_DOWN;
    if (supervisor->state == WORKER_IDLE)
        return DEVICE_FREE;
    return supervisor->state == WORKER_BUSY ? DEVICE_BUSY : DEVICE_STARTING;
}

static struct station *choose_station(const struct queue *queue, const struct job *job)
{
    struct candidate candidates[MAX_DEVICES];
    for (size_t i = 0; i < queue->station_count; i++) {
        const struct station *station = &queue->stations[i];
        const struct device_record *device = &station->supervisor.device;
        candidates[i] = (struct candidate){
            device->id,     station->capacity, availability_of(&station->supervisor),
            device->is_cpu, device->suspect,   device->compute_units};
    }
    const struct candidate *chosen =
        policy_choose(candidates, queue->station_count, job->need, job->record.wanted_device);
    return chosen ? &queue->stations[chosen - candidates] : NULL;
}

static bool is_postponed(const struct job *job)
{
    return job->postponed_until > 0 && job->postponed_until > clock_seconds();
}

char *queue_wait_reason(const struct queue *queue, const struct job *job)
{
    if (prerequisites_awaited(job))
        return text_format("job %" PRId64 " must finish first", prerequisites_awaited(job));
    if (is_postponed(job))
        return text_format("%s; it will be tried again", job->record.reason);
    if (queue->stopping)
        return text_copy("the daemon is stopping");
    const struct station *station = choose_station(queue, job);
    if (!station)
        return text_copy("it fits none of the devices now in use");

    const struct supervisor *supervisor = &station->supervisor;
    const char *id = supervisor->device.id;
    switch (availability_of(supervisor)) {
    case DEVICE_DISABLED:
        return text_format("%s is disabled", id);
    case DEVICE_DOWN:
        return text_format("%s is %s: %s", id, supervisor->missing ? "missing" : "failing",
                           supervisor->trouble);
    case DEVICE_STARTING:
        return text_format("%s is starting (the first time, it compiles its kernels)", id);
    default:
        return text_format("%s is busy", id);
    }
}

/* Where the worker finds each input. A job that gives one is a prerequisite, and so in memory. */
static json_t *locate_inputs(const struct job *job, const json_t *params)
{
    const json_t *inputs = json_object_get(params, "inputs");
    json_t *places = json_array(), *checksums = json_loads(job->record.checksums, 0, NULL);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        int64_t source = field_integer(json_array_get(inputs, i), "job");
        json_int_t checksum = source ? ledger_find(job->ledger, source)->record.result_checksum
                                     : item_integer(checksums, i);
        json_array_append_new(places, json_pack("{sI sI sI si}", "checksum", checksum, "job",
                                                (json_int_t)source, "upload",
                                                (json_int_t)job->record.upload, "index", (int)i));
    }
    json_decref(checksums);
    return places;
}

static void start_job(struct station *station, struct job *job)
{
    struct job_record *record = &job->record;
    const struct device_record *device = &station->supervisor.device;
    const struct queue_options *options = &station->queue->options;
    station->job = job;
    station->job_has_begun = false;
    free(record->device);
    record->device = text_copy(device->id);
    if (record->started_at == 0)
        record->started_at = clock_date();
    outcome_begin(job);
    job_log(job, "started on %s (%s)", device->id, device->name);
    job_change(job, JOB_RUNNING, NULL);

    json_t *params = json_loads(record->params, 0, NULL), *inputs = locate_inputs(job, params);
    supervisor_send(&station->supervisor,
                    json_pack("{ss sI ss so so sb sf sf}", "type", "start", "job",
                              (json_int_t)record->id, "kind", record->kind, "params", params,
                              "inputs", inputs, "durable", (int)record->durable,
                              "checkpoint_interval", options->checkpoint_interval, "stall_seconds",
                              options->stall_seconds));
}

void queue_dispatch(struct queue *queue)
{
    size_t free_stations = 0;
    for (size_t i = 0; i < queue->station_count && !queue->stopping; i++)
        free_stations += availability_of(&queue->stations[i].supervisor) == DEVICE_FREE;

    for (struct job *job = TAILQ_FIRST(&queue->ledger.line), *next; job && free_stations > 0;
         job = next) {
        next = TAILQ_NEXT(job, in_line);
        bool must_wait = is_postponed(job) || prerequisites_awaited(job);
        struct station *station = must_wait ? NULL : choose_station(queue, job);
        if (station && availability_of(&station->supervisor) == DEVICE_FREE) {
            start_job(station, job);
            free_stations--;
        }
    }
}

void queue_stop_job(struct queue *queue, struct job *job, enum stop_cause cause)
{
    if (cause <= job->stop)
        return;
    job->stop = cause;
    enum order order = cause == STOP_CANCEL ? CANCEL : cause == STOP_PAUSE ? PAUSE : SUSPEND;
    supervisor_send(&queue_station(queue, job->record.device)->supervisor,
                    json_pack("{ss si}", "type", "stop", "order", order));
}

/* Takes the shutdown as far as it can go now. */
static void go_on_stopping(struct queue *queue)
{
    bool workers_left = false;
    for (struct station *at = queue->stations; at < queue->stations + queue->station_count; at++) {
        if (!at->supervisor.stopping && (!at->job || queue->seconds_to_stop <= 0))
            supervisor_stop(&at->supervisor);
        workers_left |= at->supervisor.process != NULL;
    }
    if (!workers_left && !uv_is_closing((uv_handle_t *)&queue->ticker)) {
        uv_close((uv_handle_t *)&queue->ticker, NULL);
        ledger_retry_saves(&queue->ledger);
        queue->stopped(queue);
    }
}

static void move_on(struct queue *queue)
{
    if (queue->stopping)
        go_on_stopping(queue);
    else
        queue_dispatch(queue);
}

void queue_stop(struct queue *queue, void (*stopped)(struct queue *queue))
{
    queue->seconds_to_stop = queue->stopping ? 0 : SECONDS_TO_STOP;
    queue->stopping = true;
    queue->stopped = stopped;
    for (size_t i = 0; i < queue->station_count; i++)
        if (queue->stations[i].job)
            queue_stop_job(queue, queue->stations[i].job, STOP_SHUTDOWN);
    go_on_stopping(queue);
}

static void on_ready(struct supervisor *supervisor)
{
    move_on(station_of(supervisor)->queue);
}

static void mark_suspect(struct station *station)
{
    struct device_record *device = &station->supervisor.device;
    log_line("%s (%s) gave a wrong result, and is now suspect", device->id, device->name);
    device->suspect = true;
    device_flags_save(station->queue->ledger.store, device, NULL, NULL);
}

static void on_message(struct supervisor *supervisor, const json_t *message)
{
    struct station *station = station_of(supervisor);
    struct job *job = station->job;
    const struct job_record *record = &job->record;
    station->job_has_begun = true;
    if (field_is(message, "type", "ended")) {
        station->job = NULL;
        if (outcome_ended(job, message))
            mark_suspect(station);
        move_on(station->queue);
        return;
    }
    outcome_news(job, message);
    if (station->queue->stopping) /* in case a pause stood in for it, and has come to nothing */
        queue_stop_job(station->queue, job, STOP_SHUTDOWN);
    if (record->time_limit > 0 &&
        record->compute_seconds - record->limit_starts_at >= record->time_limit)
        queue_stop_job(station->queue, job, STOP_TIME_LIMIT);
}

static void on_lost(struct supervisor *supervisor, const char *how)
{
    struct station *station = station_of(supervisor);
    struct job *job = station->job;
    station->job = NULL;
    if (job)
        outcome_lost(job, how, station->job_has_begun && !station->queue->stopping);
    move_on(station->queue);
}

static void on_tick(uv_timer_t *ticker)
{
    struct queue *queue = CONTAINER_OF(ticker, struct queue, ticker);
    for (size_t i = 0; i < queue->station_count; i++)
        supervisor_tick(&queue->stations[i].supervisor, TICK_MILLISECONDS / 1e3);
    if (++queue->ticks % TICKS_BETWEEN_RETRIES == 0)
        ledger_retry_saves(&queue->ledger);
    queue->seconds_to_stop -= TICK_MILLISECONDS / 1e3;
    move_on(queue);
}

/* The driver and its context take some of the memory. */
static struct room capacity_of(const struct device_record *device, uint64_t cap)
{
    uint64_t memory = (uint64_t)device->memory / 16 * 15;
    return (struct room){cap ? MIN(cap, memory) : memory, (uint64_t)device->largest_buffer,
                         device->has_doubles};
}

static void open_station(struct queue *queue, const struct device_record *device)
{
    static const struct supervisor_events events = {on_ready, on_message, on_lost};
    struct station *station = &queue->stations[queue->station_count++];
    *station = (struct station){
        .supervisor = {*device, .events = &events, .loop = queue->ledger.loop,
                       .state_folder = queue->options.state_folder,
                       .stall_seconds = queue->options.stall_seconds},
        .queue = queue,
        .capacity = capacity_of(device, queue->options.device_memory),
    };
    log_line("using %s (%s), with %s for jobs", device->id, device->name,
             format_size(station->capacity.memory).text);
    supervisor_start(&station->supervisor);
}

/* The death of the daemon is no job's fault, so it is not counted as a crash. */
static void take_up(void *context, struct job_record *record)
{
    bool was_running = record->state == JOB_RUNNING;
    if (was_running)
        record->state = JOB_QUEUED;
    struct job *job = ledger_adopt(context, record);
    if (was_running)
        job_log(job, "queued again: the daemon was restarted");
}

static void attach(void *queue, struct job *job)
{
    prerequisites_attach(queue, job);
}

bool queue_start(struct queue *queue, uv_loop_t *loop, struct database *database,
                 const struct roster *roster, struct queue_options options, struct error *error)
{
    *queue = (struct queue){.options = options};
    ledger_init(&queue->ledger, loop, options.state_folder);
    records_each_job(database, false, take_up, &queue->ledger);
    if (!database_take_error(database, "read the queue", error)) {
        ledger_destroy(&queue->ledger);
        return false;
    }
    queue->ledger.store = store_start(loop, database);
    ledger_each(&queue->ledger, attach, queue);
    queue->stations = allocate(roster->count, sizeof *queue->stations);
    for (size_t i = 0; i < roster->count; i++)
        open_station(queue, &roster->devices[i]);
    uv_timer_init(loop, &queue->ticker);
    uv_timer_start(&queue->ticker, on_tick, TICK_MILLISECONDS, TICK_MILLISECONDS);
    return true;
}

void queue_destroy(struct queue *queue)
{
    store_stop(queue->ledger.store);
    ledger_destroy(&queue->ledger);
    free(queue->stations);
}
