/* Every array kernel against the definitions, in whichever shape the rig has. The end-to-end tests
 * go much further, but only in the device's own shape. Those named long_ are too slow to simulate.
 */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/arrays/convolution.h"
#include "daemon/compute/arrays/divisor.h"
#include "daemon/compute/arrays/transform.h"
#include "tests/unit/rig.h"

constexpr int CHECKED_OUTPUTS = 300;

struct values {
    struct array array;
    double complex *at;
};

static struct values noise(enum dtype dtype, uint64_t rows, uint64_t columns)
{
    struct values values = {{dtype, 2, {rows, columns}},
                            allocate(rows * columns, sizeof *values.at)};
    for (uint64_t i = 0; i < rows * columns; i++)
        values.at[i] = (double)random_between(-99, 99) +
                       (is_complex(dtype) ? (double)random_between(-99, 99) * I : 0);
    return values;
}

/* Moves the parts of the numbers between `values` and a device's bytes. */
static void convert(struct values values, void *bytes, bool to_bytes)
{
    enum dtype dtype = values.array.dtype;
    uint64_t parts = is_complex(dtype) ? 2 : 1;
    for (uint64_t i = 0; i < array_count(&values.array) * parts; i++) {
        double *part = (double *)&values.at[i / parts] + i % parts;
        if (to_bytes && is_integer(dtype))
            ((int64_t *)bytes)[i] = (int64_t)*part;
        else if (to_bytes && is_single(dtype))
            ((float *)bytes)[i] = (float)*part;
        else if (to_bytes)
            ((double *)bytes)[i] = *part;
        else if (is_integer(dtype))
            *part = (double)((int64_t *)bytes)[i];
        else
            *part = is_single(dtype) ? ((float *)bytes)[i] : ((double *)bytes)[i];
    }
}

static struct values run(computation *compute, const void *request, struct array result,
                         const struct values *inputs, unsigned count)
{
    struct engine engine;
    struct error error;
    struct values output = {result, allocate(array_count(&result), sizeof *output.at)};
    engine_init(&engine, device, &shape, is_double(result.dtype), compute, request);
    for (unsigned i = 0; i < count; i++) {
        void *bytes = allocate(array_bytes(&inputs[i].array), 1);
        convert(inputs[i], bytes, true);
        device_write(device, *engine_buffer(&engine, SLOT_INPUT + i, 0), 0, bytes,
                     array_bytes(&inputs[i].array));
        free(bytes);
    }
    engine_record(&engine, compute, request);
    while (engine_step(&engine))
        ;
    void *bytes = allocate(array_bytes(&result), 1);
    device_read(device, *engine_buffer(&engine, engine.result, 0), 0, bytes, array_bytes(&result));
    convert(output, bytes, false);
    free(bytes);
    engine_destroy(&engine);
    assert_true(device_is_sound(device, &error));
    return output;
}

/* All the outputs of a small array, and an even spread of a large one's. */
static uint64_t step_for(const struct values *output)
{
    return array_count(&output->array) / CHECKED_OUTPUTS | 1;
}

static double complex dft_at(const struct values *signal, int axis, uint64_t row, uint64_t column)
{
    uint64_t length = signal->array.shape[axis], width = signal->array.shape[1];
    double complex sum = 0;
    for (uint64_t j = 0; j < length; j++) {
        double turn = (double)(j * (axis ? column : row) % length) / (double)length;
        sum += signal->at[axis ? row * width + j : j * width + column] * cexp(-2 * M_PI * I * turn);
    }
    return sum;
}

/* Forward against the definition, and then back. */
static void check_transform(enum dtype dtype, uint64_t rows, uint64_t columns, int axis)
{
    struct values signal = noise(dtype, rows, columns);
    struct transform transform = {signal.array,    false,  !is_complex(dtype),
                                  .axis_count = 1, {axis}, {signal.array.shape[axis]}};
    struct values spectrum =
        run(transform_compute, &transform, transform_result(&transform), &signal, 1);
    double tolerance = is_single(dtype) ? 3e-4 : 1e-11;
    uint64_t width = spectrum.array.shape[1];
    for (uint64_t i = 0; i < array_count(&spectrum.array); i += step_for(&spectrum))
        assert_true(cabs(spectrum.at[i] - dft_at(&signal, axis, i / width, i % width)) <=
                    tolerance * sqrt((double)transform.lengths[0]));

    transform.input = spectrum.array;
    transform.inverse = true;
    struct values again = run(transform_compute, &transform, signal.array, &spectrum, 1);
    for (uint64_t i = 0; i < rows * columns; i++)
        assert_true(cabs(again.at[i] - signal.at[i]) <= tolerance);
    free(signal.at);
    free(spectrum.at);
    free(again.at);
}

static void transforms_with_every_radix_and_chirps(void **)
{
    check_transform(DTYPE_COMPLEX64, 3, 2 * 3 * 5 * 7, 1);
    check_transform(DTYPE_COMPLEX128, 11 * 13, 3, 0);
    check_transform(DTYPE_FLOAT32, 2, 2 * 9 * 8, 1);
    check_transform(DTYPE_FLOAT64, 17, 5, 0);
    check_transform(DTYPE_COMPLEX64, 9, 64, 1);
}

static void a_transform_of_two_passes(void **)
{
    check_transform(DTYPE_COMPLEX128, 1, 2304, 1);
}

