/* Reads the parameters of a request, with errors that name the parameter.
 *
 * Each function takes its key out of the object, so that what is left at the end is unknown. A key
 * that is missing or null leaves the output as it was. */
#ifndef GPUD_BASE_PARAMS_H
#define GPUD_BASE_PARAMS_H

#include "common/error.h"
#include "common/json.h"
#include "common/text.h"

constexpr int MAX_TEXT_BYTES = 1024;

bool take_integer(json_t *params, const char *key, int64_t *value, struct error *error);
bool take_flag(json_t *params, const char *key, bool *value, struct error *error);

/* A list of 1 to `most`, or a single one. */
bool take_integers(json_t *params, const char *key, int64_t *values, size_t most, size_t *count,
                   struct error *error);

/* The same for any numbers. `count` is 0 if there are none. */
bool take_reals(json_t *params, const char *key, double *values, size_t least, size_t most,
                size_t *count, struct error *error);
bool take_real(json_t *params, const char *key, double *value, struct error *error);

/* `names` ends with nullptr. */
bool take_choice(json_t *params, const char *key, const char *const *names, size_t *index,
                 struct error *error);

/* These also take a string, as it would be typed on the command line. */
bool take_count(json_t *params, const char *key, int64_t *value, struct error *error);
bool take_seconds(json_t *params, const char *key, double *value, struct error *error);

/* A count, which is refused if it is above `most`. */
bool take_up_to(json_t *params, const char *key, uint32_t most, uint32_t *value,
                struct error *error);

/* The caller frees the text. */
bool take_text(json_t *params, const char *key, char **value, struct error *error);

bool require(const json_t *params, const char *key, struct error *error);
bool nothing_left(json_t *params, struct error *error);

#endif
