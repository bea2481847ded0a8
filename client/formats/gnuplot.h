#ifndef GPUD_CLIENT_FORMATS_GNUPLOT_H
#define GPUD_CLIENT_FORMATS_GNUPLOT_H

#include "client/output.h"

#define GNUPLOT_PNG "pngcairo"
#define GNUPLOT_SVG "svg"
constexpr int PLOT_WIDTH = 1200;
constexpr int PLOT_HEIGHT = 675;

typedef void script_writer(FILE *script, const void *context);

/* Runs a script with gnuplot's default settings, and writes what it draws. */
bool run_gnuplot(const char *terminal, script_writer *write_script, const void *context,
                 struct output *output, struct error *error);

#endif
