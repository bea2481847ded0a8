/* Runs jobs without the daemon, and prints where the device's time went.
 *
 *   kernel_times [FIELD=VALUE]... JOB...
 *
 * A JOB is a number of digits of pi, or the parameters of a submit, whose inputs are filled with
 * noise. A FIELD is one of struct shape's, for tuning. It uses the first GPU, or else the first
 * device. The linker sends three calls through here, so the daemon's code has no profiling in it.
 */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "daemon/jobs/array_job.h"

constexpr int MAX_LAUNCHES = 100'000;
constexpr int FEWEST_RUNS = 3;
constexpr double SECONDS_OF_RUNS = 0.1;
constexpr int REPLAYS = 50;

struct trial {
    const struct job_kind *kind;
    json_t *params;
    struct array inputs[MAX_INPUTS];
};

static struct launch {
    cl_event event;
    cl_kernel kernel;
} launches[MAX_LAUNCHES];
static size_t launch_count;
static bool recording;
static double steady_milliseconds;
static struct shape shape;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
typeof(clCreateCommandQueue) __real_clCreateCommandQueue, __wrap_clCreateCommandQueue;
typeof(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel, __wrap_clEnqueueNDRangeKernel;
typeof(shape_for) __real_shape_for, __wrap_shape_for;

struct shape __wrap_shape_for(const struct device_info *)
{
    return shape;
}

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

static double milliseconds_between(cl_event first, cl_event last)
{
    cl_ulong start = 0, end = 0;
    clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    clGetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    return (double)(end - start) * 1e-6;
}

static double take_milliseconds(cl_event event)
{
    double time = milliseconds_between(event, event);
    clReleaseEvent(event);
    return time;
}

/* As libraries are timed: back to back, on warm buffers. What ran before the script counts as it
 * ran. A transform is fed its own output, so give it the norm "ortho". */
static double time_steadily(struct device *device, struct script *script)
{
    double unscripted = 0;
    for (size_t i = 0; i + script->count < launch_count; i++)
        unscripted += milliseconds_between(launches[i].event, launches[i].event);
    cl_event ends[2];
    recording = false;
    clEnqueueMarkerWithWaitList(device->queue, 0, nullptr, &ends[0]);
    for (int replay = 0; replay < REPLAYS; replay++) {
        script->played = 0;
        script_play(script, device, script->count);
    }
    clEnqueueMarkerWithWaitList(device->queue, 0, nullptr, &ends[1]);
    device_finish(device);
    double time = unscripted + milliseconds_between(ends[0], ends[1]) / REPLAYS;
    clReleaseEvent(ends[0]);
    clReleaseEvent(ends[1]);
    return time;
}

static void print_profile(void)
{
    double all = 0;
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
            launches[i].kernel = nullptr;
        }
        char name[64] = "";
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
        printf("  %-20s %5u launches %9.4f ms, longest %8.4f\n", name, count, total, longest);
        all += total;
    }
    printf("  %-20s %5zu launches %9.4f ms\n", "all", launch_count, all);
    if (steady_milliseconds > 0)
        printf("  %-35s %9.4f ms\n", "back to back", steady_milliseconds);
    launch_count = 0;
}

static struct trial read_trial(const char *word)
{
    json_t *request = word[0] == '{' ? json_loads(word, 0, nullptr)
                                     : json_pack("{ss ss}", "kind", "pi", "digits", word);
    json_t *inputs = json_object_get(request, "inputs");
    struct trial trial = {field_text(request, "kind") ? job_kind_named(field_text(request, "kind"))
                                                      : nullptr};
    struct error error;
    if (!trial.kind)
        errx(EXIT_FAILURE, "%s: no such job", word);
    for (size_t i = 0; i < MIN(json_array_size(inputs), MAX_INPUTS); i++)
        if (!array_from_json(json_array_get(inputs, i), &trial.inputs[i], &error))
            errx(EXIT_FAILURE, "%s", error.message);
    trial.params = trial.kind->check(trial.kind, request, trial.inputs, &error);
    if (!trial.params)
        errx(EXIT_FAILURE, "%s", error.message);
    json_object_set(trial.params, "inputs", inputs);
    json_decref(request);
    return trial;
}

