#include "daemon/device/program.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"
#include "daemon/base/embedded.h"
#include "daemon/device/program_cache.h"

constexpr int MAX_KERNELS = 12;

struct program {
    struct program *next;
    char *options; /* these name the files too, so with the next they identify the program */
    char *generated;
    cl_program handle;
    cl_kernel kernels[MAX_KERNELS];
    cl_uint kernel_count;
};

static char *options_for(const struct program_recipe *recipe)
{
    char *options = text_format("-DLANES=%u -DITEMS=%u", recipe->lanes, recipe->items);
    for (size_t i = 0; i < COUNT_OF(recipe->macros) && recipe->macros[i].name; i++)
        text_append(&options, " -D%s=%u", recipe->macros[i].name, recipe->macros[i].value);
    for (size_t i = 0; i < COUNT_OF(recipe->files) && recipe->files[i]; i++)
        text_append(&options, " -DWITH_%.*s", (int)strcspn(recipe->files[i], "."),
                    recipe->files[i]);
    return options;
}

static void append_file(char **source, const char *name)
{
    const struct embedded_file *file = embedded_kernels;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    assert(file->name);
    text_append(source, "#line 1 \"%s\"\n%s", name, file->text);
}

static char *source_for(const struct program_recipe *recipe)
{
    char *source = text_copy("");
    append_file(&source, "arguments.h");
    append_file(&source, "lanes.cl");
    for (size_t i = 0; i < COUNT_OF(recipe->files) && recipe->files[i]; i++)
        append_file(&source, recipe->files[i]);
    if (recipe->generated)
        text_append(&source, "#line 1 \"generated\"\n%s", recipe->generated);
    return source;
}

static void print_build_log(const struct device *device, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->info.handle, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    char *log = allocate(size + 1, 1);
    clGetProgramBuildInfo(program, device->info.handle, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    fprintf(stderr, "%s\n", log);
    free(log);
}

static cl_program compile(struct device *device, const char *options, const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, nullptr, &status);
    if (status == CL_SUCCESS)
        status = clBuildProgram(program, 1, &device->info.handle, options, nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        print_build_log(device, program);
    device_check(device, status, "compile a kernel");
    device->compilations++;
    return program;
}

static void build(struct device *device, struct program *program,
                  const struct program_recipe *recipe)
{
    /* Without -w, PoCL prints counts of warnings about vector ABIs into the log. */
    char *options =
        text_format("-cl-std=CL1.2 -w -DON_CPU=%d %s%s", device->info.is_cpu, program->options,
                    recipe->generated && device->info.divides_exactly
                        ? " -cl-fp32-correctly-rounded-divide-sqrt"
                        : "");
    char *source = source_for(recipe);
    struct cache_entry entry = cache_entry_for(device, options, source, recipe->generated);
    program->handle = program_cache_load(device, &entry, options);
    if (!program->handle) {
        program->handle = compile(device, options, source);
        if (device->status == CL_SUCCESS)
            program_cache_save(program->handle, &entry);
    }
    if (device->status == CL_SUCCESS)
        device_check(device,
                     clCreateKernelsInProgram(program->handle, MAX_KERNELS, program->kernels,
                                              &program->kernel_count),
                     "load a kernel");
    cache_entry_clear(&entry);
    free(source);
    free(options);
}

static struct program *unlink_program(struct program **link)
{
    struct program *program = *link;
    *link = program->next;
    program->next = nullptr;
    return program;
}

/* The list is in the order of last use. */
static void forget_oldest_generated(struct device *device)
{
    unsigned count = 0;
    for (struct program **link = &device->programs; *link; link = &(*link)->next) {
        if ((*link)->generated && ++count > MAX_GENERATED_PROGRAMS) {
            programs_release(unlink_program(link));
            return;
        }
    }
}

static const struct program *find_program(struct device *device,
                                          const struct program_recipe *recipe)
{
    char *options = options_for(recipe);
    struct program **link = &device->programs, *program;
    while (*link && (strcmp((*link)->options, options) != 0 ||
                     !text_equals((*link)->generated, recipe->generated)))
        link = &(*link)->next;
    if (*link) {
        program = unlink_program(link);
        free(options);
    } else {
        program = NEW(struct program);
        *program = (struct program){.options = options, text_copy(recipe->generated)};
        build(device, program, recipe);
        forget_oldest_generated(device);
    }
    program->next = device->programs;
    return device->programs = program;
}

void device_load_program(struct device *device, const struct program_recipe *recipe)
{
    if (device->status == CL_SUCCESS)
        find_program(device, recipe);
}

struct kernel device_kernel(struct device *device, const struct program_recipe *recipe,
                            const char *name)
{
    struct kernel kernel = {.group_size = recipe->items};
    if (device->status != CL_SUCCESS)
        return kernel;
    const struct program *program = find_program(device, recipe);
    for (cl_uint i = 0; i < program->kernel_count; i++) {
        char found[64] = "";
        clGetKernelInfo(program->kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof found, found, nullptr);
        if (strcmp(found, name) == 0)
            kernel.handle = program->kernels[i];
    }
    if (!kernel.handle)
        device_check(device, CL_INVALID_KERNEL_NAME, "load a kernel");
    return kernel;
}

void programs_release(struct program *programs)
{
    while (programs) {
        struct program *program = programs;
        programs = program->next;
        for (cl_uint i = 0; i < program->kernel_count; i++)
            clReleaseKernel(program->kernels[i]);
        if (program->handle)
            clReleaseProgram(program->handle);
        free(program->options);
        free(program->generated);
        free(program);
    }
}
