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
    {".npy", read_npy},   {".csv", read_table},    {".tsv", read_table},  {".txt", read_table},
    {".dat", read_table}, {".wav", read_audio},    {".flac", read_audio}, {".png", read_png},
    {".nii", read_nifti}, {".nii.gz", read_nifti}, {".nrrd", read_nrrd},  {".nhdr", read_nrrd},
    {"", read_table},
};

constexpr int ANY_ARRAY = PRODUCT_ARRAY | PRODUCT_PICTURE;

static const struct output_format output_formats[] = {
    {".png", write_png, suits_png, ANY_ARRAY},
    {".npy", write_npy_header, nullptr, ANY_ARRAY, .is_header_only = true},
    {".nii", write_nifti, suits_nifti, ANY_ARRAY},
    {".nii.gz", write_nifti_gzip, suits_nifti, ANY_ARRAY},
    {".nrrd", write_nrrd, nullptr, ANY_ARRAY},
    {".csv", write_commas, suits_page, PRODUCT_ARRAY},
    {".tsv", write_tabs, suits_page, PRODUCT_ARRAY},
    {".txt", write_spaces, suits_page, PRODUCT_ARRAY},
    {".dat", write_spaces, suits_page, PRODUCT_ARRAY},
    {".wav", write_wav, suits_wav, PRODUCT_ARRAY},
    {".svg", write_svg, suits_page, PRODUCT_ARRAY},
    {".ply", nullptr, nullptr, PRODUCT_MESH, .is_header_only = true},
    {".stl", write_stl, nullptr, PRODUCT_MESH},
};

static const char *ending_of(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    const char *earlier =
        dot && strcasecmp(dot, ".gz") == 0 ? memrchr(name, '.', (size_t)(dot - name)) : nullptr;
    return earlier ? earlier : dot ? dot : "";
}

enum product product_of(const char *kind, const json_t *params)
{
    if (strcmp(kind, "render") == 0)
        return field_is(params, "mode", "mip") && !field_given(params, "frames") ? PRODUCT_ARRAY
                                                                                 : PRODUCT_PICTURE;
    return strcmp(kind, "pi") == 0     ? PRODUCT_TEXT
           : strcmp(kind, "mesh") == 0 ? PRODUCT_MESH
                                       : PRODUCT_ARRAY;
}

const struct output_format *output_format_for(const char *path, enum product product,
                                              struct error *error)
{
    static const struct output_format as_it_is = {.is_header_only = true};
    const char *ending = path ? ending_of(path) : "";
    const char *noun = product == PRODUCT_MESH      ? "a mesh"
                       : product == PRODUCT_PICTURE ? "a picture"
                                                    : "an array";
    const char *usual = product == PRODUCT_MESH      ? ".ply"
                        : product == PRODUCT_PICTURE ? ".png"
                                                     : ".txt";
    if (product == PRODUCT_TEXT)
        return &as_it_is;
    if (product != PRODUCT_ARRAY && is_standard_output(path) && isatty(STDOUT_FILENO)) {
        error_set(error, ERROR_PARAMS, "%s cannot go to a terminal; give -o FILE%s", noun, usual);
        return nullptr;
    }
    const struct output_format *found = nullptr;
    char *list = text_copy("");
    for (const struct output_format *format = output_formats;
         format < output_formats + COUNT_OF(output_formats); format++) {
        if (!(format->products & product))
            continue;
        text_append(&list, "%s%s", *list ? ", " : "", format->ending);
        found = strcasecmp(*ending ? ending : usual, format->ending) == 0 ? format : found;
    }
    if (!found)
        error_set(error, ERROR_PARAMS, "cannot write %s as %s; there are %s", noun, ending, list);
    free(list);
    return found;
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
    input_reader *read = nullptr;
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
                  ".png, .nii, .nii.gz, .nrrd, .nhdr, and FILE:DTYPE:SHAPE for raw data",
                  path, ending_of(path));
    return nullptr;
}

bool read_input(const char *word, struct input *input, struct error *error)
{
    char *path = file_in(word);
    input->selector = word[strlen(path)] ? word + strlen(path) + 1 : nullptr;
    input_reader *read =
        input_open(input, path, error) ? reader_for(path, input->selector, error) : nullptr;
    free(path);
    return read && read(input, error);
}
