/* The frames of an orbit, as numbered PNG files. */
#ifndef GPUD_CLIENT_FRAMES_H
#define GPUD_CLIENT_FRAMES_H

#include "client/formats/result.h"

/* The number takes the place of {frame} in the path, or else goes before its ending. */
char *frame_path(const char *path, uint64_t frame, uint64_t frames);

bool write_frames(const struct result *result, const char *path, bool durable, struct error *error);

#endif
