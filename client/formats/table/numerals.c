#include "client/formats/table/numerals.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client/formats/table/decimal.h"

#define LEAST_PLAIN_POWER (-4) /* as in %g */

static int count_digits(uint64_t number)
{
    int count = 1;
    for (uint64_t limit = 10; count < 19 && number >= limit; limit *= 10)
        count++;
    return count;
}

/* The last `count` of them, with zeros in front if need be. It leaves the others in `number`. */
static char *print_digits(char *text, uint64_t *number, int count)
{
    uint64_t rest = *number;
    for (int i = count; i-- > 0; rest /= 10)
        text[i] = (char)('0' + rest % 10);
    *number = rest;
    return text + count;
}

char *print_integer(char *text, int64_t value)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *text = '-';
    return print_digits(text + (value < 0), &size, count_digits(size));
}

/* With `places` of the digits after a point, or with zeros after them if that is negative. */
static char *print_plain(char *text, uint64_t digits, int count, int places)
{
    for (; places < 0; places++, count++)
        digits *= 10;
    int before = count > places ? count - places : 1;
    char *end = places > 0 ? print_digits(text + before + 1, &digits, places) : text + before;
    *print_digits(text, &digits, before) = '.';
    return end;
}

static char *print_decimal(char *text, struct decimal decimal, int significant, bool needs_point)
{
    for (; decimal.digits % 10 == 0; decimal.exponent++)
        decimal.digits /= 10;
    int count = count_digits(decimal.digits), power = decimal.exponent + count - 1;
    if (power >= LEAST_PLAIN_POWER && power < significant) {
        text = print_plain(text, decimal.digits, count, -decimal.exponent);
        return needs_point && decimal.exponent >= 0 ? stpcpy(text, ".0") : text;
    }
    uint64_t size = (uint64_t)abs(power);
    text = stpcpy(print_plain(text, decimal.digits, count, count - 1), power < 0 ? "e-" : "e+");
    return print_digits(text, &size, size < 100 ? 2 : 3);
}

static bool reads_back(struct decimal decimal, double value, bool single)
{
    double read = nearest_double(decimal);
    return (single ? (float)read : read) == value;
}

char *print_real(char *text, double value, bool single, bool needs_point)
{
    if (isnan(value))
        return stpcpy(text, "nan");
    *text = '-';
    text += signbit(value) != 0;
    value = fabs(value);
    if (value == 0 || isinf(value))
        return stpcpy(text, value != 0 ? "inf" : needs_point ? "0.0" : "0");
    for (int significant = single ? FLT_DIG : DBL_DIG;; significant++) {
        struct decimal decimal = nearest_decimal(value, significant);
        if (significant == (single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG) ||
            reads_back(decimal, value, single))
            return print_decimal(text, decimal, significant, needs_point);
    }
}
