/* NRRD, with its data after the header or in a file of its own, indexed as pynrrd does. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "client/formats/nrrd/header.h"
#include "client/formats/voxels.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

#define SEPARATORS " \t\r\n\v\f,"

static const struct encoding {
    const char *name;
    enum packing packing;
    bool is_text;
} encodings[] = {
    {"raw"},
    {"gzip", PACKED_GZIP},
    {"gz", PACKED_GZIP},
    {"bzip2", PACKED_BZIP2},
    {"bz2", PACKED_BZIP2},
    {"ascii", .is_text = true},
    {"text", .is_text = true},
    {"txt", .is_text = true},
};

static bool open_data_file(struct input *input, const char *name, struct error *error)
{
    if (names_several_files(name))
        return input_fails(
            input, error,
            "its data is in several files, which gpuctl cannot read; 'unu save' joins them");
    char *folder = parent_folder(input->name);
    char *path = name[0] == '/' ? text_copy(name) : text_format("%s/%s", folder, name);
    input_close(input);
    input->offset = 0;
    bool is_open =
        input_open(input, path, error) &&
        (S_ISREG(input->about.st_mode) || input_fails(input, error, "it is no plain file"));
    free(path);
    free(folder);
    return is_open;
}

static void skip_lines(struct input *input, int64_t count)
{
    char block[4096];
    for (ssize_t size;
         count > 0 && (size = pread(input->file, block, sizeof block, input->offset)) > 0;) {
        const char *end = memchr(block, '\n', (size_t)size);
        input->offset += end ? end + 1 - block : size;
        count -= end != nullptr;
    }
}

/* Gives the end of the number, or nullptr if it is none of that type. */
static const char *read_number(const char *text, enum dtype dtype, void *element)
{
    char *end;
    unsigned spare_bits = 64 - 8 * (unsigned)dtype_size(dtype);
    bool fits = true;
    errno = 0;
    if (dtype == DTYPE_FLOAT32) {
        *(float *)element = strtof(text, &end);
    } else if (dtype == DTYPE_FLOAT64) {
        *(double *)element = strtod(text, &end);
    } else {
        bool is_signed = dtype_kind(dtype) == 'i';
        uint64_t bits = is_signed ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
        uint64_t from_least = bits + (is_signed ? (uint64_t)1 << (63 - spare_bits) : 0);
        fits = !errno && from_least << spare_bits >> spare_bits == from_least &&
               (is_signed || text[0] != '-');
        memcpy(element, &bits, dtype_size(dtype));
    }
    return fits && end > text && strchr(SEPARATORS, *end) ? end : nullptr;
}

static bool read_text(struct input *input, int64_t skipped, struct error *error)
{
    struct array *array = &input->array;
    uint64_t count = array_count(array), done = 0;
    size_t size;
    lseek(input->file, input->offset + skipped, SEEK_SET);
    if (!input_read_rest(input, &size, error))
        return false;
    if (size < count)
        return input_fails(input, error, "it is cut short of its %s numbers",
                           format_count(count).text);
    char *text = input->bytes;
    const char *next = text;
    input->bytes = allocate(count, dtype_size(array->dtype));
    for (; done < count && next; done += next != nullptr)
        next = read_number(next + strspn(next, SEPARATORS), array->dtype,
                           (char *)input->bytes + done * dtype_size(array->dtype));
    bool has_more = next && next[strspn(next, SEPARATORS)];
    free(text);
    array->fortran_order = true;
    if (has_more)
        return input_fails(input, error, "it has more than the %s numbers of its sizes",
                           format_count(count).text);
    return done == count || input_fails(input, error, "number %s of its data is missing, or no %s",
                                        format_count(done + 1).text, dtype_name(array->dtype));
}

static bool read_skip(struct input *input, const char *text, int64_t least, int64_t *skip,
                      struct error *error)
{
    return !text ||
           (parse_integer(text, "", skip, error) && *skip >= least && *skip <= INT64_MAX / 2) ||
           input_fails(input, error, "'%s' is no number of lines or bytes to skip", text);
}

static bool read_data(struct input *input, const json_t *fields, struct error *error)
{
    const char *name = field_text(fields, "encoding"), *data_file = field_text(fields, "datafile");
    const struct encoding *encoding = encodings;
    while (encoding < encodings + COUNT_OF(encodings) &&
           (!name || strcasecmp(encoding->name, name) != 0))
        encoding++;
    if (encoding == encodings + COUNT_OF(encodings))
        return input_fails(input, error, "its encoding must be raw, gzip, bzip2 or ascii");
    struct voxel_storage storage = {encoding->packing,
                                    .is_big_endian = field_is(fields, "endian", "big")};
    int64_t lines = 0;
    if (!storage.is_big_endian && !field_is(fields, "endian", "little") && !encoding->is_text &&
        dtype_size(input->array.dtype) > 1)
        return input_fails(input, error, "its header must give endian as little or big");
    if (!read_skip(input, field_text(fields, "lineskip"), 0, &lines, error) ||
        !read_skip(input, field_text(fields, "byteskip"), encoding->is_text ? 0 : AT_THE_END,
                   &storage.skipped, error) ||
        (data_file && !open_data_file(input, data_file, error)))
        return false;
    skip_lines(input, lines);
    return encoding->is_text ? read_text(input, storage.skipped, error)
                             : read_voxels(input, storage, error);
}

bool read_nrrd(struct input *input, struct error *error)
{
    json_t *fields = nrrd_read_fields(input, error);
    bool is_read =
        fields && nrrd_read_array(input, fields, error) && read_data(input, fields, error);
    if (is_read)
        nrrd_join_parts(fields, &input->array);
    json_decref(fields);
    return is_read;
}

bool write_nrrd(const struct result *result, struct output *output, struct error *error)
{
    struct array array;
    void *voxels = voxels_of(result, &array);
    char *header = nrrd_header_for(&array);
    bool written = output_write(output, header, strlen(header), error) &&
                   output_write(output, voxels, array_bytes(&array), error);
    free(header);
    free(voxels);
    return written;
}
