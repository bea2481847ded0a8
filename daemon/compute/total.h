/* A 128-bit number on the device that kernels add to (kernels/total.cl). */
#ifndef GPUD_COMPUTE_TOTAL_H
#define GPUD_COMPUTE_TOTAL_H

#include "daemon/device/device.h"

__extension__ typedef unsigned __int128 uint128;

/* Starts at zero. Free it with device_release. */
cl_mem total_create(struct device *device);

/* Waits for the device. */
uint128 total_read(struct device *device, cl_mem total);

#endif
