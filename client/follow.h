/* Waits for a job, and shows how it is getting on. */
#ifndef GPUD_CLIENT_FOLLOW_H
#define GPUD_CLIENT_FOLLOW_H

#include "client/link.h"

/* It is shown the unfinished job several times a second. */
struct watcher {
    bool (*goes_on)(struct watcher *watcher, const json_t *job);
};

/* The job when it has ended, the link's deadline has passed, a signal has come or the watcher, if
 * there is one, has seen enough. nullptr on an error. */
json_t *follow_job(struct link *link, int64_t id, struct watcher *watcher, struct error *error);

#endif
