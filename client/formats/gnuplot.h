#ifndef GPUD_CLIENT_FORMATS_GNUPLOT_H
#define GPUD_CLIENT_FORMATS_GNUPLOT_H

#include "client/output.h"

/* Runs a script with gnuplot's default settings, and writes what it draws. */
bool run_gnuplot(const char *script, struct output *output, struct error *error);

#endif
