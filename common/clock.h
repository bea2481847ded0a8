#ifndef GPUD_COMMON_CLOCK_H
#define GPUD_COMMON_CLOCK_H

/* Seconds from an arbitrary start, for measuring intervals. */
double clock_seconds(void);

/* Seconds since 1970. */
double clock_date(void);

void clock_sleep(double seconds);

#endif
