/* The daemon's log, on standard error: dated lines, or lines with a priority for the journal. */
#ifndef GPUD_BASE_LOG_H
#define GPUD_BASE_LOG_H

#include <syslog.h>

#include "common/error.h"

/* As setlogmask. At first all but LOG_DEBUG are shown. */
void log_show(int mask);

/* `priority` is syslog's. The events of jobs are LOG_DEBUG. */
PRINTF_LIKE(2)
void log_line(int priority, const char *format, ...);

#endif
