#include "daemon/store/store.h"

#include <assert.h>
#include <err.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/store/fence.h"

STAILQ_HEAD(task_list, store_task);

struct store {
    struct database *database;
    uv_thread_t thread;
    uv_async_t reporter;
    size_t unreported; /* the loop's alone */

    uv_mutex_t mutex; /* guards the rest */
    uv_cond_t arrival;
    struct task_list writes, reads, finished;
    bool stopping;
};

static bool commit(struct database *database, struct task_list *tasks, struct error *error)
{
    struct store_task *task;
    fence_check();
    database_script(database, "BEGIN");
    STAILQ_FOREACH (task, tasks, link)
        task->run(task, database);
    database_script(database, "COMMIT");
    /* After a failed sync the commit may be on the disk all the same. */
    const char *action =
        database->status == SQLITE_IOERR ? "tell whether the queue took it" : "write to the queue";
    if (database_take_error(database, action, error))
        return true;
    /* Emptying the log frees its space, which on a full disk may be all that is needed. */
    sqlite3_exec(database->handle, "ROLLBACK", nullptr, nullptr, nullptr);
    sqlite3_wal_checkpoint_v2(database->handle, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                              nullptr);
    return false;
}

static void run_writes(struct database *database, struct task_list *tasks)
{
    struct error error;
    struct store_task *task;
    if (STAILQ_EMPTY(tasks))
        return;
    for (int attempt = 0; attempt < 2; attempt++)
        if (commit(database, tasks, &error))
            return;
    STAILQ_FOREACH (task, tasks, link)
        task->error = error;
}

static void run_reads(struct database *database, struct task_list *tasks)
{
    struct store_task *task;
    STAILQ_FOREACH (task, tasks, link) {
        task->run(task, database);
        database_take_error(database, "read the queue", &task->error);
    }
}

/* Called with the mutex held, which it gives up while the tasks run. */
static void run_batch(struct store *store)
{
    struct task_list writes = STAILQ_HEAD_INITIALIZER(writes);
    struct task_list reads = STAILQ_HEAD_INITIALIZER(reads);
    STAILQ_CONCAT(&writes, &store->writes);
    STAILQ_CONCAT(&reads, &store->reads);
    uv_mutex_unlock(&store->mutex);
    run_writes(store->database, &writes);
    run_reads(store->database, &reads);
    uv_mutex_lock(&store->mutex);
    STAILQ_CONCAT(&store->finished, &writes);
    STAILQ_CONCAT(&store->finished, &reads);
    uv_async_send(&store->reporter);
}

static void run_thread(void *argument)
{
    struct store *store = argument;
    uv_mutex_lock(&store->mutex);
    while (!store->stopping) {
        if (STAILQ_EMPTY(&store->writes) && STAILQ_EMPTY(&store->reads))
            uv_cond_wait(&store->arrival, &store->mutex);
        else
            run_batch(store);
    }
    uv_mutex_unlock(&store->mutex);
}

static void report(uv_async_t *reporter)
{
    struct store *store = CONTAINER_OF(reporter, struct store, reporter);
    struct task_list finished = STAILQ_HEAD_INITIALIZER(finished);
    uv_mutex_lock(&store->mutex);
    STAILQ_CONCAT(&finished, &store->finished);
    uv_mutex_unlock(&store->mutex);

    for (struct store_task *task = STAILQ_FIRST(&finished), *next; task; task = next) {
        struct error error = task->error;
        next = STAILQ_NEXT(task, link);
        store->unreported--;
        task->done(task, error.code ? &error : nullptr);
    }
    if (store->unreported == 0)
        uv_unref((uv_handle_t *)reporter);
}

static void enqueue(struct store *store, struct task_list *list, struct store_task *task)
{
    task->error.code = ERROR_NONE;
    store->unreported++;
    uv_ref((uv_handle_t *)&store->reporter);
    uv_mutex_lock(&store->mutex);
    STAILQ_INSERT_TAIL(list, task, link);
    uv_cond_signal(&store->arrival);
    uv_mutex_unlock(&store->mutex);
}

void store_read(struct store *store, struct store_task *task)
{
    enqueue(store, &store->reads, task);
}

void store_write(struct store *store, struct store_task *task)
{
    enqueue(store, &store->writes, task);
}

struct store *store_start(uv_loop_t *loop, struct database *database)
{
    struct store *store = NEW(struct store);
    store->database = database;
    STAILQ_INIT(&store->writes);
    STAILQ_INIT(&store->reads);
    STAILQ_INIT(&store->finished);
    if (uv_mutex_init(&store->mutex) || uv_cond_init(&store->arrival) ||
        uv_async_init(loop, &store->reporter, report) ||
        uv_thread_create(&store->thread, run_thread, store))
        errx(EXIT_FAILURE, "cannot start a thread");
    uv_unref((uv_handle_t *)&store->reporter);
    return store;
}

static void on_closed(uv_handle_t *reporter)
{
    free(CONTAINER_OF(reporter, struct store, reporter));
}

void store_stop(struct store *store)
{
    assert(store->unreported == 0);
    uv_mutex_lock(&store->mutex);
    store->stopping = true;
    uv_cond_signal(&store->arrival);
    uv_mutex_unlock(&store->mutex);
    uv_thread_join(&store->thread);
    uv_cond_destroy(&store->arrival);
    uv_mutex_destroy(&store->mutex);
    uv_close((uv_handle_t *)&store->reporter, on_closed);
}
