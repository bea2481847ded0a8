/* One OpenCL device with an in-order queue.
 *
 * Errors are sticky: after the first, every call does nothing, so that a computation is written
 * without checks and its caller looks once, when it waits. A device belongs to one thread. */
#ifndef GPUD_DEVICE_DEVICE_H
#define GPUD_DEVICE_DEVICE_H

#include "common/error.h"
#include "daemon/device/discovery.h"

struct device {
    struct device_info info;
    cl_context context;
    cl_command_queue queue;
    cl_int status;
    struct error error;
    char *cache_folder;
    struct program *programs;
    struct queued_write *writes;
    struct script *recording; /* if set, launches go into it instead of the queue */
    bool clears_buffers;      /* a driver hands memory out again as it was left */
    bool has_new_work;        /* since the last batch */
    cl_event previous_batch;
    unsigned compilations;
};

/* `cache_folder` keeps compiled programs. */
struct device *device_open(const struct device_info *info, const char *cache_folder,
                           struct error *error);
void device_close(struct device *device);

/* Records the result of an OpenCL call, and tells whether all is still well. */
bool device_check(struct device *device, cl_int status, const char *action);

bool device_is_sound(const struct device *device, struct error *error);

/* Forgets that memory ran out, which unlike a fault does the context no harm. Release the job's
 * buffers first. */
void device_recover(struct device *device);

cl_mem device_allocate(struct device *device, size_t bytes);
void device_release(cl_mem buffer);

/* Queues a write without waiting. The bytes are copied first. */
void device_write(struct device *device, cl_mem buffer, size_t offset, const void *bytes,
                  size_t size);

/* Waits for all queued work. Gives zeros on a failed device. */
void device_read(struct device *device, cl_mem buffer, size_t offset, void *bytes, size_t size);

void device_copy(struct device *device, cl_mem target, cl_mem source, size_t size);

struct kernel {
    cl_kernel handle;
    size_t group_size;
};

struct grid {
    size_t groups[3];
};

struct argument {
    const void *value;
    size_t size;
};

#define GRID(x, y, z) ((struct grid){{x, y, z}})
#define BUFFER(buffer) ((struct argument){&(buffer), sizeof(cl_mem)})
#define VALUE(value) ((struct argument){&(value), sizeof(value)})
#define LAUNCH(device, kernel, grid, ...)                                                          \
    device_launch(device, kernel, grid, (const struct argument[]){__VA_ARGS__, {nullptr, 0}})

void device_launch(struct device *device, struct kernel kernel, struct grid grid,
                   const struct argument *arguments);

/* The smallest grid with at least this many work items. */
struct grid grid_covering(struct kernel kernel, size_t items);

/* Ends a batch of work and waits for the batch before it, so the device never runs dry. */
void device_pace(struct device *device);

/* Waits for all queued work. */
void device_finish(struct device *device);

/* Sleeps until the event is over, releases it, and returns its status. Any thread may call it. */
cl_int await_event(const struct device *device, cl_command_queue queue, cl_event event);

#endif
