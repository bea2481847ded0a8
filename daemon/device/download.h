/* Streams a buffer to the host through two pinned chunks and a queue of its own, so that it can run
 * on another thread beside the device's work, and the bus overlaps with whatever takes the bytes.
 */
#ifndef GPUD_DEVICE_DOWNLOAD_H
#define GPUD_DEVICE_DOWNLOAD_H

#include "daemon/device/device.h"

struct downloader;

/* Takes the next chunk. Every chunk is aligned, and all but the last are a multiple of 8 bytes. */
typedef bool download_sink(void *context, const void *bytes, size_t size, struct error *error);

/* Pinning memory is slow, so keep one for the life of the device. */
struct downloader *downloader_create(struct device *device);
void downloader_destroy(struct downloader *downloader);

bool download(struct downloader *downloader, cl_mem buffer, size_t size, download_sink *sink,
              void *context, struct error *error);

#endif
