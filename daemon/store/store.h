/* The thread that owns the queue's database, so that the loop never waits for the disk.
 *
 * Tasks that arrive together share one commit. Their reads come after their writes, and they are
 * reported in that order, so a read never shows an older state than one already reported. */
#ifndef GPUD_STORE_STORE_H
#define GPUD_STORE_STORE_H

#include <sys/queue.h>
#include <uv.h>

#include "daemon/store/database.h"

struct store_task {
    /* On the store's thread. A write may be run twice, if its first commit fails. */
    void (*run)(struct store_task *task, struct database *database);
    /* On the loop. `error` is nullptr if all went well; a write is then durable. */
    void (*done)(struct store_task *task, const struct error *error);

    STAILQ_ENTRY(store_task) link;
    struct error error;
};

struct store;

/* The store keeps the loop alive only while it has tasks. */
struct store *store_start(uv_loop_t *loop, struct database *database);

/* It must have no tasks. Run the loop once more to free it. */
void store_stop(struct store *store);

void store_read(struct store *store, struct store_task *task);
void store_write(struct store *store, struct store_task *task);

#endif
