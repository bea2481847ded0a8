/* The scheduling policy, on a simulated clock; and the rule that times checkpoints. */
#include <math.h>
#include <stdlib.h>

#include "daemon/worker/snapshot.h"
#include "tests/unit/rig.h"
#include "tests/unit/simulation.h"

enum { ROOT, ANN, BOB, CAT };

#define SCENARIO(name) static void name(void **)
#define assert_near(value, expected, tolerance)                                                    \
    assert_true(fabs((value) - (expected)) <= (tolerance))

static struct lab_job *submit_many(struct lab *lab, int64_t user, int count, double seconds)
{
    struct lab_job *last = nullptr;
    for (int i = 0; i < count; i++)
        last = lab_submit(lab, user, seconds);
    return last;
}

static struct lab_job *submit_large(struct lab *lab, int64_t user, double seconds)
{
    struct lab_job *job = lab_submit(lab, user, seconds);
    job->claim.memory = LAB_MEMORY;
    return job;
}

SCENARIO(the_best_free_device_is_chosen)
{
    struct lab *lab = lab_open(3);
    lab->places[0].is_cpu = true;
    lab->places[0].compute_units = 256;
    lab->places[1].compute_units = 20;
    lab->places[2].compute_units = 100;
    submit_many(lab, ANN, 3, 10);
    lab_run_for(lab, 1);
    for (size_t i = 0; i < 3; i++)
        assert_true(lab->jobs[i].state == RUNNING && lab->jobs[i].place == 2 - i);
}

SCENARIO(an_empty_device_is_better_than_a_shared_one)
{
    struct lab *lab = lab_open(2);
    const struct lab_job *first = lab_submit(lab, ANN, 10), *second = lab_submit(lab, ANN, 1);
    lab_run_until_finished(lab, second);
    assert_int_not_equal(first->place, second->place);
}

SCENARIO(a_suspect_or_crowded_device_is_the_last_resort)
{
    struct lab *lab = lab_open(2);
    lab->places[0].suspect = true;
    lab_run_until_finished(lab, submit_many(lab, ANN, 2, 2));
    assert_true(lab->jobs[0].place == 1 && lab->jobs[1].place == 1);

    lab->places[1].service = DISABLED;
    lab_run_until_finished(lab, lab_submit(lab, ANN, 2));
    assert_int_equal(lab->jobs[2].place, 0);

    lab = lab_open(2);
    lab_submit(lab, ANN, 2)->claim.crowded = 1;
    lab_run_for(lab, 1);
    assert_int_equal(lab->jobs[0].place, 1);
}

SCENARIO(a_newcomer_gets_half_however_long_the_other_has_run)
{
    for (size_t places = 1; places <= LAB_PLACES; places++) {
        for (int is_long = 0; is_long < 2; is_long++) {
            struct lab *lab = lab_open(places);
            double seconds = is_long ? 4 : 0.5;
            submit_many(lab, ANN, 1000, seconds);
            lab_run_for(lab, 100.25);
            double before = lab->device_seconds[ANN];
            lab_run_until_finished(lab, submit_many(lab, BOB, 60, seconds));
            double bob = lab->device_seconds[BOB], ann = lab->device_seconds[ANN] - before;
            assert_near(bob / (ann + bob), 0.5, 0.06);
        }
    }
}

SCENARIO(shares_are_of_time_and_not_of_jobs)
{
    struct lab *lab = lab_open(1);
    submit_many(lab, ANN, 200, 1);
    submit_many(lab, BOB, 800, 0.125);
    submit_many(lab, CAT, 400, 0.5);
    lab_run_for(lab, 90);
    for (int user = ANN; user <= CAT; user++)
        assert_near(lab->device_seconds[user], 30, 1);
}

