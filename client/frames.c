#include "client/frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/picture.h"
#include "common/text.h"

#define FRAME_MARK "{frame}"
#define FEWEST_DIGITS 3

char *frame_path(const char *path, uint64_t frame, uint64_t frames)
{
    const char *mark = strstr(path, FRAME_MARK), *place = mark ? mark : strrchr(path, '.');
    int digits = MAX(snprintf(NULL, 0, "%" PRIu64, frames - 1), FEWEST_DIGITS);
    return text_format("%.*s%s%0*" PRIu64 "%s", (int)(place - path), path, mark ? "" : "-", digits,
                       frame, mark ? mark + strlen(FRAME_MARK) : place);
}

bool write_frames(const struct result *result, const char *path, bool durable, struct error *error)
{
    uint64_t frames = result->array.shape[0];
    struct shading shading = shading_for(result);
    bool written = true;
    for (uint64_t i = 0; written && i < frames; i++) {
        struct result frame = result_frame(result, i);
        char *file = frame_path(path, i, frames);
        struct output output;
        written = output_open(&output, file, error) &&
                  write_picture(&frame, &shading, &output, error) &&
                  output_commit(&output, durable, error);
        output_close(&output);
        free(file);
    }
    return written;
}
