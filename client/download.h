/* The bytes of a finished job's result, each once and in order, over lost connections too. */
#ifndef GPUD_CLIENT_DOWNLOAD_H
#define GPUD_CLIENT_DOWNLOAD_H

#include "client/link.h"

typedef bool chunk_sink(void *context, const void *bytes, size_t size, struct error *error);

/* `action` labels a bar of progress; with nullptr there is none. */
bool download_result(struct link *link, const json_t *job, const char *action, chunk_sink *sink,
                     void *context, struct error *error);

#endif
