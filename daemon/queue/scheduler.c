#include "daemon/queue/scheduler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/queue/line.h"
#include "daemon/queue/prerequisites.h"

constexpr int MOST_UNSAVED_RESULTS = 1024;

static enum service service_of(const struct supervisor *supervisor)
{
    if (supervisor->device.disabled)
        return DISABLED;
    if (supervisor->trouble)
        return DOWN;
    return supervisor->state == WORKER_READY ? IN_SERVICE : STARTING;
}

static uint64_t working_devices(const struct queue *queue)
{
    uint64_t working = 0;
    for (size_t i = 0; i < queue->station_count; i++)
        working |= (uint64_t)(service_of(&queue->stations[i].supervisor) <= STARTING) << i;
    return working;
}

/* After a crash it runs alone, so that the next one is known to be its own. */
static struct claim claim_of(const struct job *job, enum lane lane, uint64_t devices)
{
    const struct job_record *record = &job->record;
    return (struct claim){
        .id = record->id,
        .uid = record->uid,
        .priority = record->priority,
        .share = &job->owner->shares[lane],
        .memory = job->fit.memory,
        .devices = devices,
        .crowded = job->crowded_device,
        .lane = lane,
        .by_administrator = job->owner->is_administrator,
        .must_run_alone = record->crashes > 0,
    };
}

static struct claim claim_for_start(const struct job *job, uint64_t working)
{
    bool falls_back = !(job->fit.devices & working) && job->fit.fallback & working;
    return falls_back ? claim_of(job, LANE_LONG, job->fit.fallback)
                      : claim_of(job, job->fit.lane, job->fit.devices);
}

static struct claim claim_in(const struct berth *berth)
{
    const struct job *job = berth->job;
    const struct attempt_notes *notes = &berth->notes;
    struct claim claim = claim_of(job, job->lane, job->fit.devices);
    bool has_advanced = notes->first_progress > 0 && job->record.progress > notes->first_progress;
    claim.seconds = has_advanced ? job->record.compute_seconds - notes->turn_began_at : 0;
    claim.earlier_seconds = notes->turn_began_at;
    claim.progress = job->record.progress;
    claim.can_checkpoint = job->fit.has_checkpoints;
    claim.is_leaving = job->stop != STOP_NONE;
    return claim;
}

static struct place place_of(const struct station *station, double now)
{
    const struct device_record *device = &station->supervisor.device;
    struct place place = {service_of(&station->supervisor),
                          device->is_cpu,
                          device->suspect,
                          device->compute_units,
                          roster_capacity(station->ledger->roster, station->index).memory,
                          .seconds_since_long = now - station->long_left_at};
    for (int lane = 0; lane < LANES; lane++)
        if (station->berths[lane].job)
            place.running[lane] = claim_in(&station->berths[lane]);
    return place;
}

static struct situation survey(const struct queue *queue)
{
    const struct accounts *accounts = &queue->ledger.accounts;
    struct place *places = allocate(queue->station_count, sizeof *places);
    struct claim *waiting = nullptr;
    size_t count = 0;
    uint64_t working = working_devices(queue);
    double now = clock_seconds();
    for (size_t i = 0; i < queue->station_count; i++)
        places[i] = place_of(&queue->stations[i], now);
    for (size_t i = 0; i < accounts->count; i++) {
        const struct line *line;
        LIST_FOREACH (line, &accounts->each[i]->lines, link) {
            waiting = reallocate(waiting, count + 1, sizeof *waiting);
            waiting[count++] = claim_for_start(line->first, working);
        }
    }
    return (struct situation){places, queue->station_count, waiting, count,
                              queue->options.time_slice};
}

static void forget(struct situation *situation)
{
    free((void *)situation->places);
    free((void *)situation->waiting);
}

/* The time since the last call is charged to those who held the lanes then. */
static void charge(struct queue *queue)
{
    const struct accounts *accounts = &queue->ledger.accounts;
    struct share **shares = allocate(accounts->count, sizeof(void *));
    double seconds = clock_seconds() - queue->accounted_at;
    queue->accounted_at += seconds;
    for (int lane = 0; lane < LANES; lane++) {
        for (size_t i = 0; i < accounts->count; i++) {
            shares[i] = &accounts->each[i]->shares[lane];
            accounts->each[i]->device_seconds += shares[i]->held * seconds;
        }
        policy_account(shares, accounts->count, seconds);
    }
    free(shares);
}

