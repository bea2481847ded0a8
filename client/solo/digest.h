/* A 128-bit hash that tells jobs and files apart. It guards against mistakes, not against forgery.
 */
#ifndef GPUD_CLIENT_SOLO_DIGEST_H
#define GPUD_CLIENT_SOLO_DIGEST_H

#include "client/payload.h"
#include "common/json.h"

struct digest {
    char text[33];
};

/* Of an object or a list. The order of an object's keys does not count. */
struct digest digest_of_json(const json_t *value);

/* Of the inputs' bytes, as the daemon would get them. */
bool digest_of_payload(const struct payload *payload, struct digest *digest, struct error *error);

#endif
