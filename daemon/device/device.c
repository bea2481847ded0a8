#include "daemon/device/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "daemon/device/program.h"
#include "daemon/device/script.h"

constexpr double SHORTEST_SLEEP_SECONDS = 50e-6; /* the kernel makes any sleep this long */
constexpr double LONGEST_SLEEP_SECONDS = 5e-3;

/* The bytes of a queued write, which OpenCL may read at any time until it is over. */
struct queued_write {
    struct queued_write *next;
    char bytes[];
};

static const char *status_text(cl_int status)
{
    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
        return "the host is out of memory";
    case CL_OUT_OF_RESOURCES:
        return "the device faulted or is out of resources";
    default:
        return "the driver reported an error";
    }
}

bool device_check(struct device *device, cl_int status, const char *action)
{
    if (status != CL_SUCCESS && device->status == CL_SUCCESS) {
        device->status = status;
        error_set(&device->error, ERROR_FAILED, "cannot %s: %s (OpenCL error %d)", action,
                  status_text(status), status);
    }
    return device->status == CL_SUCCESS;
}

bool device_is_sound(const struct device *device, struct error *error)
{
    if (device->status != CL_SUCCESS)
        *error = device->error;
    return device->status == CL_SUCCESS;
}

void device_recover(struct device *device)
{
    if (device->status != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return;
    device->status = CL_SUCCESS;
    device_finish(device);
}

struct device *device_open(const struct device_info *info, const char *cache_folder,
                           struct error *error)
{
    struct device *device = NEW(struct device);
    cl_int status;
    device->info = *info;
    device->cache_folder = text_copy(cache_folder);
    device->context = clCreateContext(nullptr, 1, &info->handle, nullptr, nullptr, &status);
    if (status == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, info->handle, 0, &status);
    if (device_check(device, status, "open the device"))
        return device;
    *error = device->error;
    device_close(device);
    return nullptr;
}

void device_close(struct device *device)
{
    if (!device)
        return;
    if (device->queue) {
        device_finish(device);
        clReleaseCommandQueue(device->queue);
    }
    programs_release(device->programs);
    if (device->context)
        clReleaseContext(device->context);
    free(device->cache_folder);
    free(device);
}

/* Drivers fill fastest with the longest pattern. */
static cl_int clear(struct device *device, cl_mem buffer, size_t bytes)
{
    static const cl_ulong16 zeros;
    device->has_new_work = true;
    size_t pattern = MIN(sizeof zeros, bytes & -bytes);
    return clEnqueueFillBuffer(device->queue, buffer, &zeros, pattern, 0, bytes, 0, nullptr,
                               nullptr);
}

cl_mem device_allocate(struct device *device, size_t bytes)
{
    if (device->status != CL_SUCCESS)
        return nullptr;
    cl_int status;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status == CL_SUCCESS && device->clears_buffers)
        status = clear(device, buffer, bytes);
    device_check(device, status, "allocate a buffer");
    return buffer;
}

void device_release(cl_mem buffer)
{
    if (buffer)
        clReleaseMemObject(buffer);
}

void device_write(struct device *device, cl_mem buffer, size_t offset, const void *bytes,
                  size_t size)
{
    if (device->status != CL_SUCCESS)
        return;
    struct queued_write *write = allocate(1, sizeof *write + size);
    memcpy(write->bytes, bytes, size);
    write->next = device->writes;
    device->writes = write;
    device->has_new_work = true;
    device_check(device,
                 clEnqueueWriteBuffer(device->queue, buffer, CL_FALSE, offset, size, write->bytes,
                                      0, nullptr, nullptr),
                 "write to the device");
}

void device_read(struct device *device, cl_mem buffer, size_t offset, void *bytes, size_t size)
{
    memset(bytes, 0, size);
    device_finish(device);
    if (device->status != CL_SUCCESS)
        return;
    device_check(device,
                 clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, offset, size, bytes, 0,
                                     nullptr, nullptr),
                 "read from the device");
}

void device_copy(struct device *device, cl_mem target, cl_mem source, size_t size)
{
    device->has_new_work = true;
    if (device->status == CL_SUCCESS)
        device_check(
            device,
            clEnqueueCopyBuffer(device->queue, source, target, 0, 0, size, 0, nullptr, nullptr),
            "copy a buffer");
}

struct grid grid_covering(struct kernel kernel, size_t items)
{
    return GRID((items + kernel.group_size - 1) / kernel.group_size, 1, 1);
}

void device_launch(struct device *device, struct kernel kernel, struct grid grid,
                   const struct argument *arguments)
{
    if (device->recording) {
        script_add(device->recording, kernel, grid, arguments);
        return;
    }
    cl_int status = device->status;
    device->has_new_work = true;
    for (cl_uint i = 0; status == CL_SUCCESS && arguments[i].value; i++)
        status = clSetKernelArg(kernel.handle, i, arguments[i].size, arguments[i].value);

    const size_t group[3] = {kernel.group_size, 1, 1};
    grid.groups[0] *= kernel.group_size;
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(device->queue, kernel.handle, 3, nullptr, grid.groups,
                                        group, 0, nullptr, nullptr);
    device_check(device, status, "start a kernel");
}

/* NVIDIA's own waits spin a core, so this polls, and sleeps longer as the wait grows. */
static cl_int poll_event(cl_event event)
{
    double start = clock_seconds();
    for (;;) {
        cl_int state, status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof state, &state, nullptr);
        if (status != CL_SUCCESS || state <= CL_COMPLETE)
            return status != CL_SUCCESS ? status : state;
        double waited = clock_seconds() - start;
        if (waited > SHORTEST_SLEEP_SECONDS)
            clock_sleep(fmin(waited / 16, LONGEST_SLEEP_SECONDS));
    }
}

cl_int await_event(const struct device *device, cl_command_queue queue, cl_event event)
{
    cl_int status = clFlush(queue);
    if (status == CL_SUCCESS && device->info.is_cpu)
        clWaitForEvents(1, &event); /* it says less of a failure than the event does */
    if (status == CL_SUCCESS)
        status = poll_event(event);
    clReleaseEvent(event);
    return status;
}

static void replace_batch(struct device *device, cl_event batch)
{
    if (device->previous_batch)
        device_check(device, await_event(device, device->queue, device->previous_batch),
                     "run a kernel");
    device->previous_batch = batch;
}

void device_pace(struct device *device)
{
    cl_event batch = nullptr;
    if (device->has_new_work)
        device_check(device, clEnqueueMarkerWithWaitList(device->queue, 0, nullptr, &batch),
                     "run a kernel");
    device->has_new_work = false;
    replace_batch(device, batch);
}

void device_finish(struct device *device)
{
    device_pace(device);
    replace_batch(device, nullptr);
    device_check(device, clFinish(device->queue), "run a kernel");
    while (device->writes) {
        struct queued_write *done = device->writes;
        device->writes = done->next;
        free(done);
    }
}
