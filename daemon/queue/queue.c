#include "daemon/queue/queue.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/queue/line.h"
#include "daemon/queue/prerequisites.h"
#include "daemon/queue/scheduler.h"

constexpr int TICK_MILLISECONDS = 200;
constexpr int TICKS_BETWEEN_RETRIES = 5;
constexpr double SECONDS_TO_STOP = 60; /* well within systemd's default of 90 */

struct station *queue_station(const struct queue *queue, const char *device_id)
{
    for (size_t i = 0; i < queue->station_count; i++)
        if (strcmp(queue->stations[i].supervisor.device.id, device_id) == 0)
            return &queue->stations[i];
    return nullptr;
}

/* Takes the shutdown as far as it can go now. */
static void go_on_stopping(struct queue *queue)
{
    bool workers_left = false;
    for (struct station *at = queue->stations; at < queue->stations + queue->station_count; at++) {
        if (!at->supervisor.stopping && (station_load(at) == 0 || queue->seconds_to_stop <= 0))
            supervisor_stop(&at->supervisor);
        workers_left |= at->supervisor.process != nullptr;
    }
    if (!workers_left && !uv_is_closing((uv_handle_t *)&queue->ticker)) {
        uv_close((uv_handle_t *)&queue->ticker, nullptr);
        ledger_retry_saves(&queue->ledger);
        queue->stopped(queue);
    }
}

static void move_on(struct queue *queue)
{
    if (queue->stopping)
        go_on_stopping(queue);
    else
        schedule(queue);
}

void queue_stop(struct queue *queue, void (*stopped)(struct queue *queue))
{
    queue->seconds_to_stop = queue->stopping ? 0 : SECONDS_TO_STOP;
    queue->stopping = true;
    queue->stopped = stopped;
    for (size_t i = 0; i < queue->station_count; i++)
        station_close(&queue->stations[i]);
    go_on_stopping(queue);
}

static void on_station_changed(struct station *station)
{
    move_on(CONTAINER_OF(station->ledger, struct queue, ledger));
}

static void on_tick(uv_timer_t *ticker)
{
    struct queue *queue = CONTAINER_OF(ticker, struct queue, ticker);
    for (size_t i = 0; i < queue->station_count; i++)
        supervisor_tick(&queue->stations[i].supervisor, TICK_MILLISECONDS / 1e3);
    if (++queue->ticks % TICKS_BETWEEN_RETRIES == 0)
        ledger_retry_saves(&queue->ledger);
    ledger_end_postponements(&queue->ledger);
    queue->seconds_to_stop -= TICK_MILLISECONDS / 1e3;
    move_on(queue);
}

static void add_totals(void *accounts, const struct job_totals *totals)
{
    struct account *account = account_of(accounts, totals->uid);
    account->jobs[totals->state == JOB_RUNNING ? JOB_QUEUED : totals->state] += totals->count;
    account->disk_bytes += totals->disk_bytes;
    if (!account->name)
        account->name = text_copy(totals->user);
}

/* The death of the daemon is no job's fault, so it is not counted as a crash. */
static void take_up(void *ledger, struct job_record *record)
{
    bool was_running = record->state == JOB_RUNNING;
    if (was_running)
        record->state = JOB_QUEUED;
    struct job *job = ledger_adopt(ledger, record, nullptr);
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
    struct ledger *ledger = &queue->ledger;
    *queue = (struct queue){
        {loop, options.state_folder, roster}, options, .accounted_at = clock_seconds()};
    records_each_total(database, add_totals, &ledger->accounts);
    records_each_job(database, false, 0, -1, take_up, ledger);
    if (!database_take_error(database, "read the queue", error)) {
        ledger_destroy(ledger);
        return false;
    }
    ledger->store = store_start(loop, database);
    ledger_each(ledger, attach, queue);
    queue->stations = allocate(roster->count, sizeof *queue->stations);
    for (size_t i = 0; i < roster->count; i++) {
        queue->stations[i] =
            (struct station){.ledger = ledger, &queue->options.stations, i, on_station_changed};
        station_open(&queue->stations[i]);
    }
    queue->station_count = roster->count;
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
