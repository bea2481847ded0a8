/* The numbers of tables are read and written just as the C library would. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/formats/table/cell.h"
#include "client/formats/table/numerals.h"
#include "common/memory.h"
#include "tests/unit/rig.h"

#define TRIALS 100000

static uint64_t random_bits(void)
{
    return (uint64_t)random_between(0, UINT32_MAX) << 32 | (uint64_t)random_between(0, UINT32_MAX);
}

static void assert_read(const char *text)
{
    struct cell cell = read_cell(text);
    double expected = strtod(text, NULL);
    if (isinf(expected) ? cell.kind != CELL_WORD
                        : cell.kind != CELL_REAL || cell.re != expected ||
                              !signbit(cell.re) != !signbit(expected))
        fail_msg("%s is read as %a", text, cell.re);
}

static void assert_printed(double value, bool single)
{
    char expected[LONGEST_NUMERAL], text[LONGEST_NUMERAL];
    for (int digits = single ? FLT_DIG : DBL_DIG;; digits++) {
        snprintf(expected, sizeof expected, "%.*g", digits, value);
        double read = strtod(expected, NULL);
        if ((single ? (float)read : read) == value)
            break;
    }
    *print_real(text, value, single, false) = '\0';
    assert_string_equal(text, expected);
}

static void assert_printed_both_ways(double value)
{
    if (isnan(value))
        return;
    assert_printed(value, false);
    assert_printed((float)value, true);
}

static void reals_are_printed_as_by_printf(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t bits = random_bits();
        double any;
        memcpy(&any, &bits, sizeof any);
        assert_printed_both_ways(any);
        /* With few bits, many lie halfway between two decimals. */
        assert_printed_both_ways(
            ldexp((double)(bits >> random_between(0, 63)), (int)random_between(-70, 10)));
    }
}

static void so_are_powers_and_their_neighbours(void **state)
{
    (void)state;
    for (int power = -1080; power <= 1030; power++) {
        double powers[] = {ldexp(1, power), -pow(10, power)};
        for (size_t i = 0; i < COUNT_OF(powers); i++) {
            assert_printed_both_ways(powers[i]);
            assert_printed_both_ways(nextafter(powers[i], 0));
            assert_printed_both_ways(nextafter(powers[i], INFINITY));
            assert_printed_both_ways(nextafterf((float)powers[i], 0));
        }
    }
}

static void only_a_whole_number_gets_a_point(void **state)
{
    (void)state;
    const double values[] = {-0.0, 1200, 0.5, 1e15, -INFINITY, -NAN};
    const char *const expected[] = {"-0.0", "1200.0", "0.5", "1e+15", "-inf", "nan"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char text[LONGEST_NUMERAL];
        *print_real(text, values[i], false, true) = '\0';
        assert_string_equal(text, expected[i]);
    }
}

static void reals_are_read_as_by_strtod(void **state)
{
    (void)state;
    const char *const texts[] = {"-0.0",
                                 "5.",
                                 "+.5",
                                 "0e999999",
                                 "1E+0000000000000000000005",
                                 "1e-99999999999999999999999",
                                 "0.000000000000000000000000000001",
                                 "9007199254740993.0",
                                 "9007199254740993.00000000000000000001",
                                 "4.9e-324",
                                 "2.2250738585072011e-308",
                                 "1.7976931348623158e308",
                                 "1.7976931348623159e308",
                                 "99999999999999999999.5"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_read(texts[i]);
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[64];
        snprintf(text, sizeof text, "%" PRIu64 ".%" PRIu64 "e%d",
                 random_bits() >> random_between(0, 63), random_bits() >> random_between(30, 63),
                 (int)random_between(-360, 320));
        assert_read(text);
        snprintf(text, sizeof text, "%" PRIu64 ".5", random_bits() >> 11);
        assert_read(text);
    }
}

static void integers_are_exact_to_the_ends_of_int64(void **state)
{
    (void)state;
    const int64_t values[] = {0,         -1,       9, 10, 999999999999999999, 1000000000000000000,
                              INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char expected[LONGEST_NUMERAL], text[LONGEST_NUMERAL];
        snprintf(expected, sizeof expected, "%" PRId64, values[i]);
        *print_integer(text, values[i]) = '\0';
        assert_string_equal(text, expected);
        assert_int_equal(read_cell(text).kind, CELL_INTEGER);
        assert_int_equal(read_cell(text).integer, values[i]);
    }
    assert_int_equal(read_cell("+000000000000000000000000007").integer, 7);
    assert_int_equal(read_cell("9223372036854775808").clue, HUGE_INTEGER);
    assert_int_equal(read_cell("-9223372036854775809").clue, HUGE_INTEGER);
    assert_int_equal(read_cell("18446744073709551617").clue, HUGE_INTEGER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_printed_as_by_printf),
        cmocka_unit_test(so_are_powers_and_their_neighbours),
        cmocka_unit_test(only_a_whole_number_gets_a_point),
        cmocka_unit_test(reals_are_read_as_by_strtod),
        cmocka_unit_test(integers_are_exact_to_the_ends_of_int64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
