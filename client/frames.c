#include "client/frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/picture.h"
#include "client/interrupt.h"
#include "common/parallel.h"
#include "common/text.h"

#define FRAME_MARK "{frame}"
constexpr int FEWEST_DIGITS = 3;

struct batch {
    const struct result *result;
    struct shading shading;
    uint64_t first;
    struct picture pictures[MAX_THREADS];
};

char *frame_path(const char *path, uint64_t frame, uint64_t frames)
{
    const char *mark = strstr(path, FRAME_MARK), *place = mark ? mark : strrchr(path, '.');
    int digits = MAX(snprintf(nullptr, 0, "%" PRIu64, frames - 1), FEWEST_DIGITS);
    return text_format("%.*s%s%0*" PRIu64 "%s", (int)(place - path), path, mark ? "" : "-", digits,
                       frame, mark ? mark + strlen(FRAME_MARK) : place);
}

static void encode(void *context, size_t thread)
{
    struct batch *batch = context;
    struct result frame = result_frame(batch->result, batch->first + thread);
    batch->pictures[thread] = picture_encode(&frame, &batch->shading);
}

static bool write_frame(const struct picture *picture, char *path, bool durable,
                        struct error *error)
{
    struct output output;
    bool written = output_open(&output, path, durable, error) &&
                   picture_write(picture, &output, error) && output_commit(&output, error);
    output_close(&output);
    free(path);
    return written;
}

bool write_frames(const struct result *result, const char *path, bool durable, struct error *error)
{
    uint64_t frames = result->array.shape[0];
    struct batch batch = {result, shading_for(result)};
    bool written = true;
    for (size_t count; written && batch.first < frames; batch.first += count) {
        count = threads_for(frames - batch.first, 1);
        run_in_parallel(count, encode, &batch);
        written = !interrupt_signal() || FAIL(error, ERROR_FAILED, "interrupted");
        for (size_t i = 0; i < count; i++) {
            written =
                written && write_frame(&batch.pictures[i],
                                       frame_path(path, batch.first + i, frames), durable, error);
            free(batch.pictures[i].file);
        }
    }
    return written;
}
