/* NumPy's format: a magic string, a version, a length, a Python dictionary, and the bytes. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/formats/elements.h"
#include "client/formats/input.h"
#include "client/formats/result.h"
#include "common/memory.h"
#include "common/text.h"
#include "common/units.h"

#define MAGIC "\x93NUMPY"
constexpr int MAGIC_BYTES = 6;
constexpr int SHORT_PREFIX_BYTES = 10;
constexpr int LONG_PREFIX_BYTES = 12;
constexpr int LONGEST_HEADER = 1 << 20;
constexpr int ALIGNMENT = 64;

/* How the file stores an element, which may not be how the daemon takes it. */
struct storage {
    size_t size, part_size; /* a complex number has two parts */
    bool is_big_endian;
};

static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": \t") : "";
}

static const char *name_of_kind(const char *descr)
{
    if (descr[0] == '[')
        return "records (a structured array)";
    if (descr[0] && descr[1] == 'O')
        return "Python objects (an object array)";
    return descr[0] && descr[1] && strchr("SU", descr[1]) ? "strings" : "an unknown type";
}

static bool read_type(struct input *input, const char *descr, struct storage *storage,
                      struct error *error)
{
    char order, kind;
    int skipped = 0;
    if (sscanf(descr, "%c%c%n", &order, &kind, &skipped) == 2 && strchr("<>|=", order)) {
        size_t size = strtoul(descr + skipped, nullptr, 10), parts = kind == 'c' ? 2 : 1;
        bool is_long = strchr("fc", kind) && size == parts * sizeof(long double);
        *storage = (struct storage){size, size / parts, order == '>'};
        for (enum dtype dtype = 0; dtype < DTYPES; dtype++) {
            input->array.dtype = dtype;
            if (dtype_kind(dtype) == kind &&
                dtype_size(dtype) == (is_long ? parts * sizeof(double) : size))
                return true;
        }
    }
    return input_fails(input, error, "it holds %s, not numbers", name_of_kind(descr));
}

/* Python 2 wrote an L after each length. A single number counts as a row of one. */
static bool read_shape(struct input *input, const char *tuple, struct error *error)
{
    struct array *array = &input->array;
    const char *next = tuple + strspn(tuple, "( ");
    for (char *end; isdigit((unsigned char)*next); next = end + strspn(end, "L, ")) {
        if (array->rank == MAX_RANK)
            return input_fails(input, error, "it has more than %d dimensions", MAX_RANK);
        array->shape[array->rank++] = strtoull(next, &end, 10);
    }
    if (array->rank == 0)
        array->shape[array->rank++] = 1;
    return (tuple[0] == '(' && *next == ')') || input_fails(input, error, "its header is damaged");
}

static char *read_header(struct input *input)
{
    unsigned char prefix[LONG_PREFIX_BYTES] = {};
    if (pread(input->file, prefix, sizeof prefix, 0) < 0 || memcmp(prefix, MAGIC, MAGIC_BYTES) != 0)
        return nullptr;
    uint32_t length = 0;
    off_t start = prefix[MAGIC_BYTES] == 1 ? SHORT_PREFIX_BYTES : LONG_PREFIX_BYTES;
    memcpy(&length, prefix + MAGIC_BYTES + 2, (size_t)start - MAGIC_BYTES - 2);
    if (length > LONGEST_HEADER)
        return nullptr;
    char *header = allocate(length + 1, 1);
    input->offset = start + length;
    if (pread(input->file, header, length, start) == length)
        return header;
    free(header);
    return nullptr;
}

/* In place. Extended precision is rounded to double. */
static void convert(unsigned char *bytes, size_t parts, struct storage storage)
{
    for (size_t i = 0; i < parts; i++) {
        unsigned char *part = bytes + i * storage.part_size;
        if (storage.is_big_endian)
            swap_bytes(part, 1, storage.part_size);
        if (storage.part_size > sizeof(double)) {
            long double extended;
            memcpy(&extended, part, sizeof extended);
            memcpy(bytes + i * sizeof(double), &(double){(double)extended}, sizeof(double));
        }
    }
}

bool read_npy(struct input *input, struct error *error)
{
    struct storage storage;
    char *header = read_header(input);
    if (!header)
        return input_fails(input, error, "it is no .npy file, or its header is damaged");
    input->array.fortran_order = value_of(header, "fortran_order")[0] == 'T';
    bool understood = read_type(input, value_of(header, "descr"), &storage, error) &&
                      read_shape(input, value_of(header, "shape"), error) &&
                      array_check_size(&input->array, input->name, error);
    free(header);
    if (!understood)
        return false;

    size_t wanted = array_count(&input->array) * storage.size;
    size_t size = (size_t)(input->about.st_size - input->offset);
    bool must_convert = storage.is_big_endian || storage.part_size > sizeof(double);
    lseek(input->file, input->offset, SEEK_SET);
    if (must_convert && !input_read_rest(input, &size, error))
        return false;
    if (size < wanted)
        return input_fails(input, error, "it is cut short: its array takes %s bytes, and has %s",
                           format_count(wanted).text, format_count(size).text);
    if (must_convert)
        convert(input->bytes, wanted / storage.part_size, storage);
    return true;
}

bool write_npy_header(const struct result *result, struct output *output, struct error *error)
{
    const struct array *array = &result->array;
    char *header = text_format("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                               dtype_size(array->dtype) > 1 ? '<' : '|', dtype_kind(array->dtype),
                               dtype_size(array->dtype));
    for (int axis = 0; axis < array->rank; axis++)
        text_append(&header, "%" PRIu64 ",", array->shape[axis]);
    text_append(&header, "), }");
    size_t unpadded = SHORT_PREFIX_BYTES + strlen(header) + 1;
    text_append(&header, "%*s\n", (int)(-unpadded % ALIGNMENT), "");

    unsigned char prefix[SHORT_PREFIX_BYTES] = MAGIC "\x01";
    memcpy(prefix + MAGIC_BYTES + 2, &(uint16_t){(uint16_t)strlen(header)}, sizeof(uint16_t));
    bool written = output_write(output, prefix, sizeof prefix, error) &&
                   output_write(output, header, strlen(header), error);
    free(header);
    return written;
}
