#include "daemon/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

static int shown = LOG_UPTO(LOG_INFO);

void log_show(int mask)
{
    shown = mask;
}

/* The variable is inherited, so it counts only if it names this very stream (systemd.exec(5)). */
static bool goes_to_journal(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat about;
    char stream[48];
    if (!journal || fstat(STDERR_FILENO, &about) != 0)
        return false;
    snprintf(stream, sizeof stream, "%lu:%lu", about.st_dev, about.st_ino);
    return strcmp(stream, journal) == 0;
}

void log_line(int priority, const char *format, ...)
{
    char message[1024];
    if (!(shown & LOG_MASK(priority)))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char *line = text_printable(message);
    if (goes_to_journal())
        fprintf(stderr, "<%d>%s\n", priority, line);
    else
        fprintf(stderr, "%s gpud: %s\n", format_date(clock_date()).text, line);
    free(line);
}
