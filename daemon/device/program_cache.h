/* Compiled programs on disk: a checksum, all that went into the program, and the driver's binary.
 * The cache only saves time, so a file that is missing, damaged or unwritable is no error. */
#ifndef GPUD_DEVICE_PROGRAM_CACHE_H
#define GPUD_DEVICE_PROGRAM_CACHE_H

#include "daemon/device/device.h"

struct cache_entry {
    char *key, *path;
};

/* There is no end to generated programs, so they share a fixed number of files. */
struct cache_entry cache_entry_for(const struct device *device, const char *options,
                                   const char *source, bool is_generated);
void cache_entry_clear(struct cache_entry *entry);

/* A built program, or nullptr. */
cl_program program_cache_load(const struct device *device, const struct cache_entry *entry,
                              const char *options);

void program_cache_save(cl_program program, const struct cache_entry *entry);

#endif
