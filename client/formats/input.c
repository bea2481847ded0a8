#include "client/formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"

constexpr int FIRST_READ_BYTES = 4096;

bool input_open(struct input *input, const char *path, struct error *error)
{
    bool is_piped = strcmp(path, "-") == 0;
    input->name = text_copy(is_piped ? "standard input" : path);
    input->file = is_piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (input->file < 0 || fstat(input->file, &input->about) != 0)
        return input_fails(input, error, "%s", strerror(errno));
    return !S_ISDIR(input->about.st_mode) || input_fails(input, error, "%s", strerror(EISDIR));
}

bool input_read_rest(struct input *input, size_t *size, struct error *error)
{
    size_t capacity = (size_t)input->about.st_size + FIRST_READ_BYTES;
    ssize_t count;
    input->bytes = allocate_pages(capacity);
    *size = 0;
    do {
        if (*size + 1 >= capacity)
            input->bytes = reallocate(input->bytes, capacity *= 2, 1);
        count = read(input->file, (char *)input->bytes + *size, capacity - 1 - *size);
        if (count < 0)
            return input_fails(input, error, "%s", strerror(errno));
        *size += (size_t)count;
    } while (count > 0);
    ((char *)input->bytes)[*size] = '\0';
    return true;
}

void input_close(struct input *input)
{
    if (input->name && input->file >= 0)
        close(input->file);
    free(input->name);
    free(input->bytes);
}