/* A job that waits only for a device that is out of service is no one's rival. */
static void update_shares(struct queue *queue)
{
    const struct accounts *accounts = &queue->ledger.accounts;
    uint64_t working = working_devices(queue);
    for (size_t i = 0; i < accounts->count; i++) {
        struct account *account = accounts->each[i];
        const struct line *line;
        for (int lane = 0; lane < LANES; lane++)
            account->shares[lane].held = account->shares[lane].is_waiting = 0;
        LIST_FOREACH (line, &account->lines, link) {
            struct claim first = claim_for_start(line->first, working);
            account->shares[first.lane].is_waiting |= (first.devices & working) != 0;
        }
    }
    for (size_t i = 0; i < queue->station_count; i++)
        for (int lane = 0; lane < LANES; lane++)
            if (queue->stations[i].berths[lane].job)
                queue->stations[i].berths[lane].job->owner->shares[lane].held++;
}

static bool act(struct queue *queue)
{
    struct situation situation = survey(queue);
    struct verdict verdict;
    const struct claim *next = policy_next(&situation, &verdict);
    if (next) {
        struct station *station = &queue->stations[verdict.place];
        struct job *job = ledger_find(&queue->ledger, next->id);
        if (verdict.prospect == DISPLACES)
            station_stop_job(station, station->berths[LANE_LONG].job, STOP_TURN_IS_OVER);
        else if (prerequisites_awaited(job)) /* one has been found damaged just now */
            job_block(job, true);
        else
            station_start_job(station, next->lane, job);
    }
    forget(&situation);
    return next;
}

/* Results that cannot be saved would pile up in memory. */
static bool is_held_up(const struct queue *queue)
{
    return queue->stopping || queue->ledger.unsaved_results > MOST_UNSAVED_RESULTS;
}

void schedule(struct queue *queue)
{
    charge(queue);
    do
        update_shares(queue);
    while (!is_held_up(queue) && act(queue));
}

static char *explain_service(const struct supervisor *supervisor)
{
    const char *id = supervisor->device.id;
    if (supervisor->device.disabled)
        return text_format("%s is disabled", id);
    if (supervisor->trouble)
        return text_format("%s is %s: %s", id, supervisor->missing ? "missing" : "failing",
                           supervisor->trouble);
    return text_format("%s is starting (the first time, it compiles its kernels)", id);
}

static char *explain(const struct queue *queue, const struct job *job, struct verdict verdict)
{
    if (verdict.prospect == FITS_NOWHERE)
        return text_copy("it fits none of the devices now in use");
    const struct supervisor *supervisor = &queue->stations[verdict.place].supervisor;
    if (verdict.prospect == NOT_IN_SERVICE)
        return explain_service(supervisor);
    if (!verdict.other)
        return text_copy("it is about to start");

    const struct job *other = ledger_find(&queue->ledger, verdict.other->id);
    const char *trouble = "is busy with";
    if (verdict.prospect == GIVES_WAY)
        trouble = "is kept for";
    else if (verdict.prospect == AWAITS_DEPARTURE || verdict.prospect == DISPLACES)
        trouble = "is being freed of";
    else if (verdict.prospect == LACKS_ROOM)
        trouble = job->record.crashes || other->record.crashes
                      ? "runs one job at a time after a crash, and has"
                      : "has too little memory for it beside";
    char *reason = text_format("%s %s job %" PRId64 " (%s)", supervisor->device.id, trouble,
                               other->record.id, other->record.user);
    if (job->line && job->line->first != job && job->line->first != other)
        text_append(&reason, ", and job %" PRId64 " is ahead of it", job->line->first->record.id);
    return reason;
}

char *wait_reason(const struct queue *queue, const struct job *job)
{
    if (prerequisites_awaited(job))
        return text_format("job %" PRId64 " must finish first", prerequisites_awaited(job));
    if (job->postponed_until > 0)
        return text_format("%s; it will be tried again", job->record.reason);
    if (is_held_up(queue))
        return text_copy(queue->stopping ? "the daemon is stopping"
                                         : "earlier results are still being written to the disk");
    struct situation situation = survey(queue);
    struct claim claim =
        claim_for_start(job->line ? job->line->first : job, working_devices(queue));
    char *reason = explain(queue, job, policy_assess(&situation, &claim));
    forget(&situation);
    return reason;
}
