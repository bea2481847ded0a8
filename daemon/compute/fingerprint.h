/* A sum of a buffer's bytes that the device and the host can both take, which shows that the bytes
 * a job checked are the bytes that arrived. A change to any one word changes it. */
#ifndef GPUD_COMPUTE_FINGERPRINT_H
#define GPUD_COMPUTE_FINGERPRINT_H

#include "daemon/compute/shape.h"
#include "daemon/device/device.h"

struct fingerprint {
    uint64_t sum, words;
};

struct kernel fingerprint_kernel(struct device *device, const struct shape *shape);

/* Waits for the device. */
uint64_t fingerprint_buffer(struct device *device, struct kernel kernel, cl_mem buffer,
                            uint64_t size);

/* Every piece but the last must be a multiple of 8 bytes. */
void fingerprint_add(struct fingerprint *fingerprint, const void *bytes, size_t size);

#endif
