#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/text.h"

void error_set(struct error *error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof error->message)
        text_drop_last_character(error->message);
    error->code = code;
}
