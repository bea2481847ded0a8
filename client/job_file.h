/* A file of jobs, as `submit` and `slurm` take with --from: a JSON object on each line. */
#ifndef GPUD_CLIENT_JOB_FILE_H
#define GPUD_CLIENT_JOB_FILE_H

#include "client/job_order.h"

constexpr int MOST_COMPLAINTS = 20; /* then the rest of the lines are left unchecked */

struct job_file {
    struct input input;
    struct job_line {
        const char *text;
        size_t length, number;
    } *lines; /* those that are not blank */
    size_t count;
};

/* `path` may be "-". Whatever happens, end with job_file_close. */
bool job_file_open(struct job_file *file, const char *path, struct error *error);
void job_file_close(struct job_file *file);

/* A line's job, on top of the options in `defaults`. Its inputs are still to be read.
 * Whatever happens, end with order_clear. */
bool job_file_order(const struct job_line *line, const json_t *defaults, struct job_order *order,
                    struct error *error);

#endif
