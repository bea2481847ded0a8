/* Times of jobs on devices, in the form and order of the `stats` method. */
#ifndef GPUD_CLIENT_TIMES_H
#define GPUD_CLIENT_TIMES_H

#include "common/error.h"
#include "common/json.h"

void print_times(const json_t *times);

/* Pi's best times against its digits, with a curve for each device, as a .png or .svg. */
bool plot_times(const json_t *times, const char *path, struct error *error);

#endif
