/* Compiled programs on disk: a checksum, then the driver's binary.
 * The cache only saves time, so a file that is missing, damaged or unwritable is no error. */
#ifndef GPUD_DEVICE_PROGRAM_CACHE_H
#define GPUD_DEVICE_PROGRAM_CACHE_H

#include "daemon/device/device.h"

/* A built program, or NULL. */
cl_program program_cache_load(const struct device *device, const char *path, const char *options);

void program_cache_save(cl_program program, const char *path);

#endif
