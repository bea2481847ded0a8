/* Pi against MPFR, and the check against errors that the tests plant between steps. */
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "daemon/compute/fingerprint.h"
#include "daemon/compute/pi.h"
#include "daemon/compute/total.h"
#include "daemon/jobs/kind.h"
#include "tests/unit/rig.h"

constexpr int REFERENCE_DIGITS = 900'000;
constexpr int TRIAL_DIGITS = 20000;

static mpfr_t true_pi;
static char *reference[2]; /* "31415..." and "3243f..." */

static int setup(void **state)
{
    mpfr_exp_t exponent;
    mpfr_init2(true_pi, 4 * (mpfr_prec_t)REFERENCE_DIGITS + 256);
    mpfr_const_pi(true_pi, MPFR_RNDZ);
    for (int hex = 0; hex < 2; hex++)
        reference[hex] = mpfr_get_str(nullptr, &exponent, hex ? 16 : 10, REFERENCE_DIGITS + 1,
                                      true_pi, MPFR_RNDZ);
    return rig_setup(state);
}

static int teardown(void **state)
{
    mpfr_free_str(reference[0]);
    mpfr_free_str(reference[1]);
    mpfr_clear(true_pi);
    mpfr_free_cache();
    return rig_teardown(state);
}

static struct pi *start(uint64_t digits, bool hex)
{
    return pi_create(device, &shape, (struct pi_request){digits, hex, PI_GUARD_DIGITS});
}

static void run_until(struct pi *pi, enum pi_phase phase)
{
    while (pi->phase < phase)
        pi_step(pi);
}

static void run_iterations(struct pi *pi, int count)
{
    while (pi->iteration.iteration < count)
        pi_step(pi);
}

static bool text_is_right(struct pi *pi)
{
    size_t digits = pi->request.digits, size = digits_result_size(&pi->digits);
    char *text = allocate(size, 1);
    struct fingerprint fingerprint = {};
    device_read(device, pi->digits.text, 0, text, size);
    fingerprint_add(&fingerprint, text, size);
    bool right = size == digits + 3 && memcmp(text, "3.", 2) == 0 && text[size - 1] == '\n' &&
                 memcmp(text + 2, reference[pi->request.hex] + 1, digits) == 0 &&
                 fingerprint.sum == pi->fingerprint;
    free(text);
    return right;
}

static void finish_right(struct pi *pi)
{
    run_until(pi, PI_RIGHT);
    if (pi->phase != PI_RIGHT || !text_is_right(pi))
        fail_msg("%d digits (hex: %d): %s", (int)pi->request.digits, pi->request.hex,
                 pi->objection ? pi->objection : "wrong digits passed the check");
    pi_destroy(pi);
}

static void finish_wrong(struct pi *pi)
{
    run_until(pi, PI_RIGHT);
    assert_int_equal(device->status, CL_SUCCESS);
    assert_int_equal(pi->phase, PI_WRONG);
    pi_destroy(pi);
}

