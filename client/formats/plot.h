/* Plots with axes, drawn by gnuplot. Its script holds only numbers and our own words. */
#ifndef GPUD_CLIENT_FORMATS_PLOT_H
#define GPUD_CLIENT_FORMATS_PLOT_H

#include "client/formats/result.h"

/* One dimension, or a few channels of audio. */
bool is_drawn_as_lines(const struct result *result);

/* `terminal` is gnuplot's name for the format. */
bool write_plot(const struct result *result, const char *terminal, struct output *output,
                struct error *error);

#endif
