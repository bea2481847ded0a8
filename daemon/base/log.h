/* The daemon's log, on standard error: dated lines, or lines with a priority for the journal. */
#ifndef GPUD_BASE_LOG_H
#define GPUD_BASE_LOG_H

#include <syslog.h>

#include "common/error.h"

/* `priority` is LOG_ERR, LOG_WARNING or LOG_INFO. */
void log_line(int priority, const char *format, ...) PRINTF_LIKE(2);

#endif
