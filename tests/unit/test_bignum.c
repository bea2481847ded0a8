/* Sums and products against GMP. */
#include <limits.h>
#include <stdlib.h>

#include "common/memory.h"
#include "daemon/compute/total.h"
#include "tests/unit/rig.h"

constexpr int LONGEST_EXACT_TRIAL = 70000;

/* With every product by a transform, or with none. */
static struct shape shape_by(bool transform)
{
    struct shape chosen = shape;
    chosen.schoolbook_places = transform ? 0 : UINT_MAX;
    return chosen;
}

static void check_square(const struct shape *with, bool hex, enum pattern pattern, int places)
{
    struct arithmetic arithmetic;
    mpz_t expected;
    mpz_init(expected);
    arithmetic_init(&arithmetic, device, with, hex, 2 * places + 1);
    struct big x = number_with(&arithmetic, pattern, 0, places, expected);
    struct big square = blank_number(-2, 2 * places - 1);

    big_transform(&arithmetic, x, 2 * places + 1);
    big_square(&arithmetic, &arithmetic.factor, (struct product){square, .weight = 1});
    mpz_mul(expected, expected, expected);
    assert_number(&arithmetic, square, expected, 0);

    device_release(x.buffer);
    device_release(square.buffer);
    arithmetic_destroy(&arithmetic);
    mpz_clear(expected);
}

static void squares_at_the_largest_size_of_each_plan(void **)
{
    const struct shape with = shape_by(true);
    for (struct ntt_plan plan = ntt_plan_for(&shape, 1); plan.length <= LONGEST_EXACT_TRIAL;
         plan = ntt_plan_for(&shape, plan.length + 1))
        for (enum pattern pattern = 0; pattern < PATTERNS; pattern++)
            for (int hex = 0; hex < 2; hex++)
                check_square(&with, hex, pattern, (int)plan.length / 2 - 1);
}

static void squares_term_by_term(void **)
{
    const struct shape with = shape_by(false);
    for (int places = 1; places < 3 * (int)shape.schoolbook_terms; places += places / 2 + 1)
        for (enum pattern pattern = 0; pattern < PATTERNS; pattern++)
            for (int hex = 0; hex < 2; hex++)
                check_square(&with, hex, pattern, places);
}

constexpr uint64_t PRIME = ((uint64_t)1 << 61) - 31;

static uint64_t modulo_prime(uint128 value)
{
    for (int fold = 0; fold < 3; fold++)
        value = (value & (((uint64_t)1 << 61) - 1)) + (value >> 61) * 31;
    return (uint64_t)(value >= PRIME ? value - PRIME : value);
}

static uint64_t residue_of(const int64_t *limbs, size_t count, int64_t base)
{
    uint64_t residue = 0;
    for (size_t i = 0; i < count; i++)
        residue = modulo_prime((uint128)residue * (uint64_t)base + ((uint64_t)limbs[i] + PRIME));
    return residue;
}

/* Limbs that are all but extreme, and yet differ, so that one out of place would show. */
static void check_square_modulo_prime(bool hex, int places)
{
    struct arithmetic arithmetic;
    size_t count = (size_t)places;
    arithmetic_init(&arithmetic, device, &shape, hex, 2 * places + 1);
    int64_t *limbs = allocate(2 * count + 1, sizeof *limbs), base = arithmetic.radix.base;
    for (size_t i = 0; i < count; i++)
        limbs[i] = -base / 2 - (int64_t)i;
    uint64_t residue = residue_of(limbs, count, base);
    struct big square = big_in(big_allocate(device, 2 * places + 1), -2, 2 * places - 1);
    device_write(device, square.buffer, 0, limbs, count * sizeof *limbs);

    big_transform(&arithmetic, big_in(square.buffer, 0, places), 2 * places + 1);
    big_square(&arithmetic, &arithmetic.factor, (struct product){square, .weight = 1});
    big_read(&arithmetic, square, limbs);
    assert_int_equal(residue_of(limbs, 2 * count + 1, base),
                     modulo_prime((uint128)residue * residue));

    free(limbs);
    device_release(square.buffer);
    arithmetic_destroy(&arithmetic);
}

