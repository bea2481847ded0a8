/* Numbers as text. Each function returns the end of what it wrote, and need not put a zero there.
 */
#ifndef GPUD_CLIENT_FORMATS_TABLE_NUMERALS_H
#define GPUD_CLIENT_FORMATS_TABLE_NUMERALS_H

#include <stdbool.h>
#include <stdint.h>

#define LONGEST_NUMERAL 32

char *print_integer(char *text, int64_t value);

/* As %g does, with the fewest digits that read back to the same float or double. With
 * `needs_point` a whole number gets one, so that it is not read back as an integer. */
char *print_real(char *text, double value, bool single, bool needs_point);

#endif
