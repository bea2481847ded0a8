/* The rules that choose a device, and that time checkpoints. */
#include "daemon/queue/policy.h"
#include "daemon/worker/snapshot.h"
#include "tests/unit/rig.h"

enum { CPU, SMALL_GPU, LARGE_GPU, DEVICES };

static struct candidate devices[DEVICES];

static int free_all_devices(void **state)
{
    (void)state;
    devices[CPU] = (struct candidate){"cpu", {100, 100}, .is_cpu = true, .compute_units = 256};
    devices[SMALL_GPU] = (struct candidate){"small", {10, 5}, .compute_units = 20};
    devices[LARGE_GPU] = (struct candidate){"large", {80, 20}, .compute_units = 100};
    return 0;
}

static const char *choice(uint64_t memory, uint64_t buffer, const char *wanted)
{
    const struct candidate *chosen =
        policy_choose(devices, DEVICES, (struct room){memory, buffer}, wanted);
    return chosen ? chosen->id : "none";
}

static void the_best_free_device_is_chosen(void **state)
{
    (void)state;
    assert_string_equal(choice(1, 1, NULL), "large");
    devices[LARGE_GPU].availability = DEVICE_BUSY;
    assert_string_equal(choice(1, 1, NULL), "small");
    assert_string_equal(choice(1, 1, "large"), "large");
}

static void a_job_goes_only_where_it_fits(void **state)
{
    (void)state;
    assert_string_equal(choice(90, 1, NULL), "cpu");
    assert_string_equal(choice(30, 30, NULL), "cpu");
    assert_string_equal(choice(101, 1, NULL), "none");
    assert_string_equal(choice(11, 1, "small"), "none");
}

static void a_suspect_device_is_the_last_resort(void **state)
{
    (void)state;
    devices[LARGE_GPU].suspect = true;
    devices[CPU].availability = DEVICE_BUSY;
    assert_string_equal(choice(50, 1, NULL), "cpu");
    devices[CPU].availability = DEVICE_DISABLED;
    assert_string_equal(choice(50, 1, NULL), "large");
}

static void checkpoints_come_after_ten_seconds_unless_they_are_slow(void **state)
{
    (void)state;
    assert_false(checkpoint_is_due(-1, 9.9, 0));
    assert_true(checkpoint_is_due(-1, 10, 0.4));
    assert_false(checkpoint_is_due(-1, 39, 2));
    assert_true(checkpoint_is_due(-1, 41, 2));
    assert_true(checkpoint_is_due(3, 3, 2));
    assert_true(checkpoint_is_due(0, 0, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_best_free_device_is_chosen, free_all_devices),
        cmocka_unit_test_setup(a_job_goes_only_where_it_fits, free_all_devices),
        cmocka_unit_test_setup(a_suspect_device_is_the_last_resort, free_all_devices),
        cmocka_unit_test(checkpoints_come_after_ten_seconds_unless_they_are_slow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
