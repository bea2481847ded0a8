#include "daemon/compute/shape.h"

#include <sys/param.h>

#include "kernels/arguments.h"

/* One item to a group, which loops over its tile with the widest vectors. */
const struct shape shape_cpu = {
    .lanes = 16,
    .flat_items = 16,
    .row_bits = 7,
    .row_items = 1,
    .few_row_items = 1,
    .column_lanes = 16,
    .column_items = 1,
    .column_tile_bits = 10,
    .column_max_levels = 7,
    .join_items = 1,
    .join_columns = 272,
    .join_halo = 16,
    .schoolbook_places = 1200,
    .schoolbook_items = 1,
    .schoolbook_columns = 16,
    .schoolbook_terms = 1024,
    .seed_places = 128,
    .max_depth = NTT_MAX_DEPTH,
    .array_items = 1,
    .fft_lanes = 8,
    .fft_items = 1,
    .fft_tile_bytes = 128 << 10,
    .direct_items = 1,
    .map_run = 256,
    .map_run_bytes = 2048,
    .launches_in_step = 2,
    .launch_bits = 31,
};

const struct shape shape_gpu = {
    .lanes = 1,
    .flat_items = 128,
    .row_bits = 10,
    .row_items = 128,
    .few_rows = 264,
    .few_row_items = 256,
    .column_lanes = 4,
    .column_items = 256,
    .column_tile_bits = 11,
    .column_max_levels = 10,
    .join_items = 128,
    .join_columns = 128,
    .join_halo = 4,
    .schoolbook_places = 8000,
    .schoolbook_items = 512,
    .schoolbook_columns = 16,
    .schoolbook_terms = 2048,
    .seed_places = 128,
    .max_depth = NTT_MAX_DEPTH,
    .array_items = 256,
    .fft_lanes = 1,
    .fft_items = 256,
    .fft_tile_bytes = 32 << 10,
    .direct_items = 128,
    .map_run = 16,
    .map_run_bytes = 16,
    .launches_in_step = 16,
    .launch_bits = 34,
};

/* Within the 32 KiB of local memory that every OpenCL 1.2 device has. */
const struct shape shape_compact = {
    .lanes = 1,
    .flat_items = 64,
    .row_bits = 7,
    .row_items = 16,
    .few_row_items = 16,
    .column_lanes = 4,
    .column_items = 64,
    .column_tile_bits = 9,
    .column_max_levels = 6,
    .join_items = 64,
    .join_columns = 64,
    .join_halo = 4,
    .schoolbook_places = 1000,
    .schoolbook_items = 64,
    .schoolbook_columns = 16,
    .schoolbook_terms = 256,
    .seed_places = 128,
    .max_depth = NTT_MAX_DEPTH,
    .array_items = 64,
    .fft_lanes = 1,
    .fft_items = 64,
    .fft_tile_bytes = 16 << 10,
    .direct_items = 32,
    .map_run = 8,
    .map_run_bytes = 32,
    .launches_in_step = 4,
    .launch_bits = 30,
};

struct shape shape_narrow_cpu(void)
{
    struct shape shape = shape_cpu;
    shape.lanes = shape.join_halo = 8;
    return shape;
}

struct shape shape_for(const struct device_info *device)
{
    struct shape shape = shape_compact;
    /* A CPU driver that prefers scalars makes its own vectors, out of work items. */
    if (device->is_cpu && device->preferred_lanes > 1)
        shape = device->preferred_lanes < shape_cpu.lanes ? shape_narrow_cpu() : shape_cpu;
    else if (!device->is_cpu && device->local_memory >= 48 << 10)
        shape = shape_gpu;

    unsigned most = 1024; /* the kernels want a power of two */
    while (most > device->max_group_size)
        most /= 2;
    shape.flat_items = MIN(shape.flat_items, most);
    shape.row_items = MIN(shape.row_items, most);
    shape.few_row_items = MIN(shape.few_row_items, most);
    shape.schoolbook_items = MIN(shape.schoolbook_items, most);
    shape.schoolbook_columns = MIN(shape.schoolbook_columns, MAX(most, shape.lanes));
    if (shape.schoolbook_columns <= CARRY_HALO)
        shape.schoolbook_places = 0;
    shape.column_items = MIN(shape.column_items, most);
    shape.join_items = MIN(shape.join_items, most);
    shape.array_items = MIN(shape.array_items, most);
    shape.fft_items = MIN(shape.fft_items, most);
    shape.direct_items = MIN(shape.direct_items, most);
    return shape;
}