static void long_transforms_of_random_shapes(void **)
{
    const enum dtype dtypes[] = {DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_COMPLEX64, DTYPE_COMPLEX128};
    for (int trial = 0; trial < 40; trial++) {
        uint64_t length = (uint64_t)random_between(1, 40) << random_between(0, 8);
        uint64_t lines = (uint64_t)random_between(1, trial < 20 ? 3 : 50000 / (int64_t)length);
        int axis = (int)random_between(0, 1);
        check_transform(dtypes[trial % 4], axis ? lines : length, axis ? length : lines, axis);
    }
}

static double complex convolution_at(const struct values inputs[2], uint64_t row, uint64_t column)
{
    const uint64_t *a = inputs[0].array.shape, *b = inputs[1].array.shape;
    double complex sum = 0;
    for (uint64_t y = 0; y < b[0]; y++) {
        for (uint64_t x = 0; x < b[1]; x++) {
            if (row - y >= a[0] || column - x >= a[1])
                continue;
            double complex sample = inputs[0].at[(row - y) * a[1] + column - x];
            double complex tap = inputs[1].at[y * b[1] + x];
            sum += is_complex(inputs[0].array.dtype) ? sample * tap : creal(sample) * creal(tap);
        }
    }
    return sum;
}

/* `odd_one` replaces a sample, unless it is 0. */
static void check_convolution(enum dtype dtype, enum method method, const uint64_t sizes[4],
                              double odd_one)
{
    struct values inputs[] = {noise(dtype, sizes[0], sizes[1]), noise(dtype, sizes[2], sizes[3])};
    if (odd_one != 0)
        inputs[0].at[sizes[1] / 2] = odd_one;
    struct convolution convolution = {
        {inputs[0].array, inputs[1].array}, {true, true}, .method = method};
    struct values output =
        run(convolution_compute, &convolution, convolution_result(&convolution), inputs, 2);
    uint64_t width = output.array.shape[1];
    for (uint64_t i = 0; i < array_count(&output.array); i += step_for(&output)) {
        double complex expected = convolution_at(inputs, i / width, i % width);
        double tolerance = is_integer(dtype) ? 0 : 0.25 + cabs(expected) * 1e-4;
        if (isnan(creal(expected)))
            assert_true(isnan(creal(output.at[i])));
        else if (isinf(creal(expected)))
            assert_true(output.at[i] == expected);
        else
            assert_true(cabs(output.at[i] - expected) <= tolerance);
    }
    free(inputs[0].at);
    free(inputs[1].at);
    free(output.at);
}

static void convolutions_by_each_method(void **)
{
    check_convolution(DTYPE_FLOAT32, METHOD_DIRECT, (uint64_t[]){1, 150, 1, 70}, INFINITY);
    check_convolution(DTYPE_COMPLEX128, METHOD_DIRECT, (uint64_t[]){4, 9, 2, 3}, 0);
    check_convolution(DTYPE_FLOAT64, METHOD_FFT, (uint64_t[]){1, 400, 1, 5}, 1e18);
    check_convolution(DTYPE_COMPLEX64, METHOD_FFT, (uint64_t[]){5, 7, 2, 3}, NAN);
    check_convolution(DTYPE_INT64, METHOD_DIRECT, (uint64_t[]){5, 7, 2, 3}, 0);
}

static void a_convolution_by_residues(void **)
{
    check_convolution(DTYPE_INT64, METHOD_FFT, (uint64_t[]){3, 90, 2, 5}, 0);
}

static void long_convolutions_of_random_shapes(void **)
{
    const enum dtype dtypes[] = {DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_COMPLEX64, DTYPE_INT64};
    for (int trial = 0; trial < 48; trial++) {
        int64_t height = trial % 3 ? 60 : 1, width = trial % 3 == 1 ? 50 : 5000;
        const uint64_t sizes[] = {(uint64_t)random_between(1, height),
                                  (uint64_t)random_between(1, width),
                                  (uint64_t)random_between(1, MIN(height, 4)),
                                  (uint64_t)random_between(1, MIN(width, 150))};
        check_convolution(dtypes[trial % 4], trial / 4 % 2 ? METHOD_FFT : METHOD_DIRECT, sizes, 0);
    }
}

static void divisors_are_exact_up_to_the_largest_index(void **)
{
    for (int trial = 0; trial < 100'000; trial++) {
        int64_t most = ((int64_t)1 << random_between(1, 31)) - 1;
        struct divisor by = divisor_of((uint32_t)random_between(1, most));
        uint64_t multiple = INT32_MAX / by.value * by.value;
        assert_int_equal(multiple * by.multiplier >> by.shift, multiple / by.value);
        assert_int_equal((multiple - 1) * by.multiplier >> by.shift, multiple / by.value - 1);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_with_every_radix_and_chirps),
        cmocka_unit_test(a_transform_of_two_passes),
        cmocka_unit_test(long_transforms_of_random_shapes),
        cmocka_unit_test(convolutions_by_each_method),
        cmocka_unit_test(a_convolution_by_residues),
        cmocka_unit_test(long_convolutions_of_random_shapes),
        cmocka_unit_test(divisors_are_exact_up_to_the_largest_index),
    };
    if (argc > 1)
        cmocka_set_skip_filter(argv[1]);
    return cmocka_run_group_tests(tests, rig_setup_simulated, rig_teardown);
}
