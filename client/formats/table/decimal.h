/* Between doubles and decimal numbers, rounded as the C library does it but many times as fast. */
#ifndef GPUD_CLIENT_FORMATS_TABLE_DECIMAL_H
#define GPUD_CLIENT_FORMATS_TABLE_DECIMAL_H

#include <stdint.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

double nearest_double(struct decimal decimal);

/* Of up to 17 significant digits. The value is finite and above 0. */
struct decimal nearest_decimal(double value, int significant);

#endif
