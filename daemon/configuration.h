/* The configuration file (gpud.conf(5)). */
#ifndef GPUD_CONFIGURATION_H
#define GPUD_CONFIGURATION_H

#include "daemon/options.h"

/* An error names the file and the line. */
bool read_configuration(const char *path, struct options *options, struct error *error);

#endif
