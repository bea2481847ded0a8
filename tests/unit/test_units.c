/* Numbers as people type them, and text on its way to a terminal. */
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"
#include "tests/unit/rig.h"

static void counts_may_be_typed_in_many_ways(void **)
{
    const char *const spellings[] = {"270000000", "270M",        "270m",        "2.7e8",
                                     "2.7E+8",    "270_000_000", "270,000,000", "270,000k",
                                     "0.27G",     "0270000000",  "27e7",        "270.0000000M"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct error error;
        int64_t count = 0;
        assert_true(parse_count(spellings[i], "it", &count, &error));
        assert_int_equal(count, 270'000'000);
    }
}

static void counts_are_exact_and_do_not_wrap(void **)
{
    struct error error;
    int64_t count;
    assert_true(parse_count("9.007199254740993e15", "it", &count, &error));
    assert_int_equal(count, 9'007'199'254'740'993);
    assert_true(parse_count("18446744073709551617", "it", &count, &error));
    assert_int_equal(count, INT64_MAX);
    assert_true(parse_count("1e999", "it", &count, &error));
    assert_int_equal(count, INT64_MAX);
}

static void doubtful_counts_are_refused(void **)
{
    const char *const texts[] = {"",     "0",      "-5",    "0e5",      "1.5",     "1.000", "1,5M",
                                 "1,00", "1,0000", "0,500", "1000,000", "1.2345k", "1e",    "1e-3",
                                 "1MB",  "1 000",  "ten",   "0x10",     "1Mk",     "nan",   ".5M"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error error;
        int64_t count;
        assert_false(parse_count(texts[i], "the count", &count, &error));
        assert_non_null(strstr(error.message, "the count must be"));
    }
}

static void sizes_and_durations_take_units(void **)
{
    struct error error;
    uint64_t bytes;
    double seconds;
    assert_true(parse_size("1.5G", "it", &bytes, &error));
    assert_int_equal(bytes, (uint64_t)3 << 29);
    assert_true(parse_duration("1.5h", "it", &seconds, &error));
    assert_float_equal(seconds, 5400, 0);

    const char *const bad[] = {"", "-1", "inf", "nan", "1x", "0x10", "1.2.3", "1e9"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_size(bad[i], "it", &bytes, &error));
        assert_false(parse_duration(bad[i], "it", &seconds, &error));
    }
}

static void numbers_are_formatted_for_reading(void **)
{
    assert_string_equal(format_count(999).text, "999");
    assert_string_equal(format_count(1'234'567).text, "1,234,567");
    assert_string_equal(format_size((uint64_t)3 << 29).text, "1.5 GiB");
    assert_string_equal(format_duration(3725).text, "1 h 02 m");
}

static void control_characters_are_made_harmless(void **)
{
    char *text = text_printable("é\033[2J\n\xc2\x9b!");
    assert_string_equal(text, "é?[2J?\?!");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_may_be_typed_in_many_ways),
        cmocka_unit_test(counts_are_exact_and_do_not_wrap),
        cmocka_unit_test(doubtful_counts_are_refused),
        cmocka_unit_test(sizes_and_durations_take_units),
        cmocka_unit_test(numbers_are_formatted_for_reading),
        cmocka_unit_test(control_characters_are_made_harmless),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
