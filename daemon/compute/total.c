#include "daemon/compute/total.h"

cl_mem total_create(struct device *device)
{
    const uint128 zero = 0;
    cl_mem total = device_allocate(device, sizeof zero);
    device_write(device, total, 0, &zero, sizeof zero);
    return total;
}

uint128 total_read(struct device *device, cl_mem total)
{
    uint128 value;
    device_read(device, total, 0, &value, sizeof value);
    return value;
}
