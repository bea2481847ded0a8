#include "client/formats/formats.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"

static const struct {
    const char *ending;
    input_reader *read;
} input_formats[] = {
    {".npy", read_npy},    {".csv", read_table}, {".tsv", read_table},
    {".txt", read_table},  {".dat", read_table}, {".wav", read_audio},
    {".flac", read_audio}, {".png", read_png},   {"", read_table},
};

static const struct output_format output_formats[] = {
    {".npy", .write = write_npy_header, .is_header_only = true},
    {".csv", .suits = suits_page, .write = write_commas},
    {".tsv", .suits = suits_page, .write = write_tabs},
    {".txt", .suits = suits_page, .write = write_spaces},
    {".dat", .suits = suits_page, .write = write_spaces},
    {".wav", .suits = suits_wav, .write = write_wav},
    {".png", .suits = suits_page, .write = write_png},
    {".svg", .suits = suits_page, .write = write_svg},
    {"", .suits = suits_page, .write = write_spaces},
};

static const char *ending_of(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : "";
}

const struct output_format *output_format_for(const char *path, struct error *error)
{
    const char *ending = path ? ending_of(path) : "";
    for (size_t i = 0; i < COUNT_OF(output_formats); i++)
        if (strcasecmp(ending, output_formats[i].ending) == 0)
            return &output_formats[i];
    error_set(error, ERROR_PARAMS,
              "cannot write an array as %s; there are .npy, .csv, .tsv, .txt, .wav, .png and .svg",
              ending);
    return NULL;
}

static bool exists(const char *path)
{
    return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

/* A name may hold colons too, so the file is the longest start of the word that exists. */
static char *file_in(const char *word)
{
    char *path = text_copy(word);
    for (char *colon; !exists(path) && (colon = strrchr(path, ':'));)
        *colon = '\0';
    return exists(path) ? path : memcpy(path, word, strlen(word) + 1);
}

/* A column's name may hold a colon too, but will hardly start with a dtype. */
static bool starts_with_dtype(const char *selector)
{
    char *name = text_format("%.*s", (int)strcspn(selector, ":"), selector);
    enum dtype dtype;
    struct error ignored;
    bool is_dtype = dtype_named(name, &dtype, &ignored);
    free(name);
    return is_dtype;
}

static input_reader *reader_for(const char *path, const char *selector, struct error *error)
{
    input_reader *read = NULL;
    for (size_t i = 0; i < COUNT_OF(input_formats); i++)
        if (strcasecmp(ending_of(path), input_formats[i].ending) == 0)
            read = input_formats[i].read;
    if (selector && strchr(selector, ':') && (read != read_table || starts_with_dtype(selector)))
        return read_raw;
    if (read && (!selector || read == read_table))
        return read;
    if (read)
        error_set(error, ERROR_PARAMS, "%s is no table, so it has no column '%s'", path, selector);
    else
        error_set(error, ERROR_PARAMS,
                  "%s: cannot read a %s file; there are .npy, .csv, .tsv, .txt, .dat, .wav, .flac, "
                  ".png, and FILE:DTYPE:SHAPE for raw data",
                  path, ending_of(path));
    return NULL;
}

bool read_input(const char *word, struct input *input, struct error *error)
{
    char *path = file_in(word);
    input->selector = word[strlen(path)] ? word + strlen(path) + 1 : NULL;
    input_reader *read =
        input_open(input, path, error) ? reader_for(path, input->selector, error) : NULL;
    free(path);
    return read && read(input, error);
}
