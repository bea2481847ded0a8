#include "tests/unit/rig.h"

#include <stdlib.h>
#include <string.h>

#include "common/files.h"
#include "common/memory.h"

constexpr int64_t LIMB_SLACK = (int64_t)1 << 35;

struct device *device;
struct shape shape;

static struct shape chosen_shape(const struct device_info *info)
{
    const char *name = getenv("GPUD_TEST_SHAPE");
    if (!name)
        return shape_for(info);
    return strcmp(name, "cpu") == 0      ? shape_cpu
           : strcmp(name, "narrow") == 0 ? shape_narrow_cpu()
           : strcmp(name, "gpu") == 0    ? shape_gpu
                                         : shape_compact;
}

int rig_setup(void **)
{
    static struct device_info found[MAX_DEVICES];
    size_t count = discover_devices(found);
    if (count == 0) {
        print_error("no OpenCL device\n");
        return -1;
    }
    const struct device_info *info = preferred_device(found, count);
    struct error error;
    char *cache = user_cache_folder();
    device = device_open(info, cache, &error);
    free(cache);
    shape = chosen_shape(info);
    print_message("on %s, %u lanes, rows of 2^%u cells\n", info->name, shape.lanes, shape.row_bits);
    return device ? 0 : -1;
}

int rig_setup_simulated(void **state)
{
    int status = rig_setup(state);
    if (status == 0 && strstr(device->info.name, "Oclgrind"))
        device->info.is_cpu = shape.row_bits != shape_gpu.row_bits;
    return status;
}

int rig_teardown(void **)
{
    device_close(device);
    return 0;
}

int64_t random_between(int64_t low, int64_t high)
{
    static unsigned short seed[3] = {314, 159, 265};
    uint64_t bits = (uint64_t)jrand48(seed) << 32 | (uint32_t)jrand48(seed);
    return low + (int64_t)(bits % (uint64_t)(high - low + 1));
}

static int64_t pattern_limb(enum pattern pattern, int index, int count, int64_t base)
{
    int64_t most = base / 2 + LIMB_SLACK;
    switch (pattern) {
    case LOWEST_LIMBS:
        return -most;
    case HIGHEST_LIMBS:
        return most;
    case ALTERNATING_LIMBS:
        return index % 2 ? most : -most;
    case ALL_ONES:
        return (index == 0) - (index == count - 1);
    default:
        return random_between(-most, most);
    }
}

static void join_limbs(const struct arithmetic *arithmetic, mpz_t value, const int64_t *limbs,
                       int count)
{
    if (count <= 1) {
        mpz_set_si(value, count ? limbs[0] : 0);
        return;
    }
    mpz_t low;
    mpz_init(low);
    join_limbs(arithmetic, value, limbs, count / 2);
    join_limbs(arithmetic, low, limbs + count / 2, count - count / 2);
    shift_places(arithmetic, value, count - count / 2);
    mpz_add(value, value, low);
    mpz_clear(low);
}

struct big number_with(struct arithmetic *arithmetic, enum pattern pattern, int first, int end,
                       mpz_t value)
{
    int count = end - first;
    int64_t *limbs = allocate((size_t)count, sizeof *limbs);
    for (int i = 0; i < count; i++)
        limbs[i] = pattern_limb(pattern, i, count, arithmetic->radix.base);
    struct big number = big_in(big_allocate(device, count), first, end);
    device_write(device, number.buffer, 0, limbs, (size_t)count * sizeof *limbs);
    join_limbs(arithmetic, value, limbs, count);
    free(limbs);
    return number;
}

struct big blank_number(int first, int end)
{
    size_t size = (size_t)(end - first) * sizeof(int64_t);
    struct big number = big_in(big_allocate(device, end - first), first, end);
    char *rubbish = allocate(size, 1);
    memset(rubbish, 0x55, size);
    device_write(device, number.buffer, 0, rubbish, size);
    free(rubbish);
    return number;
}

void read_number(struct arithmetic *arithmetic, struct big number, mpz_t value)
{
    int count = number.end - number.first;
    int64_t *limbs = allocate((size_t)count, sizeof *limbs);
    struct error error;
    big_read(arithmetic, number, limbs);
    if (!device_is_sound(device, &error))
        fail_msg("%s", error.message);
    for (int i = 0; i < count; i++)
        if (llabs(limbs[i]) > arithmetic->radix.base / 2 + LIMB_SLACK)
            fail_msg("limb %d of %d is out of range", i, count);
    join_limbs(arithmetic, value, limbs, count);
    free(limbs);
}

void shift_places(const struct arithmetic *arithmetic, mpz_t value, int places)
{
    mp_bitcnt_t twos = (mp_bitcnt_t)abs(places) * (arithmetic->hex ? 60 : 18);
    mpz_t fives;
    mpz_init(fives);
    mpz_ui_pow_ui(fives, 5, arithmetic->hex ? 0 : twos);
    if (places >= 0) {
        mpz_mul(value, value, fives);
        mpz_mul_2exp(value, value, twos);
    } else {
        mpz_fdiv_q_2exp(value, value, twos);
        mpz_fdiv_q(value, value, fives);
    }
    mpz_clear(fives);
}

void assert_number(struct arithmetic *arithmetic, struct big number, const mpz_t expected,
                   unsigned tolerance)
{
    mpz_t error;
    mpz_init(error);
    read_number(arithmetic, number, error);
    mpz_sub(error, error, expected);
    if (mpz_cmpabs_ui(error, tolerance) > 0)
        fail_msg("a %s number at places [%d, %d) is off by about 2^%zu units",
                 arithmetic->hex ? "hexadecimal" : "decimal", number.first, number.end,
                 mpz_sizeinbase(error, 2));
    mpz_clear(error);
}
