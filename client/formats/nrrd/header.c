#include "client/formats/nrrd/header.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/formats/nrrd/space.h"
#include "common/text.h"

#define MAGIC "NRRD000"
constexpr int MOST_SPELLINGS = 7;

/* The first is the one that is written. */
static const char *const type_names[DTYPES][MOST_SPELLINGS + 1] = {
    [DTYPE_INT8] = {"int8", "int8_t", "signed char"},
    [DTYPE_UINT8] = {"uint8", "uint8_t", "uchar", "unsigned char"},
    [DTYPE_INT16] = {"int16", "int16_t", "short", "short int", "signed short", "signed short int"},
    [DTYPE_UINT16] = {"uint16", "uint16_t", "ushort", "unsigned short", "unsigned short int"},
    [DTYPE_INT32] = {"int32", "int32_t", "int", "signed int"},
    [DTYPE_UINT32] = {"uint32", "uint32_t", "uint", "unsigned int"},
    [DTYPE_INT64] = {"int64", "int64_t", "longlong", "long long", "long long int",
                     "signed long long", "signed long long int"},
    [DTYPE_UINT64] = {"uint64", "uint64_t", "ulonglong", "unsigned long long",
                      "unsigned long long int"},
    [DTYPE_FLOAT32] = {"float"},
    [DTYPE_FLOAT64] = {"double"},
};

/* Comments and "key:=value" lines are passed over. */
static bool add_field(json_t *fields, char *line)
{
    char *value = strchr(line, ':'), *end = line;
    const char *pair = strstr(line, ":="), *field = strstr(line, ": ");
    if (line[0] == '#' || (pair && (!field || pair < field)))
        return true;
    for (const char *next = line; value && next < value; next++)
        if (*next != ' ')
            *end++ = (char)tolower((unsigned char)*next);
    *end = '\0';
    return value && !json_object_get(fields, line) &&
           json_object_set_new_nocheck(
               fields, line, json_string_nocheck(value + 1 + strspn(value + 1, BLANKS))) == 0;
}

bool names_several_files(const char *field)
{
    const char *last = field ? strrchr(field, ' ') : nullptr;
    bool ends_in_number = last && last[1] && !last[1 + strspn(last + 1, "-" DIGITS)];
    return text_equals(field, "LIST") ||
           (ends_in_number &&
            (strchr(field, '%') || strncmp(field, "LIST ", strlen("LIST ")) == 0));
}

/* Without its end. It is empty at the end of the file. */
static char *next_line(FILE *file, char **line, size_t *capacity)
{
    ssize_t length = getline(line, capacity, file);
    while (length > 0 && isspace((unsigned char)(*line)[length - 1]))
        (*line)[--length] = '\0';
    return length > 0 ? *line : nullptr;
}

json_t *nrrd_read_fields(struct input *input, struct error *error)
{
    char start[sizeof BYTE_ORDER_MARK MAGIC] = "", *line = nullptr;
    size_t capacity = 0;
    if (pread(input->file, start, sizeof start - 1, 0) < 0 || !strstr(start, MAGIC)) {
        (void)input_fails(input, error, "it is no NRRD file");
        return nullptr;
    }
    FILE *file = fdopen(dup(input->file), "r");
    json_t *fields = json_object();
    bool is_read = file && next_line(file, &line, &capacity) && !strchr(line, '\r');
    int number = 1;
    /* The names of several data files would follow such a field, and are refused with it. */
    while (is_read && !names_several_files(field_text(fields, "datafile")) &&
           next_line(file, &line, &capacity)) {
        number++;
        is_read = add_field(fields, line);
    }
    is_read = is_read && !ferror(file);
    if (is_read)
        input->offset = ftello(file);
    if (file)
        fclose(file);
    free(line);
    if (is_read)
        return fields;
    json_decref(fields);
    (void)input_fails(input, error,
                      "line %d of its header is no field, repeats one, or ends in a lone CR",
                      number);
    return nullptr;
}

static enum dtype dtype_spelt(const char *type)
{
    char *lower = text_copy(type);
    enum dtype dtype = 0;
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    while (dtype < DTYPES && !type_names[dtype][choice_index(type_names[dtype], lower)])
        dtype++;
    free(lower);
    return dtype;
}

void nrrd_join_parts(const json_t *fields, struct array *array)
{
    const char *kinds = field_text(fields, "kinds");
    if (!kinds || strncmp(kinds, "complex ", strlen("complex ")) != 0 || array->rank < 2 ||
        array->shape[0] != 2 || is_integer(array->dtype))
        return;
    array->dtype = floating_dtype(is_double(array->dtype), true);
    memmove(array->shape, array->shape + 1, (size_t)--array->rank * sizeof *array->shape);
    array->placement.first_axis -= array->placement.first_axis > 0;
}

bool nrrd_read_array(struct input *input, const json_t *fields, struct error *error)
{
    struct array *array = &input->array;
    const char *type = field_text(fields, "type"), *sizes = field_text(fields, "sizes"),
               *dimension = field_text(fields, "dimension");
    double lengths[MAX_RANK];
    if (!type || !sizes || !dimension)
        return input_fails(input, error, "its header lacks type, dimension or sizes");
    array->dtype = dtype_spelt(type);
    if (array->dtype == DTYPES)
        return input_fails(input, error, "its type is '%s', which gpuctl cannot read", type);
    array->rank = nrrd_numbers(&sizes, lengths, MAX_RANK);
    bool is_right = array->rank > 0 && !*sizes && strtod(dimension, nullptr) == array->rank;
    for (int axis = 0; is_right && axis < array->rank; axis++) {
        is_right = lengths[axis] >= 0 && lengths[axis] == floor(lengths[axis]);
        array->shape[axis] = is_right ? (uint64_t)fmin(lengths[axis], 0x1p53) : 0;
    }
    if (!is_right)
        return input_fails(
            input, error,
            "its sizes must be a whole number for each dimension, of which there may be %d",
            MAX_RANK);
    return array_check_size(array, input->name, error) &&
           (nrrd_read_placement(fields, array) ||
            input_fails(input, error, "its space directions, origin or spacings are damaged"));
}

char *nrrd_header_for(const struct array *array)
{
    bool has_parts = is_complex(array->dtype);
    struct placement placement = array->placement;
    enum dtype dtype = has_parts ? floating_dtype(is_double(array->dtype), false) : array->dtype;
    char *header = text_format(MAGIC "4\ntype: %s\ndimension: %d\nsizes:%s", type_names[dtype][0],
                               array->rank + has_parts, has_parts ? " 2" : "");
    for (int axis = 0; axis < array->rank; axis++)
        text_append(&header, " %" PRIu64, array->shape[axis]);
    text_append(&header, "\nkinds:%s", has_parts ? " complex" : "");
    for (int axis = -placement.first_axis; axis < array->rank - placement.first_axis; axis++)
        text_append(&header, placement.is_known && (axis < 0 || axis >= 3) ? " list" : " domain");
    placement.first_axis += has_parts;
    if (placement.is_known)
        nrrd_append_placement(&header, &placement, array->rank + has_parts);
    text_append(&header, "\nendian: little\nencoding: raw\n\n");
    return header;
}
