/* Switches:   no_driver; scalar_device; no_doubles; slow_steps (microseconds for each);
 *             dirty_memory (new buffers hold old data); no_kernels
 * Countdowns: wrong_sum, wrong_text, wrong_download; fault, no_memory, crash, hang;
 *             no_memory_for_fft, crash_for_fft */
#include <CL/cl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/e2e/faults.h"

static thread_local cl_mem output; /* every kernel's first argument */

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    return switch_is_on("no_driver", nullptr) ? CL_INVALID_PLATFORM
                                              : REAL(clGetPlatformIDs)(room, platforms, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value,
                       size_t *length)
{
    cl_int status = REAL(clGetDeviceInfo)(device, what, size, value, length);
    if (what == CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT && switch_is_on("scalar_device", nullptr))
        *(cl_uint *)value = 1;
    if (what == CL_DEVICE_DOUBLE_FP_CONFIG && switch_is_on("no_doubles", nullptr))
        *(cl_device_fp_config *)value = 0;
    return status;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event)
{
    struct path delay;
    if (output && switch_is_on("slow_steps", &delay))
        usleep((useconds_t)strtoul(delay.text, nullptr, 10));
    output = nullptr;
    return REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (index == 0)
        output = *(const cl_mem *)value;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status)
{
    void *dirt = switch_is_on("dirty_memory", nullptr) ? memset(malloc(size), 0x5a, size) : nullptr;
    cl_mem buffer = REAL(clCreateBuffer)(context, dirt ? flags | CL_MEM_COPY_HOST_PTR : flags, size,
                                         dirt ? dirt : host, status);
    free(dirt);
    return buffer;
}

static void flip_a_bit(cl_command_queue queue, size_t offset)
{
    char byte = 0;
    clEnqueueReadBuffer(queue, output, CL_TRUE, offset, 1, &byte, 0, nullptr, nullptr);
    byte ^= 1;
    clEnqueueWriteBuffer(queue, output, CL_TRUE, offset, 1, &byte, 0, nullptr, nullptr);
}

static cl_int misbehave(bool is_fft)
{
    if (countdown_fires("crash") || (is_fft && countdown_fires("crash_for_fft")))
        raise(SIGKILL);
    if (countdown_fires("hang"))
        sleep(1000);
    if (countdown_fires("no_memory") || (is_fft && countdown_fires("no_memory_for_fft")))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return countdown_fires("fault") ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    char name[64] = "";
    if (switch_is_on("no_kernels", nullptr))
        return CL_SUCCESS;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
    cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                                 wait_count, waits, event);
    if (strcmp(name, "write_text") == 0 && countdown_fires("wrong_text"))
        flip_a_bit(queue, 500);
    bool is_sum = strcmp(name, "combine") == 0;
    if (is_sum && countdown_fires("wrong_sum"))
        flip_a_bit(queue, 800);
    return status == CL_SUCCESS && (is_sum || strcmp(name, "fft_pass") == 0) ? misbehave(!is_sum)
                                                                             : status;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *bytes, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    bool garble = !blocking && countdown_fires("wrong_download");
    cl_int status = REAL(clEnqueueReadBuffer)(queue, buffer, blocking || garble, offset, size,
                                              bytes, wait_count, waits, event);
    if (garble)
        ((char *)bytes)[size / 2] ^= 1;
    return status;
}
