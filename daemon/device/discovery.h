/* Finds the OpenCL devices of every platform. */
#ifndef GPUD_DEVICE_DISCOVERY_H
#define GPUD_DEVICE_DISCOVERY_H

#include <CL/cl.h>

constexpr int MAX_DEVICES = 64;

struct device_info {
    cl_device_id handle;
    char id[32]; /* the same after a reboot */
    char name[256], driver[256];
    bool is_cpu, has_doubles, divides_exactly;
    cl_ulong memory, largest_buffer, local_memory;
    size_t max_group_size;
    cl_uint compute_units, preferred_lanes;
};

/* Returns how many it found. Devices that cannot run our kernels are left out. */
size_t discover_devices(struct device_info found[MAX_DEVICES]);

/* The first that is no CPU, or else the first. */
const struct device_info *preferred_device(const struct device_info *devices, size_t count);

#endif
