#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/files.h"

const char *file_with(const uint8_t *bytes, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0)
        file = memfd_create("fuzz", 0);
    if (ftruncate(file, 0) != 0 || lseek(file, 0, SEEK_SET) != 0 || !write_all(file, bytes, size))
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

void try_reader(input_reader *read, struct input input, const uint8_t *bytes, size_t size)
{
    struct error error = {ERROR_NONE};
    if (input_open(&input, file_with(bytes, size), &error) && read(&input, &error)) {
        uint64_t held = array_bytes(&input.array);
        if (!array_check_size(&input.array, "it", &error) ||
            (!input.bytes && (uint64_t)input.offset + held > size))
            abort();
        if (input.bytes) /* ASan sees whether they are all there */
            (void)((volatile const char *)input.bytes)[held - 1];
    } else if (error.code == ERROR_NONE) {
        abort();
    }
    input_close(&input);
}

char *take_line(const uint8_t **bytes, size_t *size)
{
    const uint8_t *end = memchr(*bytes, '\n', *size);
    size_t length = end ? (size_t)(end - *bytes) : *size;
    char *line = strndup((const char *)*bytes, length);
    *bytes += length + (end != nullptr);
    *size -= length + (end != nullptr);
    return line;
}
