/* Kernels by name, built once for a device and driver and then kept in memory and on disk. */
#ifndef GPUD_DEVICE_PROGRAM_H
#define GPUD_DEVICE_PROGRAM_H

#include "daemon/device/device.h"

constexpr int MAX_GENERATED_PROGRAMS = 32;

struct program_recipe {
    const char *files[14]; /* from kernels/, after arguments.h and lanes.cl */
    unsigned lanes, items;
    struct {
        const char *name;
        unsigned value;
    } macros[7];
    /* Follows the files. Such a program rounds its divisions correctly, where the device can, and
     * its kernels last only until MAX_GENERATED_PROGRAMS others have been asked for. */
    const char *generated;
};

struct kernel device_kernel(struct device *device, const struct program_recipe *recipe,
                            const char *name);

/* Builds it now, so that device_kernel will not have to. */
void device_load_program(struct device *device, const struct program_recipe *recipe);

void programs_release(struct program *programs);

#endif
