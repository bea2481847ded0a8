/* A user's jobs that are ready to start in the same lane of the same devices, by priority and then
 * by age. The scheduler looks only at the first of each line, so a long queue costs it nothing. */
#ifndef GPUD_QUEUE_LINE_H
#define GPUD_QUEUE_LINE_H

#include "daemon/queue/job.h"

struct line {
    enum lane lane;
    uint64_t devices;
    void *jobs; /* a tsearch tree, never empty */
    struct job *first;
    LIST_ENTRY(line) link;
};

void line_join(struct job *job);

/* Harmless for a job that is in no line. */
void line_leave(struct job *job);

#endif
