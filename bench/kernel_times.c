/* Computes pi without the daemon, and prints where the device's time went.
 *
 *   kernel_times [FIELD=VALUE]... DIGITS...
 *
 * A FIELD is one of struct shape's, for tuning. It uses the first GPU, or else the first device.
 * The linker sends two OpenCL calls through here, so the daemon's code has no profiling in it. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "daemon/compute/pi.h"

#define MAX_LAUNCHES 100000
#define RUNS 3

static struct launch {
    cl_event event;
    cl_kernel kernel;
} launches[MAX_LAUNCHES];
static size_t launch_count;
static bool recording;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(clCreateCommandQueue) __real_clCreateCommandQueue, __wrap_clCreateCommandQueue;
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel, __wrap_clEnqueueNDRangeKernel;

cl_command_queue __wrap_clCreateCommandQueue(cl_context context, cl_device_id device,
                                             cl_command_queue_properties properties, cl_int *status)
{
    properties |= recording ? CL_QUEUE_PROFILING_ENABLE : 0;
    return __real_clCreateCommandQueue(context, device, properties, status);
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint wait_count, const cl_event *waits,
                                     cl_event *event)
{
    if (recording && launch_count < MAX_LAUNCHES) {
        launches[launch_count].kernel = kernel;
        event = &launches[launch_count++].event;
    }
    return __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                         wait_count, waits, event);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static double take_milliseconds(cl_event event)
{
    cl_ulong start = 0, end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    return (double)(end - start) * 1e-6;
}

static void print_profile(void)
{
    for (size_t first = 0; first < launch_count; first++) {
        cl_kernel kernel = launches[first].kernel;
        if (!kernel)
            continue;
        double total = 0, longest = 0;
        unsigned count = 0;
        for (size_t i = first; i < launch_count; i++) {
            if (launches[i].kernel != kernel)
                continue;
            double time = take_milliseconds(launches[i].event);
            total += time;
            longest = time > longest ? time : longest;
            count++;
            launches[i].kernel = NULL;
        }
        char name[64] = "";
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        printf("  %-16s %5u launches %9.2f ms, longest %8.3f\n", name, count, total, longest);
    }
    launch_count = 0;
}

static double compute(struct device *device, const struct shape *shape, uint64_t digits)
{
    double start = clock_seconds();
    struct pi *pi = pi_create(device, shape, (struct pi_request){digits, false, PI_GUARD_DIGITS});
    struct error error;
    while (pi->phase < PI_RIGHT) {
        pi_step(pi);
        device_pace(device);
        if (!device_is_sound(device, &error))
            errx(EXIT_FAILURE, "%s", error.message);
    }
    double seconds = clock_seconds() - start;
    if (pi->phase == PI_WRONG)
        errx(EXIT_FAILURE, "%s", pi->objection);
    pi_destroy(pi);
    return seconds;
}

static void set_field(struct shape *shape, const char *assignment)
{
#define FIELD(name)                                                                                \
    {                                                                                              \
#name "=", &shape->name                                                                    \
    }
    const struct {
        const char *prefix;
        unsigned *value;
    } fields[] = {FIELD(flat_items),   FIELD(row_bits),         FIELD(row_items),
                  FIELD(column_items), FIELD(column_tile_bits), FIELD(column_max_levels),
                  FIELD(join_items),   FIELD(join_columns),     FIELD(join_halo)};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        size_t length = strlen(fields[i].prefix);
        if (strncmp(assignment, fields[i].prefix, length) == 0) {
            *fields[i].value = (unsigned)strtoul(assignment + length, NULL, 10);
            return;
        }
    }
    errx(EXIT_FAILURE, "%s: no such field", assignment);
}

static struct device *open_device(bool profiled)
{
    static struct device_info found[MAX_DEVICES];
    size_t count = discover_devices(found);
    if (count == 0)
        errx(EXIT_FAILURE, "no OpenCL device");

    struct error error;
    char *cache = user_cache_folder();
    recording = profiled;
    struct device *device = device_open(preferred_device(found, count), cache, &error);
    recording = false;
    free(cache);
    if (!device)
        errx(EXIT_FAILURE, "%s", error.message);
    return device;
}

int main(int argc, char **argv)
{
    struct device *plain = open_device(false), *profiled = open_device(true);
    struct shape shape = shape_for(&plain->info);
    for (int i = 1; i < argc; i++) {
        if (strchr(argv[i], '=')) {
            set_field(&shape, argv[i]);
            printf("%s\n", argv[i]);
            continue;
        }
        uint64_t digits = (uint64_t)strtod(argv[i], NULL);
        double best = compute(plain, &shape, digits);
        for (int run = 1; run < RUNS; run++) {
            double seconds = compute(plain, &shape, digits);
            best = seconds < best ? seconds : best;
        }
        printf("%s digits on %s: %.4f s\n", argv[i], plain->info.name, best);
        recording = true;
        compute(profiled, &shape, digits);
        recording = false;
        print_profile();
        fflush(stdout);
    }
    device_close(plain);
    device_close(profiled);
    return 0;
}
