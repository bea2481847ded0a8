/* Where a result goes: standard output, or a file that appears whole or not at all. */
#ifndef GPUD_CLIENT_OUTPUT_H
#define GPUD_CLIENT_OUTPUT_H

#include "common/error.h"
#include "common/json.h"

struct output {
    int descriptor;
    const char *label;
    char *path, *temporary; /* nullptr unless it is a plain file */
    bool durable, has_bytes;
};

/* Fills {id} and {name} in from a job object. The caller frees the path. */
char *output_path(const char *pattern, const json_t *job);

/* The pattern that gives just this path, whatever braces it holds. The caller frees it. */
char *output_pattern_for(const char *path);

/* nullptr or "-" is. */
bool is_standard_output(const char *path);

/* Whatever happens, end with output_close. */
bool output_open(struct output *output, const char *path, bool durable, struct error *error);
bool output_write(struct output *output, const void *bytes, size_t size, struct error *error);
bool output_commit(struct output *output, struct error *error);
void output_close(struct output *output);

/* Whether output_open would work, leaving nothing behind. */
bool output_check(const char *path, struct error *error);

/* Removes the unfinished files that killed holders of this job's lock have left beside `path`. */
void output_remove_leftovers(const char *path);

#endif
