#include "daemon/device/conveyor.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

constexpr size_t CHUNK_BYTES = 8 << 20;

struct conveyor {
    const struct device *device;
    cl_command_queue queue;
    cl_mem pinned;
    char *chunks;
};

struct conveyor *conveyor_create(struct device *device)
{
    struct conveyor *conveyor = NEW(struct conveyor);
    cl_int status;
    conveyor->device = device;
    conveyor->queue = clCreateCommandQueue(device->context, device->info.handle, 0, &status);
    if (status == CL_SUCCESS)
        conveyor->pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, 2 * CHUNK_BYTES,
                                          nullptr, &status);
    if (status == CL_SUCCESS)
        conveyor->chunks = clEnqueueMapBuffer(conveyor->queue, conveyor->pinned, CL_TRUE,
                                              CL_MAP_READ | CL_MAP_WRITE, 0, 2 * CHUNK_BYTES, 0,
                                              nullptr, nullptr, &status);
    device_check(device, status, "pin host memory");
    return conveyor;
}

void conveyor_destroy(struct conveyor *conveyor)
{
    if (!conveyor)
        return;
    if (conveyor->chunks)
        clEnqueueUnmapMemObject(conveyor->queue, conveyor->pinned, conveyor->chunks, 0, nullptr,
                                nullptr);
    if (conveyor->queue) {
        clFinish(conveyor->queue);
        clReleaseCommandQueue(conveyor->queue);
    }
    device_release(conveyor->pinned);
    free(conveyor);
}

static char *chunk_for(const struct conveyor *conveyor, size_t offset)
{
    return conveyor->chunks + offset % (2 * CHUNK_BYTES);
}

bool conveyor_download(struct conveyor *conveyor, cl_mem buffer, size_t size, download_sink *sink,
                       void *context, struct error *error)
{
    cl_int status = CL_SUCCESS;
    bool taken = true;
    /* Each turn fetches one chunk while the sink takes the one before it. */
    for (size_t offset = 0; status == CL_SUCCESS && taken && offset < size + CHUNK_BYTES;
         offset += CHUNK_BYTES) {
        cl_event arrival = nullptr;
        if (offset < size) {
            status = clEnqueueReadBuffer(conveyor->queue, buffer, CL_FALSE, offset,
                                         MIN(CHUNK_BYTES, size - offset),
                                         chunk_for(conveyor, offset), 0, nullptr, &arrival);
            clFlush(conveyor->queue);
        }
        if (offset > 0) {
            size_t previous = offset - CHUNK_BYTES;
            taken = sink(context, chunk_for(conveyor, previous), MIN(CHUNK_BYTES, size - previous),
                         error);
        }
        if (arrival)
            status = await_event(conveyor->device, conveyor->queue, arrival);
    }
    if (status != CL_SUCCESS)
        return FAIL(error, ERROR_FAILED, "cannot read the result from the device (OpenCL error %d)",
                    status);
    return taken;
}

cl_int conveyor_upload(struct conveyor *conveyor, cl_mem buffer, size_t size, upload_source *source,
                       void *context)
{
    cl_int status = CL_SUCCESS;
    cl_event departure = nullptr;
    /* Each turn fills one chunk while the one before it is on the bus. */
    for (size_t offset = 0; status == CL_SUCCESS && (offset == 0 || departure);
         offset += CHUNK_BYTES) {
        size_t bytes = offset < size ? MIN(CHUNK_BYTES, size - offset) : 0;
        bool filled = bytes > 0 && source(context, chunk_for(conveyor, offset), bytes);
        if (departure)
            status = await_event(conveyor->device, conveyor->queue, departure);
        departure = nullptr;
        if (filled && status == CL_SUCCESS)
            status = clEnqueueWriteBuffer(conveyor->queue, buffer, CL_FALSE, offset, bytes,
                                          chunk_for(conveyor, offset), 0, nullptr, &departure);
        clFlush(conveyor->queue);
    }
    return status;
}
