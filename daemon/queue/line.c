#include "daemon/queue/line.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"

constexpr double LONGEST_POSTPONEMENT = 300;

static int compare_jobs(const void *first, const void *second)
{
    const struct job_record *a = first, *b = second;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* A search that always turns left passes the first job last. */
static int note_as_first(const void *line, const void *job)
{
    ((struct line *)line)->first = (struct job *)job;
    return -1;
}

/* A short job must not wait behind a bulkier one that lacks room beside a long one. */
static bool fit_alike(struct fit a, struct fit b)
{
    return a.lane == b.lane && a.devices == b.devices && a.fallback == b.fallback &&
           (a.lane == LANE_LONG || ilogb((double)a.memory) == ilogb((double)b.memory));
}

static struct line *line_for(const struct job *job)
{
    struct line *line;
    LIST_FOREACH (line, &job->owner->lines, link)
        if (fit_alike(line->first->fit, job->fit))
            return line;
    line = NEW(struct line);
    LIST_INSERT_HEAD(&job->owner->lines, line, link);
    return line;
}

static void line_join(struct job *job)
{
    struct line *line = job->line = line_for(job);
    tsearch(job, &line->jobs, compare_jobs);
    if (!line->first || compare_jobs(job, line->first) < 0)
        line->first = job;
}

void line_leave(struct job *job)
{
    struct line *line = job->line;
    if (!line)
        return;
    job->line = nullptr;
    tdelete(job, &line->jobs, compare_jobs);
    if (!line->jobs) {
        LIST_REMOVE(line, link);
        free(line);
    } else if (line->first == job) {
        tfind(line, &line->jobs, note_as_first);
    }
}

static struct fit fit_of(const struct job *job)
{
    const struct job_kind *kind = job_kind_named(job->record.kind);
    json_t *params = json_loads(job->record.params, 0, nullptr);
    struct need need = kind->need(kind, params);
    json_decref(params);
    return roster_fit(job->ledger->roster, need, job->record.wanted_device);
}

void line_up(struct job *job)
{
    bool is_ready =
        job->record.state == JOB_QUEUED && !job->is_blocked && job->postponed_until == 0;
    if (job->record.state == JOB_QUEUED && !job->fit.memory)
        job->fit = fit_of(job);
    if (!is_ready)
        line_leave(job);
    else if (!job->line)
        line_join(job);
}

void job_block(struct job *job, bool is_blocked)
{
    job->is_blocked = is_blocked;
    line_up(job);
}

void job_end_postponement(struct job *job)
{
    if (job->postponed_until > 0)
        LIST_REMOVE(job, among_postponed);
    job->postponed_until = 0;
    line_up(job);
}

void ledger_end_postponements(struct ledger *ledger)
{
    double now = clock_seconds();
    for (struct job *job = LIST_FIRST(&ledger->postponed), *next; job; job = next) {
        next = LIST_NEXT(job, among_postponed);
        if (job->postponed_until <= now)
            job_end_postponement(job);
    }
}

void job_postpone(struct job *job)
{
    double seconds = fmin(exp2(job->postponements), LONGEST_POSTPONEMENT);
    if (seconds < LONGEST_POSTPONEMENT)
        job->postponements++;
    job->postponed_until = clock_seconds() + seconds;
    LIST_INSERT_HEAD(&job->ledger->postponed, job, among_postponed);
    line_up(job);
}