static void small_counts_are_truncated(void **)
{
    const unsigned ranges[][2] = {{1, 40}, {755, 770}, {4095, 4097}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        for (unsigned digits = ranges[i][0]; digits <= ranges[i][1]; digits++)
            for (int hex = 0; hex < 2; hex++)
                finish_right(start(digits, hex));
}

static void random_counts_are_right(void **)
{
    for (int round = 0; round < 30; round++)
        finish_right(start((uint64_t)random_between(1, 10 << round / 2), round % 2));
}

static uint64_t most_digits_within(int places, bool hex)
{
    struct pi_request request = {(uint64_t)places * (uint64_t)radix_digits(hex), hex,
                                 PI_GUARD_DIGITS};
    while (pi_places(request) > places)
        request.digits--;
    return request.digits;
}

/* Each product changes its plan at one of the last few sizes that fit a length. */
static void counts_around_each_change_of_plan_are_right(void **)
{
    int round = 0;
    for (uint32_t length = ntt_plan_for(&shape, 1).length; length * 18 < REFERENCE_DIGITS;
         length = ntt_plan_for(&shape, length + 1).length, round++) {
        for (int spare = 1; spare <= FIXED_SPARE_PLACES + 1;
             spare += round < 2 ? 1 : FIXED_SPARE_PLACES) {
            uint64_t digits = most_digits_within((int)length - spare, round % 2);
            finish_right(start(digits, round % 2));
            finish_right(start(digits + 1, round % 2));
        }
    }
}

static void a_count_where_the_iterations_increase_is_right(void **)
{
    for (int iterations = 6; iterations < 15; iterations++) {
        /* The formula's error is largest for the most digits that these iterations are used for. */
        int places = FIXED_MIN_PLACES;
        while (gauss_legendre_iterations(places + 1, radix_for(false)) <= iterations)
            places++;
        finish_right(start(most_digits_within(places, false), false));
    }
}

static void more_is_computed_where_guard_digits_cannot_decide(void **)
{
    const unsigned before_six_nines = 761;
    struct pi *pi = pi_create(device, &shape, (struct pi_request){before_six_nines, false, 2});
    run_until(pi, PI_RIGHT);
    assert_int_equal(pi->request.guard_digits, 8);
    finish_right(pi);
}

static void add_to_limb(struct pi *pi, struct big number, int place, int64_t change)
{
    int64_t limb;
    big_read(&pi->arithmetic, big_part(number, place, place + 1), &limb);
    limb += change;
    device_write(device, number.buffer, (size_t)(place - number.first) * sizeof limb, &limb,
                 sizeof limb);
}

/* The integer part, the top word, a middle one, and the one that holds the last digit. */
static int spot(int which, bool hex)
{
    int last = (TRIAL_DIGITS - 1) / radix_digits(hex) + 1;
    return (int[]){0, 1, last / 2, last}[which];
}

constexpr int SPOTS = 4;

static void the_check_sees_a_wrong_word_in_an_iteration(void **)
{
    for (int round = 0; round < 2 * SPOTS * 5; round++) {
        bool hex = round % 2;
        int variant = round / (2 * SPOTS);
        struct pi *pi = start(TRIAL_DIGITS, hex);
        struct gauss_legendre *numbers = &pi->iteration;
        run_iterations(pi, variant < 3 ? 2 : numbers->iterations);
        const struct big targets[] = {numbers->a, numbers->b_squared, numbers->scaled_t,
                                      numbers->b_squared, numbers->scaled_t};
        add_to_limb(pi, targets[variant], spot(round / 2 % SPOTS, hex), 1);
        finish_wrong(pi);
    }
}

static void the_check_sees_a_wrong_word_in_the_last_product(void **)
{
    for (int round = 0; round < 2 * SPOTS; round++) {
        struct pi *pi = start(TRIAL_DIGITS, round % 2);
        run_until(pi, PI_WRITE);
        add_to_limb(pi, pi->fraction.quotient, spot(round / 2, round % 2), 1);
        finish_wrong(pi);
    }
}

static void finish_with_character(bool hex, size_t index, char character)
{
    struct pi *pi = start(TRIAL_DIGITS, hex);
    run_until(pi, PI_EXAMINE);
    device_write(device, pi->digits.text, index, &character, 1);
    finish_wrong(pi);
}

static void the_check_sees_a_wrong_character_in_the_text(void **)
{
    const size_t digits[] = {1, 19, TRIAL_DIGITS / 2, TRIAL_DIGITS};
    for (int hex = 0; hex < 2; hex++) {
        for (size_t i = 0; i < COUNT_OF(digits); i++) {
            char right = reference[hex][digits[i]];
            finish_with_character(hex, digits[i] + 1, right == '0' ? '1' : '0');
            finish_with_character(hex, digits[i] + 1, (char)(right ^ 0x80));
        }
        finish_with_character(hex, 0, '4');
        finish_with_character(hex, 1, ',');
        finish_with_character(hex, TRIAL_DIGITS + 2, '7');
    }
    finish_with_character(false, 2, '6'); /* an error of 1/2, which no later bit shows */
}

static void a_run_resumes_from_any_iteration(void **)
{
    struct pi *first = start(TRIAL_DIGITS, false);
    const struct gauss_legendre *saved = &first->iteration;
    size_t size = (size_t)saved->places * sizeof(int64_t);
    for (pi_step(first); first->phase != PI_RIGHT; pi_step(first)) {
        struct pi *second = start(TRIAL_DIGITS, false);
        pi_skip_to(second, saved->iteration);
        device_copy(device, second->iteration.a.buffer, saved->a.buffer, size);
        device_copy(device, second->iteration.b_squared.buffer, saved->b_squared.buffer, size);
        device_copy(device, second->iteration.scaled_t.buffer, saved->scaled_t.buffer, size);
        gauss_legendre_resume(&second->iteration);
        finish_right(second);
    }
    finish_right(first);
}

static void bellard_gives_the_bits_with_either_word(void **)
{
    mpfr_t bits;
    mpfr_init2(bits, mpfr_get_prec(true_pi));
    for (int round = 0; round < 24; round++) {
        uint64_t position = (uint64_t)random_between(64, 100 << round / 2);
        struct bellard series;
        bellard_init(&series, device, &shape, position);
        series.narrow_terms = (uint64_t)round % 3 * series.end_term / 2;
        while (!bellard_advance(&series, (uint64_t)random_between(1, 5000)))
            ;
        mpfr_mul_2ui(bits, true_pi, position, MPFR_RNDZ);
        mpfr_frac(bits, bits, MPFR_RNDZ);
        mpfr_mul_2ui(bits, bits, 64, MPFR_RNDZ);
        assert_in_range(bellard_fraction(&series) - mpfr_get_ui(bits, MPFR_RNDZ) + 2, 0, 4);
        bellard_destroy(&series);
    }
    mpfr_clear(bits);
}

/* Exponents pass 2^32 from the first term on, and cross it in the middle. */
static void both_words_agree_on_the_terms_of_billions_of_digits(void **)
{
    const uint64_t position = 8'000'000'000, terms = 1000;
    const uint64_t starts[] = {0, (position - UINT32_MAX) / 10 - terms / 2,
                               UINT32_MAX / 10 - terms};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        uint128 sums[2];
        for (int wide = 0; wide < 2; wide++) {
            struct bellard series;
            bellard_init(&series, device, &shape, position);
            series.narrow_terms *= !wide;
            series.next_term = starts[i];
            bellard_advance(&series, terms);
            sums[wide] = total_read(device, series.total);
            bellard_destroy(&series);
        }
        assert_true(sums[0] == sums[1] && sums[0] != 0);
    }
}

