/* A 128-bit hash that tells jobs and files apart. It guards against mistakes, not forgery. */
#ifndef GPUD_CLIENT_SOLO_DIGEST_H
#define GPUD_CLIENT_SOLO_DIGEST_H

#include "client/payload.h"
#include "common/json.h"

struct digest {
    char text[33];
};

struct digest digest_of_text(const char *text);

/* Of an object or a list. The order of an object's keys does not count. */
struct digest digest_of_json(const json_t *value);

/* For an input that is still in its file: whether to read it, or to take the file's identity and
 * time for its bytes. */
enum file_digest { BY_BYTES, BY_STAMP };

/* Of the inputs' bytes, as the daemon would get them. */
bool digest_of_payload(const struct payload *payload, enum file_digest way, struct digest *digest,
                       struct error *error);

#endif