/* Where GMP would take too long. $GPUD_TEST_LENGTH takes it further, up to 2^29. */
static void squares_at_the_largest_size_of_longer_plans(void **)
{
    const char *limit = getenv("GPUD_TEST_LENGTH");
    uint32_t longest = limit ? (uint32_t)strtoul(limit, nullptr, 10) : 1U << 22;
    for (uint32_t length = LONGEST_EXACT_TRIAL, round = 0; length < longest; round++) {
        length = ntt_plan_for(&shape, length + 1).length;
        check_square_modulo_prime(round % 3, (int)length / 2 - 1);
    }
}

/* Longer transforms take several column passes, and have leaves of several cells. */
static void squares_by_the_plans_of_huge_numbers(void **)
{
    struct shape huge = shape_by(true);
    huge.column_max_levels = 1;
    for (unsigned cell = NTT_MIN_CELL; cell <= NTT_MAX_CELL; cell++) {
        for (unsigned leaf_bits = 1; leaf_bits <= NTT_MAX_LEAF_BITS; leaf_bits++) {
            unsigned bits = shape.row_bits + NTT_TOP_LEVELS + 2;
            huge.max_depth = bits - leaf_bits;
            check_square(&huge, leaf_bits % 2, cell % 2 ? RANDOM_LIMBS : LOWEST_LIMBS,
                         (int)(cell << bits) / 2 - 1);
        }
    }
}

/* The largest weight stands in for the number of terms that the longest transform has. */
static void coefficients_at_the_limit_of_the_primes(void **)
{
    const int places = 2048;
    for (int round = 0; round < 8; round++) {
        const struct shape with = shape_by(round / 4);
        int weight = (round % 2 ? -1 : 1) * (int)(NTT_MAX_LENGTH / (unsigned)places);
        struct arithmetic arithmetic;
        mpz_t expected;
        mpz_init(expected);
        arithmetic_init(&arithmetic, device, &with, round / 2 % 2, 2 * places + 1);
        struct big x = number_with(&arithmetic, LOWEST_LIMBS, 0, places, expected);
        struct big square = blank_number(-2, 2 * places - 1);

        big_transform(&arithmetic, x, 2 * places + 1);
        big_multiply(&arithmetic, x, (struct product){square, weight});
        mpz_mul(expected, expected, expected);
        mpz_mul_si(expected, expected, weight);
        assert_number(&arithmetic, square, expected, 0);

        device_release(x.buffer);
        device_release(square.buffer);
        arithmetic_destroy(&arithmetic);
        mpz_clear(expected);
    }
}

static struct big random_number(struct arithmetic *arithmetic, int most, mpz_t value)
{
    int first = (int)random_between(-most, most), count = (int)random_between(1, most);
    return number_with(arithmetic, (enum pattern)random_between(0, PATTERNS - 1), first,
                       first + count, value);
}

/* Rotates `value`, whose last place is end - 1, so that it counts units of place -1. */
static void rotate(const struct arithmetic *arithmetic, mpz_t value, int end, int length)
{
    shift_places(arithmetic, value, (-end % length + length) % length);
}

static void products_wrap_around_with_their_addends(void **)
{
    const struct shape with = shape_by(true);
    mpz_t x_value, y_value, sum, found, modulus;
    mpz_inits(x_value, y_value, sum, found, modulus, nullptr);
    for (int round = 0; round < 24; round++) {
        int length = (int)ntt_plan_for(&shape, (uint32_t)random_between(1, 60000)).length;
        int weight = (int)random_between(-2, 2), first = (int)random_between(-length, length);
        struct arithmetic arithmetic;
        arithmetic_init(&arithmetic, device, &with, round % 2, length - 1);
        struct big x = random_number(&arithmetic, length, x_value);
        struct big y = random_number(&arithmetic, length, y_value);
        struct big addend = random_number(&arithmetic, 2 * length, sum);
        struct big output = blank_number(first, first + length);

        big_transform(&arithmetic, x, length - 1);
        big_multiply(&arithmetic, y, (struct product){output, weight, addend});
        read_number(&arithmetic, output, found);

        mpz_mul(x_value, x_value, y_value);
        mpz_mul_si(x_value, x_value, weight);
        rotate(&arithmetic, x_value, x.end + y.end - 1, length);
        rotate(&arithmetic, sum, addend.end, length);
        rotate(&arithmetic, found, output.end, length);
        mpz_add(sum, sum, x_value);
        mpz_set_ui(modulus, 1);
        shift_places(&arithmetic, modulus, length);
        mpz_sub_ui(modulus, modulus, 1);
        assert_true(mpz_congruent_p(found, sum, modulus));

        device_release(x.buffer);
        device_release(y.buffer);
        device_release(addend.buffer);
        device_release(output.buffer);
        arithmetic_destroy(&arithmetic);
    }
    mpz_clears(x_value, y_value, sum, found, modulus, nullptr);
}

