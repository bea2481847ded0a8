#include "daemon/device/download.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

#define CHUNK_BYTES ((size_t)4 << 20)

struct downloader {
    cl_command_queue queue;
    cl_mem pinned;
    char *chunks;
};

struct downloader *downloader_create(struct device *device)
{
    struct downloader *downloader = NEW(struct downloader);
    cl_int status;
    downloader->queue = clCreateCommandQueue(device->context, device->info.handle, 0, &status);
    if (status == CL_SUCCESS)
        downloader->pinned =
            clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, 2 * CHUNK_BYTES, NULL, &status);
    if (status == CL_SUCCESS)
        downloader->chunks = clEnqueueMapBuffer(downloader->queue, downloader->pinned, CL_TRUE,
                                                CL_MAP_READ | CL_MAP_WRITE, 0, 2 * CHUNK_BYTES, 0,
                                                NULL, NULL, &status);
    device_check(device, status, "pin host memory");
    return downloader;
}

void downloader_destroy(struct downloader *downloader)
{
    if (!downloader)
        return;
    if (downloader->chunks)
        clEnqueueUnmapMemObject(downloader->queue, downloader->pinned, downloader->chunks, 0, NULL,
                                NULL);
    if (downloader->queue) {
        clFinish(downloader->queue);
        clReleaseCommandQueue(downloader->queue);
    }
    device_release(downloader->pinned);
    free(downloader);
}

static char *chunk_for(const struct downloader *downloader, size_t offset)
{
    return downloader->chunks + offset % (2 * CHUNK_BYTES);
}

bool download(struct downloader *downloader, cl_mem buffer, size_t size, download_sink *sink,
              void *context, struct error *error)
{
    cl_int status = CL_SUCCESS;
    bool taken = true;
    /* Each turn fetches one chunk while the sink takes the one before it. */
    for (size_t offset = 0; status == CL_SUCCESS && taken && offset < size + CHUNK_BYTES;
         offset += CHUNK_BYTES) {
        cl_event arrival = NULL;
        if (offset < size) {
            status = clEnqueueReadBuffer(downloader->queue, buffer, CL_FALSE, offset,
                                         MIN(CHUNK_BYTES, size - offset),
                                         chunk_for(downloader, offset), 0, NULL, &arrival);
            clFlush(downloader->queue);
        }
        if (offset > 0) {
            size_t previous = offset - CHUNK_BYTES;
            taken = sink(context, chunk_for(downloader, previous),
                         MIN(CHUNK_BYTES, size - previous), error);
        }
        if (arrival)
            status = await_event(downloader->queue, arrival);
    }
    if (status != CL_SUCCESS)
        return FAIL(error, ERROR_FAILED, "cannot read the result from the device (OpenCL error %d)",
                    status);
    return taken;
}
