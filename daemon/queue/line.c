#include "daemon/queue/line.h"

#include <search.h>
#include <stdlib.h>

#include "common/memory.h"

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

static struct line *line_for(const struct job *job)
{
    struct line *line;
    LIST_FOREACH (line, &job->owner->lines, link)
        if (line->lane == job->fit.lane && line->devices == job->fit.devices)
            return line;
    line = NEW(struct line);
    *line = (struct line){job->fit.lane, job->fit.devices};
    LIST_INSERT_HEAD(&job->owner->lines, line, link);
    return line;
}

void line_join(struct job *job)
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
    job->line = NULL;
    tdelete(job, &line->jobs, compare_jobs);
    if (!line->jobs) {
        LIST_REMOVE(line, link);
        free(line);
    } else if (line->first == job) {
        tfind(line, &line->jobs, note_as_first);
    }
}
