/* The options of the command line, as a job's parameters. */
#ifndef GPUD_CLIENT_JOB_OPTIONS_H
#define GPUD_CLIENT_JOB_OPTIONS_H

#include "client/invocation.h"
#include "common/json.h"

/* Adds those of `options` that were given. */
bool add_job_options(json_t *params, const struct invocation *invocation, option_set options,
                     struct error *error);

/* Replaces a "size" such as "800x600" with "width" and "height", since on the socket it counts
 * bytes. */
bool split_picture_size(json_t *params, struct error *error);

#endif
