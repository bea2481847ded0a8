#include "daemon/device/discovery.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

#define QUERY(device, what, target)                                                                \
    (clGetDeviceInfo(device, what, sizeof(target), &(target), nullptr) == CL_SUCCESS)

static bool can_run_kernels(cl_device_id device)
{
    cl_bool available, has_compiler, little_endian;
    return QUERY(device, CL_DEVICE_AVAILABLE, available) && available &&
           QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, has_compiler) && has_compiler &&
           QUERY(device, CL_DEVICE_ENDIAN_LITTLE, little_endian) && little_endian;
}

static bool describe(cl_device_id device, struct device_info *info)
{
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0, singles = 0;
    *info = (struct device_info){.handle = device};
    bool known = QUERY(device, CL_DEVICE_TYPE, type) && QUERY(device, CL_DEVICE_NAME, info->name) &&
                 QUERY(device, CL_DRIVER_VERSION, info->driver) &&
                 QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory) &&
                 QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->largest_buffer) &&
                 QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, info->local_memory) &&
                 QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, info->max_group_size) &&
                 QUERY(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, info->preferred_lanes) &&
                 QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
    info->is_cpu = type & CL_DEVICE_TYPE_CPU;
    info->has_doubles = QUERY(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles) && doubles != 0;
    info->divides_exactly = QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, singles) &&
                            singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return known;
}

static bool id_is_taken(const char *id, const struct device_info *earlier, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(earlier[i].id, id) == 0)
            return true;
    return false;
}

/* A card is named by its slot, which stays the same when other cards are hidden or removed. */
static void choose_id(struct device_info *info, const struct device_info *earlier, size_t count)
{
    cl_device_pci_bus_info_khr slot;
    if (!info->is_cpu && QUERY(info->handle, CL_DEVICE_PCI_BUS_INFO_KHR, slot)) {
        snprintf(info->id, sizeof info->id, "gpu-%02x%02x", slot.pci_domain << 8 | slot.pci_bus,
                 slot.pci_device << 3 | slot.pci_function);
        if (!id_is_taken(info->id, earlier, count))
            return;
    }
    unsigned number = 0;
    do
        snprintf(info->id, sizeof info->id, "%s%u", info->is_cpu ? "cpu" : "gpu", number++);
    while (id_is_taken(info->id, earlier, count));
}

size_t discover_devices(struct device_info found[MAX_DEVICES])
{
    /* Otherwise PoCL compiles a kernel again when it first sees a large grid. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false);

    cl_platform_id platforms[16];
    cl_uint platform_count = 0;
    size_t count = 0;
    if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count) != CL_SUCCESS)
        return 0;

    for (size_t i = 0; i < platform_count && i < COUNT_OF(platforms); i++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint device_count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &device_count))
            continue;
        for (size_t j = 0; j < device_count && j < MAX_DEVICES && count < MAX_DEVICES; j++) {
            if (!can_run_kernels(devices[j]) || !describe(devices[j], &found[count]))
                continue;
            choose_id(&found[count], found, count);
            count++;
        }
    }
    return count;
}

const struct device_info *preferred_device(const struct device_info *devices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!devices[i].is_cpu)
            return &devices[i];
    return devices;
}
