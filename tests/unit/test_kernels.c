/* Every kernel once, at the smallest sizes, for Oclgrind to look for races and bad accesses. */
#include "daemon/compute/bellard.h"
#include "daemon/compute/digits.h"
#include "daemon/compute/fingerprint.h"
#include "tests/unit/rig.h"

/* x^2 + addend through a kept spectrum, which takes the row kernel through all its modes. */
static void check_product(const struct shape *with, uint32_t length, bool every_mode)
{
    int places = (int)length / 2 - 3;
    struct arithmetic arithmetic;
    mpz_t expected, addend_value;
    mpz_inits(expected, addend_value, nullptr);
    arithmetic_init(&arithmetic, device, with, false, (int)length - 1);
    struct big x = number_with(&arithmetic, RANDOM_LIMBS, 0, places, expected);
    struct big addend = number_with(&arithmetic, RANDOM_LIMBS, 7, 2 * places - 1, addend_value);
    struct big output = blank_number(-2, 2 * places - 1);
    struct spectrum kept = {
        device_allocate(device, ntt_planes_bytes(ntt_plan_for(with, length), LIMB_PRIMES))};
    mpz_mul(expected, expected, expected);
    mpz_add(expected, expected, addend_value);

    big_transform(&arithmetic, x, (int)length - 1);
    if (every_mode) {
        big_multiply(&arithmetic, x, (struct product){output, 1, addend, .kept = &kept});
        assert_number(&arithmetic, output, expected, 0);
    }
    big_square(&arithmetic, every_mode ? &kept : &arithmetic.factor,
               (struct product){output, 1, addend});
    assert_number(&arithmetic, output, expected, 0);

    device_release(x.buffer);
    device_release(addend.buffer);
    device_release(output.buffer);
    device_release(kept.buffer);
    arithmetic_destroy(&arithmetic);
    mpz_clears(expected, addend_value, nullptr);
}

static void the_shortest_transform(void **)
{
    struct shape by_transform = shape;
    by_transform.schoolbook_places = 0;
    check_product(&by_transform, ntt_plan_for(&shape, 1).length, true);
}

static void a_product_term_by_term(void **)
{
    struct shape few_terms = shape;
    few_terms.schoolbook_terms = 32;
    check_product(&few_terms, 100, true);
}

static void a_product_with_two_column_stages_and_long_leaves(void **)
{
    struct shape deep = shape;
    unsigned bits = shape.row_bits + NTT_TOP_LEVELS + 4;
    deep.max_depth = bits - 1;
    check_product(&deep, (uint32_t)NTT_MIN_CELL << bits, false);
}

static void text_reads_back_as_it_was_written(void **)
{
    const int places = 70;
    struct arithmetic arithmetic;
    struct digits digits;
    mpz_t value;
    mpz_init(value);
    arithmetic_init(&arithmetic, device, &shape, false, 1);
    digits_init(&digits, &arithmetic, 1000, places);
    struct big fraction = number_with(&arithmetic, RANDOM_LIMBS, 1, places, value);
    struct big number = blank_number(0, places), spare = blank_number(0, places);

    big_half_sum(&arithmetic, number, TERMS({2, fraction}, {6, arithmetic.one}));
    read_number(&arithmetic, number, value);
    digits_write(&digits, number);
    big_half_sum(&arithmetic, number, TERMS({2, digits_read(&digits, spare.buffer)}));
    assert_number(&arithmetic, number, value, 0);
    assert_true(digits_are_well_formed(&digits));

    char text[1003];
    struct fingerprint expected = {};
    device_read(device, digits.text, 0, text, sizeof text);
    fingerprint_add(&expected, text, sizeof text);
    assert_int_equal(
        fingerprint_buffer(device, fingerprint_kernel(device, &shape), digits.text, sizeof text),
        expected.sum);

    device_release(fraction.buffer);
    device_release(number.buffer);
    device_release(spare.buffer);
    digits_destroy(&digits);
    arithmetic_destroy(&arithmetic);
    mpz_clear(value);
}

static void bellard_gives_known_bits(void **)
{
    for (int wide = 0; wide < 2; wide++) {
        struct bellard series;
        bellard_init(&series, device, &shape, 64);
        series.narrow_terms *= !wide;
        assert_true(bellard_advance(&series, 100));
        assert_in_range(bellard_fraction(&series) - 0x13198a2e03707344 + 2, 0, 4);
        bellard_destroy(&series);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortest_transform),
        cmocka_unit_test(a_product_term_by_term),
        cmocka_unit_test(a_product_with_two_column_stages_and_long_leaves),
        cmocka_unit_test(text_reads_back_as_it_was_written),
        cmocka_unit_test(bellard_gives_known_bits),
    };
    if (argc > 1)
        cmocka_set_skip_filter(argv[1]);
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
