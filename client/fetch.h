/* Brings a finished job's result from the daemon, and writes it. */
#ifndef GPUD_CLIENT_FETCH_H
#define GPUD_CLIENT_FETCH_H

#include "client/formats/formats.h"
#include "client/invocation.h"
#include "client/link.h"

struct destination {
    const char *pattern;    /* the value of -o, or nullptr */
    double rate;            /* of --rate, or 0 */
    struct shading shading; /* of --range and --colormap; zero if they were not given */
    bool is_spoilt;         /* it is no plain file, and has been given part of a result */
};

bool destination_init(struct destination *destination, const struct invocation *invocation,
                      struct error *error);

/* Where a result will be. */
struct result_files {
    char *path;         /* nullptr for standard output; the caller frees it, whatever happens */
    const char *ending; /* of its format, if it has one */
    uint64_t frames;    /* if they go to numbered files */
};

/* For a job with these parameters, its kind among them. */
bool destination_files(const struct destination *destination, const json_t *params,
                       struct result_files *files, struct error *error);

/* The caller frees it. */
char *result_file(const struct result_files *files, uint64_t index);

/* Whether they could be written. */
bool result_files_check(const struct result_files *files, struct error *error);

/* Both destination_files and result_files_check. */
bool destination_check(const struct destination *destination, const json_t *params,
                       struct error *error);

/* A result that the daemon synced is synced here too. */
bool fetch_result(struct link *link, const json_t *job, struct destination *destination,
                  struct error *error);

#endif
