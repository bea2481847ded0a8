#include "daemon/compute/fingerprint.h"

#include <string.h>

#include "daemon/compute/total.h"
#include "daemon/device/program.h"

constexpr int BYTES_FOR_EACH_ITEM = 4096;

struct kernel fingerprint_kernel(struct device *device, const struct shape *shape)
{
    const struct program_recipe recipe = {
        .files = {"total.cl", "fingerprint.cl"}, .lanes = 1, .items = shape->flat_items};
    return device_kernel(device, &recipe, "fingerprint");
}

uint64_t fingerprint_buffer(struct device *device, struct kernel kernel, cl_mem buffer,
                            uint64_t size)
{
    cl_mem total = total_create(device);
    LAUNCH(device, kernel, grid_covering(kernel, size / BYTES_FOR_EACH_ITEM + 1), BUFFER(total),
           BUFFER(buffer), VALUE(size));
    uint64_t sum = (uint64_t)total_read(device, total);
    device_release(total);
    return sum;
}

void fingerprint_add(struct fingerprint *fingerprint, const void *bytes, size_t size)
{
    uint64_t sum = 0, weight = 2 * fingerprint->words + 1, word;
    const char *next = bytes;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word, weight += 2) {
        memcpy(&word, next, sizeof word);
        sum += word * weight;
    }
    word = 0;
    memcpy(&word, next, size);
    fingerprint->sum += sum + word * weight;
    fingerprint->words = weight / 2;
}
