#include "common/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "common/memory.h"
#include "common/text.h"

static int64_t append_digit(int64_t value, int digit)
{
    return value > (INT64_MAX - digit) / 10 ? INT64_MAX : value * 10 + digit;
}

static const char *read_digits(const char *text, size_t count, int64_t *value)
{
    for (size_t i = 0; i < count; i++)
        *value = append_digit(*value, text[i] - '0');
    return text + count;
}

/* Separators must part groups of three, so that "1,5M" is not taken for 15M. */
static const char *read_whole_part(const char *text, int64_t *value)
{
    size_t first_group = strspn(text, DIGITS);
    bool may_be_grouped = first_group <= 3 && text[0] != '0';
    if (first_group == 0)
        return nullptr;
    text = read_digits(text, first_group, value);
    while (may_be_grouped && (*text == ',' || *text == '_') && strspn(text + 1, DIGITS) == 3)
        text = read_digits(text + 1, 3, value);
    return text;
}

static bool read_exponent(const char *text, int64_t *exponent)
{
    static const char suffixes[] = "KMGT";
    if (!*text)
        return true;
    const char *suffix = strchr(suffixes, toupper((unsigned char)*text));
    if (suffix && !text[1]) {
        *exponent = 3 * (suffix - suffixes + 1);
        return true;
    }
    if (*text != 'e' && *text != 'E')
        return false;
    text += text[1] == '+' ? 2 : 1;
    size_t length = strspn(text, DIGITS);
    return length > 0 && length <= 3 && !*read_digits(text, length, exponent);
}

/* In integers, since a double would round. A fraction needs an exponent: 1.000 may mean 1000. */
static bool read_count(const char *text, int64_t *count)
{
    int64_t exponent = 0;
    *count = 0;
    text = read_whole_part(text, count);
    if (!text)
        return false;
    const char *fraction = *text == '.' ? text + 1 : text;
    size_t decimals = *text == '.' ? strspn(fraction, DIGITS) : 0;
    if (!read_exponent(fraction + decimals, &exponent) || (*text == '.' && exponent == 0))
        return false;
    for (size_t i = 0; i < (size_t)exponent; i++)
        *count = append_digit(*count, i < decimals ? fraction[i] - '0' : 0);
    return decimals <= (size_t)exponent ||
           strspn(fraction + exponent, "0") == decimals - (size_t)exponent;
}

bool parse_count(const char *text, const char *what, int64_t *count, struct error *error)
{
    bool negative = text[0] == '-';
    if (!read_count(text + negative, count))
        return FAIL(error, ERROR_PARAMS,
                    "%s must be a whole number such as 1000, 270M, 2.7e8 or 270,000,000, not '%s'",
                    what, text);
    if (negative || *count == 0)
        return FAIL(error, ERROR_PARAMS, "%s must be at least 1, not %s", what, text);
    return true;
}

bool parse_integer(const char *text, const char *what, int64_t *value, struct error *error)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end == text || *end || errno)
        return FAIL(error, ERROR_PARAMS, "%s must be a whole number, not '%s'", what, text);
    return true;
}

struct unit {
    const char *name;
    double size;
};

static bool read_quantity(const char *text, const struct unit *units, size_t count, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || end != text + strspn(text, DIGITS "."))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(end, units[i].name) == 0) {
            *value *= units[i].size;
            return *value < 0x1p62;
        }
    }
    return false;
}

bool parse_size(const char *text, const char *what, uint64_t *bytes, struct error *error)
{
    static const struct unit units[] = {
        {"", 1},       {"K", 0x1p10},   {"KiB", 0x1p10}, {"M", 0x1p20},   {"MiB", 0x1p20},
        {"G", 0x1p30}, {"GiB", 0x1p30}, {"T", 0x1p40},   {"TiB", 0x1p40},
    };
    double value;
    if (!read_quantity(text, units, COUNT_OF(units), &value) || value < 1)
        return FAIL(error, ERROR_PARAMS, "%s must be a size such as 512M or 8G, not '%s'", what,
                    text);
    *bytes = (uint64_t)value;
    return true;
}

bool parse_duration(const char *text, const char *what, double *seconds, struct error *error)
{
    static const struct unit units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    /* Elsewhere M means months, and `rm --older-than` must not take that for minutes. */
    if (strchr(text, 'M') || !read_quantity(text, units, COUNT_OF(units), seconds))
        return FAIL(error, ERROR_PARAMS,
                    "%s must be a time such as 30, 2.5s, 10m, 1h or 90d, not '%s'", what, text);
    return true;
}

struct label format_count(uint64_t count)
{
    struct label label;
    char digits[24], *out = label.text;
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i <= length; i++) {
        if (i > 0 && i < length && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return label;
}

struct label format_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct label label;
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1024;
    snprintf(label.text, sizeof label.text, "%.*f %s", unit > 0, value, units[unit]);
    return label;
}

struct label format_duration(double seconds)
{
    struct label label;
    unsigned whole = (unsigned)seconds;
    if (seconds < 60)
        snprintf(label.text, sizeof label.text, "%.*f s", seconds < 1 ? 3 : 1, seconds);
    else if (seconds < 3600)
        snprintf(label.text, sizeof label.text, "%u m %02u s", whole / 60, whole % 60);
    else
        snprintf(label.text, sizeof label.text, "%u h %02u m", whole / 3600, whole / 60 % 60);
    return label;
}

struct label format_date(double seconds)
{
    struct label label = {""};
    time_t moment = (time_t)seconds;
    struct tm local;
    if (localtime_r(&moment, &local))
        strftime(label.text, sizeof label.text, "%F %T", &local);
    return label;
}
