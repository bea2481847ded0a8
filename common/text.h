/* Strings. Those returned are the caller's to free. */
#ifndef GPUD_COMMON_TEXT_H
#define GPUD_COMMON_TEXT_H

#include <stdarg.h>
#include <stddef.h>

#include "common/error.h"

#define DIGITS "0123456789"

[[gnu::format(printf, 1, 2), gnu::returns_nonnull]]
char *text_format(const char *format, ...);
[[gnu::format(printf, 1, 0), gnu::returns_nonnull]]
char *text_vformat(const char *format, va_list arguments);

/* Replaces *text with a longer one. */
PRINTF_LIKE(2)
void text_append(char **text, const char *format, ...);

/* nullptr gives nullptr. */
char *text_copy(const char *text);

/* nullptr equals only nullptr. */
bool text_equals(const char *a, const char *b);

/* A copy that is safe on a terminal and in a log: each control character becomes '?'. */
char *text_printable(const char *text);

/* `names` ends with nullptr, whose index this gives for a name that is not among them. */
size_t choice_index(const char *const *names, const char *name);

/* Mends UTF-8 text that was cut at an arbitrary byte. */
void text_drop_last_character(char *text);

#endif