/* Both ways give the same number wherever its places are, even in a factor's own buffer. */
static void a_product_may_replace_either_factor(void **)
{
    mpz_t x_value, y_value, addend_value;
    mpz_inits(x_value, y_value, addend_value, nullptr);
    for (int round = 0; round < 24; round++) {
        const struct shape with = shape_by(round % 2);
        int count = (int)random_between(1, 700), first = (int)random_between(-50, 50);
        int places = 2 * count + 1, weight = (int)random_between(-2, 2);
        struct arithmetic arithmetic;
        arithmetic_init(&arithmetic, device, &with, round / 2 % 2, places);
        struct big output = blank_number(first - 2, first - 2 + places);
        struct big x = number_with(&arithmetic, round % PATTERNS, first, first + count, x_value);
        struct big y = number_with(&arithmetic, RANDOM_LIMBS, 0, count, y_value);
        struct big addend = number_with(&arithmetic, RANDOM_LIMBS, first, output.end, addend_value);
        struct big moved = big_in(output.buffer, x.first, x.end);
        device_copy(device, moved.buffer, x.buffer, (size_t)count * sizeof(int64_t));

        big_transform(&arithmetic, round % 3 ? moved : y, places);
        big_multiply(&arithmetic, round % 3 ? y : moved, (struct product){output, weight, addend});
        mpz_mul_si(x_value, x_value, weight);
        mpz_addmul(addend_value, x_value, y_value);
        assert_number(&arithmetic, output, addend_value, 0);

        device_release(x.buffer);
        device_release(y.buffer);
        device_release(addend.buffer);
        device_release(output.buffer);
        arithmetic_destroy(&arithmetic);
    }
    mpz_clears(x_value, y_value, addend_value, nullptr);
}

static void half_sums_are_exact(void **)
{
    const int most = 300, first = -most - 2, end = 2 * most + 1;
    mpz_t value, expected;
    mpz_inits(value, expected, nullptr);
    for (int round = 0; round < 60; round++) {
        struct arithmetic arithmetic;
        struct term terms[COMBINE_TERMS];
        arithmetic_init(&arithmetic, device, &shape, round % 2, 1);
        mpz_set_ui(expected, 0);
        for (int i = 0; i < COMBINE_TERMS; i++) {
            terms[i].weight = round < 20 ? 4 : (int)random_between(-4, 4);
            terms[i].number = random_number(&arithmetic, most, value);
            shift_places(&arithmetic, value, end - terms[i].number.end);
            mpz_mul_si(value, value, terms[i].weight);
            mpz_add(expected, expected, value);
        }
        mpz_divexact_ui(expected, expected, 2);

        struct big sum = blank_number(first, end);
        big_half_sum(&arithmetic, sum, terms);
        assert_number(&arithmetic, sum, expected, 0);

        for (int i = 0; i < COMBINE_TERMS; i++)
            device_release(terms[i].number.buffer);
        device_release(sum.buffer);
        arithmetic_destroy(&arithmetic);
    }
    mpz_clears(value, expected, nullptr);
}

static void plans_are_close_together(void **)
{
    struct ntt_plan plan = ntt_plan_for(&shape, 1);
    while (plan.length < NTT_MAX_LENGTH) {
        struct ntt_plan next = ntt_plan_for(&shape, plan.length + 1);
        assert_int_equal(ntt_plan_for(&shape, plan.length).length, plan.length);
        assert_in_range(next.length, plan.length + 1, plan.length + plan.length / 5);
        plan = next;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_are_close_together),
        cmocka_unit_test(half_sums_are_exact),
        cmocka_unit_test(products_wrap_around_with_their_addends),
        cmocka_unit_test(a_product_may_replace_either_factor),
        cmocka_unit_test(squares_term_by_term),
        cmocka_unit_test(coefficients_at_the_limit_of_the_primes),
        cmocka_unit_test(squares_at_the_largest_size_of_each_plan),
        cmocka_unit_test(squares_at_the_largest_size_of_longer_plans),
        cmocka_unit_test(squares_by_the_plans_of_huge_numbers),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
