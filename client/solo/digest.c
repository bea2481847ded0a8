/* Digests are stored, so what they are taken over is part of a stored format. */
#include "client/solo/digest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define XXH_INLINE_ALL /* one more library would slow the start of every command */
#include <xxhash.h>

#include "common/memory.h"

constexpr size_t CHUNK_BYTES = 1 << 20;

static struct digest spelt(XXH128_hash_t hash)
{
    struct digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return digest;
}

struct digest digest_of_text(const char *text)
{
    return spelt(XXH3_128bits(text, strlen(text)));
}

struct digest digest_of_json(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(17));
    struct digest digest = digest_of_text(text);
    free(text);
    return digest;
}

static bool add_file(XXH3_state_t *state, const struct input *input, struct error *error)
{
    char *chunk = allocate_pages(CHUNK_BYTES);
    uint64_t size = array_bytes(&input->array), done = 0;
    ssize_t count = 1;
    while (done < size && (count = pread(input->file, chunk, MIN(size - done, CHUNK_BYTES),
                                         input->offset + (off_t)done)) > 0) {
        XXH3_128bits_update(state, chunk, (size_t)count);
        done += (uint64_t)count;
    }
    free(chunk);
    return count > 0 ||
           input_fails(input, error, "%s", count < 0 ? strerror(errno) : "it has been cut short");
}

static void add_file_stamp(XXH3_state_t *state, const struct input *input)
{
    const struct stat *about = &input->about;
    int64_t stamp[] = {(int64_t)about->st_ino, about->st_mtim.tv_sec, about->st_mtim.tv_nsec,
                       input->offset};
    XXH3_128bits_update(state, stamp, sizeof stamp);
}

bool digest_of_payload(const struct payload *payload, enum file_digest way, struct digest *digest,
                       struct error *error)
{
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    for (const struct input *input = payload->inputs; input < payload->inputs + payload->count;
         input++) {
        if (input->bytes)
            XXH3_128bits_update(&state, input->bytes, array_bytes(&input->array));
        else if (way == BY_STAMP)
            add_file_stamp(&state, input);
        else if (!add_file(&state, input, error))
            return false;
    }
    *digest = spelt(XXH3_128bits_digest(&state));
    return true;
}