/* Integers get a byte's worth. */
static cl_mem noise_for(struct device *device, const struct array *array)
{
    size_t size = array_bytes(array), step = dtype_size(array->dtype) >> is_complex(array->dtype);
    char *bytes = allocate(size, 1);
    for (char *next = bytes; next < bytes + size; next += step) {
        double value = drand48() - 0.5;
        if (is_double(array->dtype))
            memcpy(next, &value, step);
        else if (is_single(array->dtype))
            memcpy(next, &(float){(float)value}, step);
        else
            *next = (char)(value * 256);
    }
    cl_mem buffer = device_allocate(device, size);
    device_write(device, buffer, 0, bytes, size);
    free(bytes);
    return buffer;
}

static double run_once(struct device *device, const struct trial *trial, const cl_mem *inputs)
{
    const struct job_kind *kind = trial->kind;
    struct step_report report = {STEP_MORE};
    struct error error;
    double start = clock_seconds();
    void *job = kind->start(kind, device, trial->params);
    for (size_t i = 0; i < job_input_count(trial->params); i++)
        device_copy(device, kind->input(job, i).buffer, inputs[i], kind->input(job, i).size);
    while (report.outcome == STEP_MORE) {
        kind->step(job, &report);
        device_pace(device);
        if (!device_is_sound(device, &error))
            errx(EXIT_FAILURE, "%s", error.message);
    }
    double seconds = clock_seconds() - start;
    if (report.outcome != STEP_FINISHED)
        errx(EXIT_FAILURE, "%s", report.objection);
    bool is_replayed = recording && kind->plan;
    steady_milliseconds =
        is_replayed ? time_steadily(device, &((struct array_job *)job)->engine.script) : 0;
    kind->destroy(job);
    return seconds;
}

/* Returns the best time. The profile, if one is wanted, is of one more run. */
static double run_often(struct device *device, const struct trial *trial, bool profiled)
{
    cl_mem inputs[MAX_INPUTS] = {nullptr};
    for (size_t i = 0; i < job_input_count(trial->params); i++)
        inputs[i] = noise_for(device, &trial->inputs[i]);
    double best = run_once(device, trial, inputs), end = clock_seconds() + SECONDS_OF_RUNS;
    for (int run = 1; (!profiled && run < FEWEST_RUNS) || clock_seconds() < end; run++)
        best = fmin(best, run_once(device, trial, inputs));
    recording = profiled;
    if (profiled)
        run_once(device, trial, inputs);
    recording = false;
    for (size_t i = 0; i < MAX_INPUTS; i++)
        device_release(inputs[i]);
    return best;
}

static void set_field(const char *assignment)
{
#define FIELD(name)                                                                                \
    {                                                                                              \
        #name "=", &shape.name                                                                     \
    }
    const struct {
        const char *prefix;
        unsigned *value;
    } fields[] = {FIELD(flat_items),       FIELD(row_bits),           FIELD(row_items),
                  FIELD(column_items),     FIELD(column_tile_bits),   FIELD(column_max_levels),
                  FIELD(join_items),       FIELD(join_columns),       FIELD(join_halo),
                  FIELD(array_items),      FIELD(fft_items),          FIELD(fft_tile_bytes),
                  FIELD(few_rows),         FIELD(few_row_items),      FIELD(schoolbook_places),
                  FIELD(schoolbook_items), FIELD(schoolbook_columns), FIELD(schoolbook_terms),
                  FIELD(seed_places),      FIELD(direct_items),       FIELD(map_run),
                  FIELD(map_run_bytes)};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        size_t length = strlen(fields[i].prefix);
        if (strncmp(assignment, fields[i].prefix, length) == 0) {
            *fields[i].value = (unsigned)strtoul(assignment + length, nullptr, 10);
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
    shape = __real_shape_for(&plain->info);
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] != '{' && strchr(argv[i], '=')) {
            set_field(argv[i]);
            printf("%s\n", argv[i]);
            continue;
        }
        struct trial trial = read_trial(argv[i]);
        printf("%s on %s: %.4f s\n", argv[i], plain->info.name, run_often(plain, &trial, false));
        run_often(profiled, &trial, true);
        print_profile();
        fflush(stdout);
        json_decref(trial.params);
    }
    device_close(plain);
    device_close(profiled);
    return 0;
}