SCENARIO(a_lead_is_paid_back_unless_it_is_old)
{
    for (int is_old = 0; is_old < 2; is_old++) {
        struct lab *lab = lab_open(1);
        lab->shares[ANN][LANE_SHORT].lead = 50;
        lab_run_for(lab, is_old ? 7200 : 0);
        submit_many(lab, ANN, 100, 1);
        submit_many(lab, BOB, 100, 1);
        lab_run_for(lab, 40);
        assert_near(lab->device_seconds[ANN], is_old ? 20 : 0, 1);
    }
}

SCENARIO(priority_orders_only_ones_own_jobs)
{
    struct lab *lab = lab_open(1);
    for (int i = 0; i < 20; i++)
        lab_submit(lab, ANN, 1)->claim.priority = 100 + i;
    submit_many(lab, BOB, 20, 1);
    lab_run_for(lab, 20);
    assert_near(lab->device_seconds[BOB], 10, 1);
    assert_true(lab->jobs[19].state == FINISHED && lab->jobs[0].state == WAITING);
}

SCENARIO(the_administrators_priority_outranks_everyone)
{
    struct lab *lab = lab_open(1);
    lab_submit(lab, ANN, 1000)->claim.priority = 100;
    lab_run_for(lab, 10);
    struct lab_job *urgent = lab_submit(lab, ROOT, 100);
    urgent->claim.priority = 1;
    lab_run_until_finished(lab, urgent);
    assert_true(urgent->finished_at < 111 && urgent->starts == 1);
}

SCENARIO(a_short_job_slips_in_beside_a_long_one)
{
    struct lab *lab = lab_open(1);
    submit_many(lab, ANN, 10, 1000);
    lab_run_for(lab, 1);
    for (int user = ANN; user <= BOB; user++) {
        double submitted_at = lab->now;
        const struct lab_job *job = lab_submit(lab, user, 0.25);
        lab_run_until_finished(lab, job);
        assert_true(job->started_at == submitted_at);
    }
    assert_int_equal(lab->jobs[0].starts, 1);
}

SCENARIO(without_room_a_short_job_waits_a_slice_at_most)
{
    for (int user = ANN; user <= BOB; user++) {
        struct lab *lab = lab_open(1);
        const struct lab_job *large = submit_large(lab, ANN, 100);
        submit_large(lab, ANN, 100);
        lab_run_for(lab, 1);
        lab_run_until_finished(lab, lab_submit(lab, user, 0.25));
        assert_near(lab->now, LAB_SLICE, 0.5);
        lab_run_until_finished(lab, large);
        assert_true(large->starts == 2 && large->finished_at < 101);
    }
}

SCENARIO(a_job_that_would_lose_its_work_is_left_to_run)
{
    for (int is_nearly_done = 0; is_nearly_done < 2; is_nearly_done++) {
        struct lab *lab = lab_open(1);
        struct lab_job *large = submit_large(lab, ANN, 100);
        large->claim.can_checkpoint = is_nearly_done;
        lab_run_for(lab, is_nearly_done ? 85 : 10);
        lab_run_until_finished(lab, lab_submit(lab, BOB, 0.25));
        assert_true(large->starts == 1 && large->state == FINISHED);
    }
}

SCENARIO(long_jobs_take_turns_without_thrashing)
{
    struct lab *lab = lab_open(1);
    const struct lab_job *first = lab_submit(lab, ANN, 5000);
    lab_run_for(lab, 1000);
    const struct lab_job *second = lab_submit(lab, BOB, 5000);
    lab_run_for(lab, 1800);
    assert_true(second->started_at < 1001);
    assert_near(second->done, 900, 70);
    assert_in_range(first->starts + second->starts, 10, 1800 / 45);
}

SCENARIO(with_a_device_each_nobody_is_displaced_again)
{
    struct lab *lab = lab_open(2);
    submit_many(lab, ANN, 3, 5000);
    lab_run_for(lab, 100);
    submit_many(lab, BOB, 3, 5000);
    lab_run_for(lab, 1000);
    unsigned starts = 0;
    for (size_t i = 0; i < lab->job_count; i++)
        starts += lab->jobs[i].starts;
    assert_int_equal(starts, 3);
    assert_near(lab->device_seconds[BOB], 1000, 1);
}

