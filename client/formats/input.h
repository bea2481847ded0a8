/* An array that is being read from a file, and the readers. */
#ifndef GPUD_CLIENT_FORMATS_INPUT_H
#define GPUD_CLIENT_FORMATS_INPUT_H

#include <sys/stat.h>

#include "common/array.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct input {
    char *name;           /* for messages; nullptr until it is opened */
    const char *selector; /* what followed the file's name and a colon, or nullptr */
    char decimal;         /* the decimal mark of a table, or 0 to find out */
    int file;
    struct stat about;

    struct array array;
    /* If nullptr, the file holds the bytes as the daemon wants them, from `offset` on. */
    void *bytes;
    off_t offset;
    char delimiter; /* if it was a table */
};

/* Fills in the array, having checked its size, and its bytes or their offset. */
typedef bool input_reader(struct input *input, struct error *error);

input_reader read_npy, read_raw, read_table, read_audio, read_png, read_nifti, read_nrrd;

/* Sets an error that starts with the input's name, and is false. */
#define input_fails(input, error, format, ...)                                                     \
    FAIL(error, ERROR_PARAMS, "%s: " format, (input)->name, ##__VA_ARGS__)

/* `path` may be "-". Whatever happens, end with input_close. */
bool input_open(struct input *input, const char *path, struct error *error);

/* Reads the rest of the file into `bytes`, with a zero after it. */
bool input_read_rest(struct input *input, size_t *size, struct error *error);

void input_close(struct input *input);

#endif
