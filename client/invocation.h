/* gpuctl's command line. Options may stand anywhere in it. */
#ifndef GPUD_CLIENT_INVOCATION_H
#define GPUD_CLIENT_INVOCATION_H

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

enum option_name {
    OPTION_SOCKET,
    OPTION_PRIVATE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_JSON,
    OPTION_ALL,
    OPTION_OUTPUT,
    OPTION_RATE,
    OPTION_TIMEOUT,
    OPTION_NAME,
    OPTION_PRIORITY,
    OPTION_DEVICE,
    OPTION_TIME_LIMIT,
    OPTION_AFTER,
    OPTION_KEY,
    OPTION_FROM,
    OPTION_DONE,
    OPTION_FAILED,
    OPTION_CANCELLED,
    OPTION_OLDER_THAN,
    OPTION_USER,
    OPTION_DEVICES,
    OPTION_RUNS,
    OPTION_STATE_DIR,
    OPTION_REQUEUE,
    OPTION_DIR,
    OPTION_WAIT,
    OPTION_DRY_RUN,
    OPTION_CHECKPOINT_INTERVAL,
    OPTION_DEVICE_MEMORY,
    OPTION_HEX, /* from here on, the options of kinds of job */
    OPTION_AXES,
    OPTION_N,
    OPTION_NORM,
    OPTION_SHIFT,
    OPTION_MODE,
    OPTION_METHOD,
    OPTION_DECIMAL,
    OPTION_SHAPE,
    OPTION_STEPS,
    OPTION_EDGE,
    OPTION_DTYPE,
    OPTION_LEVEL,
    OPTION_INSIDE,
    OPTION_SPACING,
    OPTION_MAX_TRIANGLES,
    OPTION_SIZE,
    OPTION_AZIMUTH,
    OPTION_ELEVATION,
    OPTION_ZOOM,
    OPTION_FRAMES,
    OPTION_CLIP,
    OPTION_OPACITY,
    OPTION_STEP_SIZE,
    OPTION_BACKGROUND,
    OPTION_COLORMAP,
    OPTION_RANGE,
    OPTIONS,
};

typedef uint64_t option_set;
static_assert(OPTIONS < 64, "an option_set has a bit for each option");

#define WITH(name) ((option_set)1 << OPTION_##name)
constexpr option_set COMMON_OPTIONS = WITH(SOCKET) | WITH(PRIVATE) | WITH(HELP) | WITH(VERSION);
constexpr option_set SHADING_OPTIONS = WITH(COLORMAP) | WITH(RANGE);
constexpr option_set OUTPUT_OPTIONS = WITH(OUTPUT) | WITH(RATE) | SHADING_OPTIONS;
constexpr option_set FILTER_OPTIONS =
    WITH(ALL) | WITH(DONE) | WITH(FAILED) | WITH(CANCELLED) | WITH(OLDER_THAN) | WITH(USER);
constexpr option_set DAEMON_OPTIONS = WITH(CHECKPOINT_INTERVAL) | WITH(DEVICE_MEMORY);
constexpr option_set SOLO_OPTIONS = WITH(STATE_DIR) | WITH(REQUEUE) | DAEMON_OPTIONS;
constexpr option_set SLURM_OPTIONS = WITH(DIR) | WITH(FROM) | WITH(WAIT) | WITH(DRY_RUN);
constexpr option_set TRANSFORM_OPTIONS =
    WITH(AXES) | WITH(DECIMAL) | WITH(N) | WITH(NORM) | WITH(SHIFT);
constexpr option_set CONVOLUTION_OPTIONS = WITH(AXES) | WITH(DECIMAL) | WITH(MODE) | WITH(METHOD);
constexpr option_set MAP_OPTIONS =
    WITH(DECIMAL) | WITH(SHAPE) | WITH(STEPS) | WITH(EDGE) | WITH(DTYPE);
constexpr option_set VOLUME_OPTIONS = WITH(LEVEL) | WITH(INSIDE) | WITH(SPACING);
constexpr option_set MESH_OPTIONS = VOLUME_OPTIONS | WITH(MAX_TRIANGLES);
constexpr option_set RENDER_OPTIONS =
    VOLUME_OPTIONS | SHADING_OPTIONS | WITH(MODE) | WITH(SIZE) | WITH(AZIMUTH) | WITH(ELEVATION) |
    WITH(ZOOM) | WITH(FRAMES) | WITH(CLIP) | WITH(OPACITY) | WITH(STEP_SIZE) | WITH(BACKGROUND);
constexpr option_set KIND_OPTIONS = ((option_set)1 << OPTIONS) - WITH(HEX);
constexpr option_set JOB_OPTIONS =
    WITH(NAME) | WITH(PRIORITY) | WITH(DEVICE) | WITH(TIME_LIMIT) | WITH(AFTER) | KIND_OPTIONS;

struct invocation {
    const char *command;
    const char **words; /* after the command; the last is followed by nullptr */
    size_t word_count;
    const char *options[OPTIONS]; /* nullptr if not given; "" for a flag that is */
    int64_t *ids;                 /* the words as job ids, for the commands that take those */
    const char **sbatch_words; /* between `slurm` and "--", all but its own options; then nullptr */
};

/* Whatever happens, end with invocation_clear. */
bool invocation_parse(struct invocation *invocation, int argc, char **argv, struct error *error);
void invocation_clear(struct invocation *invocation);

/* `taker` names the command or the job in the error. */
bool invocation_allow(const struct invocation *invocation, const char *taker, option_set options,
                      struct error *error);
bool invocation_read_ids(struct invocation *invocation, struct error *error);

/* As one word, such as "--hex" or "--shape=2,3". The caller frees it. */
char *option_word(const struct invocation *invocation, enum option_name option);

/* Without its dashes. */
const char *option_spelling(enum option_name option);

/* Prints a line of help for each of the options. */
void print_options(option_set options);

#endif