static void a_billion_digits_fit_eight_gibibytes_with_a_checkpoint(void **)
{
    json_t *params = json_pack("{si}", "digits", 1'000'000'000);
    const struct job_kind *kind = job_kind_named("pi");
    assert_in_range(kind->need(kind, params).room.memory, 1, (uint64_t)8 << 30);
    json_decref(params);
}

static void a_new_count_compiles_nothing(void **)
{
    pi_destroy(start(1, false));
    const struct program *programs = device->programs;
    finish_right(start(123'457, true));
    assert_ptr_equal(device->programs, programs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_count_compiles_nothing),
        cmocka_unit_test(small_counts_are_truncated),
        cmocka_unit_test(random_counts_are_right),
        cmocka_unit_test(counts_around_each_change_of_plan_are_right),
        cmocka_unit_test(a_count_where_the_iterations_increase_is_right),
        cmocka_unit_test(more_is_computed_where_guard_digits_cannot_decide),
        cmocka_unit_test(the_check_sees_a_wrong_word_in_an_iteration),
        cmocka_unit_test(the_check_sees_a_wrong_word_in_the_last_product),
        cmocka_unit_test(the_check_sees_a_wrong_character_in_the_text),
        cmocka_unit_test(a_run_resumes_from_any_iteration),
        cmocka_unit_test(bellard_gives_the_bits_with_either_word),
        cmocka_unit_test(both_words_agree_on_the_terms_of_billions_of_digits),
        cmocka_unit_test(a_billion_digits_fit_eight_gibibytes_with_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
