/* Numbers as people type and read them. */
#ifndef GPUD_COMMON_UNITS_H
#define GPUD_COMMON_UNITS_H

#include <stdint.h>

#include "common/error.h"

/* A positive whole number: 270000000, 270M, 2.7e8, 270_000_000 or 270,000,000.
 * One too large to hold becomes INT64_MAX. `what` names it in the error. */
bool parse_count(const char *text, const char *what, int64_t *count, struct error *error);

/* Plain digits, perhaps with a sign. */
bool parse_integer(const char *text, const char *what, int64_t *value, struct error *error);

/* Bytes, with K, M, G or T for powers of 1024. */
bool parse_size(const char *text, const char *what, uint64_t *bytes, struct error *error);

/* Seconds, or a number with s, m, h or d. */
bool parse_duration(const char *text, const char *what, double *seconds, struct error *error);

/* Returned by value, so that `format_count(n).text` can go straight into a printf. */
struct label {
    char text[40];
};

struct label format_count(uint64_t count);
struct label format_size(uint64_t bytes);
struct label format_duration(double seconds);
struct label format_date(double seconds);

#endif