SCENARIO(a_large_job_gets_through_a_flood_of_small_ones)
{
    for (int is_long = 0; is_long < 2; is_long++) {
        struct lab *lab = lab_open(1);
        submit_many(lab, ANN, 500, 0.75);
        submit_many(lab, ANN, 200, 2);
        lab_run_for(lab, 10);
        lab_run_until_finished(lab, submit_large(lab, BOB, is_long ? 20 : 1));
        assert_true(lab->now < (is_long ? 100 : 20));
    }
}

SCENARIO(a_job_for_one_device_neither_blocks_the_others_nor_starves)
{
    struct lab *lab = lab_open(2);
    submit_many(lab, BOB, 300, 3);
    lab_run_for(lab, 1);
    struct lab_job *choosy = lab_submit(lab, ANN, 3);
    choosy->claim.devices = 1 << 1;
    submit_many(lab, ANN, 300, 3);
    lab_run_until_finished(lab, choosy);
    assert_true(lab->now < 15);
    assert_near(lab->device_seconds[ANN] + lab->device_seconds[BOB], 2 * lab->now, 0.01);
}

SCENARIO(every_job_of_a_random_lab_finishes)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 60; round++) {
        struct lab *lab = lab_open(1 + (size_t)round % LAB_PLACES);
        double total = 0;
        for (int i = 0; i < 40; i++) {
            struct lab_job *job =
                lab_submit(lab, nrand48(seed) % LAB_USERS, exp2(8 * erand48(seed) - 3));
            job->claim.memory = 1 + (uint64_t)nrand48(seed) % LAB_MEMORY;
            job->claim.devices = 1 + (uint64_t)nrand48(seed) % ((1U << lab->place_count) - 1);
            job->claim.priority = nrand48(seed) % 4 - 2;
            job->claim.can_checkpoint = nrand48(seed) % 2;
            job->claim.must_run_alone = nrand48(seed) % 10 == 0;
            total += job->seconds + 0.125;
            lab_run_for(lab, 0.1);
        }
        for (size_t i = 0; i < lab->job_count; i++)
            lab_run_until_finished(lab, &lab->jobs[i]);
        assert_true(lab->now <= total + 5); /* so the devices were never all idle */
    }
}

SCENARIO(checkpoints_come_after_ten_seconds_unless_they_are_slow)
{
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
        cmocka_unit_test(the_best_free_device_is_chosen),
        cmocka_unit_test(an_empty_device_is_better_than_a_shared_one),
        cmocka_unit_test(a_suspect_or_crowded_device_is_the_last_resort),
        cmocka_unit_test(a_newcomer_gets_half_however_long_the_other_has_run),
        cmocka_unit_test(shares_are_of_time_and_not_of_jobs),
        cmocka_unit_test(a_lead_is_paid_back_unless_it_is_old),
        cmocka_unit_test(priority_orders_only_ones_own_jobs),
        cmocka_unit_test(the_administrators_priority_outranks_everyone),
        cmocka_unit_test(a_short_job_slips_in_beside_a_long_one),
        cmocka_unit_test(without_room_a_short_job_waits_a_slice_at_most),
        cmocka_unit_test(a_job_that_would_lose_its_work_is_left_to_run),
        cmocka_unit_test(long_jobs_take_turns_without_thrashing),
        cmocka_unit_test(with_a_device_each_nobody_is_displaced_again),
        cmocka_unit_test(a_large_job_gets_through_a_flood_of_small_ones),
        cmocka_unit_test(a_job_for_one_device_neither_blocks_the_others_nor_starves),
        cmocka_unit_test(every_job_of_a_random_lab_finishes),
        cmocka_unit_test(checkpoints_come_after_ten_seconds_unless_they_are_slow),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
