#include "common/text.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        errx(EXIT_FAILURE, "out of memory");
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *addition = text_vformat(format, arguments),
         *longer = text_format("%s%s", *text, addition);
    va_end(arguments);
    free(addition);
    free(*text);
    *text = longer;
}

char *text_copy(const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    return text ? memcpy(reallocate(nullptr, size, 1), text, size) : nullptr;
}

char *text_printable(const char *text)
{
    char *copy = text_copy(text), *out = copy;
    for (const unsigned char *in = (const unsigned char *)text; *in; in++) {
        bool is_c1_control = in[0] == 0xc2 && in[1] >= 0x80 && in[1] < 0xa0;
        *out++ = (char)(*in < ' ' || *in == 0x7f || is_c1_control ? '?' : *in);
        in += is_c1_control;
    }
    *out = '\0';
    return copy;
}

bool text_equals(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

size_t choice_index(const char *const *names, const char *name)
{
    size_t index = 0;
    while (names[index] && (!name || strcmp(names[index], name) != 0))
        index++;
    return index;
}

void text_drop_last_character(char *text)
{
    size_t last = strlen(text) - (*text != '\0');
    while (last > 0 && (text[last] & 0xc0) == 0x80)
        last--;
    text[last] = '\0';
}
