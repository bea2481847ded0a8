#ifndef GPUD_BASE_LOG_H
#define GPUD_BASE_LOG_H

#include "common/error.h"

/* Writes one dated line to standard error. */
void log_line(const char *format, ...) PRINTF_LIKE(1);

#endif
