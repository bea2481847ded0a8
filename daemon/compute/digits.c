#include "daemon/compute/digits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/fixed.h"
#include "daemon/compute/total.h"
#include "daemon/device/program.h"

uint64_t digits_bytes(int places, bool hex)
{
    uint64_t text = (uint64_t)(places - 1) * (uint64_t)radix_digits(hex) + FRAME_BYTES;
    return MAX(text, fixed_root_bytes(places));
}

void digits_init(struct digits *digits, const struct arithmetic *arithmetic, uint64_t count,
                 int places)
{
    struct device *device = arithmetic->device;
    const struct program_recipe recipe = {
        .files = {"text.cl"}, .lanes = 1, .items = arithmetic->ntt.shape.flat_items};
    *digits = (struct digits){
        .device = device,
        .writer = device_kernel(device, &recipe, "write_text"),
        .reader = device_kernel(device, &recipe, "read_text"),
        .layout = {count, arithmetic->radix.base, places, arithmetic->hex},
        .text = device_allocate(device, digits_bytes(places, arithmetic->hex)),
        .strays = total_create(device),
    };
}

void digits_destroy(struct digits *digits)
{
    device_release(digits->text);
    device_release(digits->strays);
}

uint64_t digits_result_size(const struct digits *digits)
{
    return digits->layout.digits + FRAME_BYTES;
}

void digits_write(struct digits *digits, struct big number)
{
    LAUNCH(digits->device, digits->writer,
           grid_covering(digits->writer, (size_t)digits->layout.places), BUFFER(digits->text),
           BUFFER(number.buffer), VALUE(digits->layout));
}

struct big digits_read(struct digits *digits, cl_mem output)
{
    LAUNCH(digits->device, digits->reader,
           grid_covering(digits->reader, (size_t)digits->layout.places), BUFFER(output),
           BUFFER(digits->text), BUFFER(digits->strays), VALUE(digits->layout));
    return big_in(output, 0, digits->layout.places);
}

bool digits_are_well_formed(struct digits *digits)
{
    return total_read(digits->device, digits->strays) == 0;
}

bool digits_are_settled(struct digits *digits, unsigned guard)
{
    char *text = allocate(guard + 1, 1);
    device_read(digits->device, digits->text, digits_result_size(digits), text, guard);
    bool settled =
        strspn(text, "0") < guard && strspn(text, digits->layout.hex ? "f" : "9") < guard;
    free(text);
    return settled;
}
