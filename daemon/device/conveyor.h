/* Moves whole buffers to and from the device through two pinned chunks and a queue of its own. So
 * it can run on another thread beside the device's work, and the bus overlaps with whatever gives
 * or takes the bytes. */
#ifndef GPUD_DEVICE_CONVEYOR_H
#define GPUD_DEVICE_CONVEYOR_H

#include "daemon/device/device.h"

struct conveyor;

/* Every chunk is aligned, and all but the last are a multiple of 8 bytes. */
typedef bool download_sink(void *context, const void *bytes, size_t size, struct error *error);

/* Fills the next chunk. */
typedef bool upload_source(void *context, void *bytes, size_t size);

/* Pinning memory is slow, so keep one for the life of the device. */
struct conveyor *conveyor_create(struct device *device);
void conveyor_destroy(struct conveyor *conveyor);

bool conveyor_download(struct conveyor *conveyor, cl_mem buffer, size_t size, download_sink *sink,
                       void *context, struct error *error);

/* Stops early if the source fails. Returns the device's status, for device_check. */
cl_int conveyor_upload(struct conveyor *conveyor, cl_mem buffer, size_t size, upload_source *source,
                       void *context);

#endif
