#include "daemon/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

void log_line(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char *line = text_printable(message);
    fprintf(stderr, "%s gpud: %s\n", format_date(clock_date()).text, line);
    free(line);
}
