#include "daemon/queue/device_flags.h"

#include <stdlib.h>

#include "common/memory.h"
#include "daemon/base/log.h"

struct device_save {
    struct store_task task;
    struct device_record device;
    void (*done)(void *context, const struct error *error);
    void *context;
};

static void run_save(struct store_task *task, struct database *database)
{
    records_save_device(database, &CONTAINER_OF(task, struct device_save, task)->device);
}

static void after_save(struct store_task *task, const struct error *error)
{
    struct device_save *save = CONTAINER_OF(task, struct device_save, task);
    if (save->done)
        save->done(save->context, error);
    else if (error)
        log_line(LOG_ERR, "%s: %s", save->device.id, error->message);
    free(save);
}

void device_flags_save(struct store *store, const struct device_record *device,
                       void (*done)(void *context, const struct error *error), void *context)
{
    struct device_save *save = NEW(struct device_save);
    *save = (struct device_save){{run_save, after_save}, *device, done, context};
    store_write(store, &save->task);
}
