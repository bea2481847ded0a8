#include "client/formats/nrrd/header.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"

#define MAGIC "NRRD000"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define MOST_SPELLINGS 7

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
    if (line[0] == '#' || (value && value[1] == '='))
        return true;
    for (const char *next = line; value && next < value; next++)
        if (*next != ' ')
            *end++ = (char)tolower((unsigned char)*next);
    *end = '\0';
    return value && !json_object_get(fields, line) &&
           json_object_set_new_nocheck(
               fields, line, json_string_nocheck(value + 1 + strspn(value + 1, BLANKS))) == 0;
}

/* Without its end. It is empty at the end of the file. */
static char *next_line(FILE *file, char **line, size_t *capacity)
{
    ssize_t length = getline(line, capacity, file);
    while (length > 0 && isspace((unsigned char)(*line)[length - 1]))
        (*line)[--length] = '\0';
    return length > 0 ? *line : NULL;
}

json_t *nrrd_read_fields(struct input *input, struct error *error)
{
    char start[sizeof BYTE_ORDER_MARK MAGIC] = "", *line = NULL;
    size_t capacity = 0;
    if (pread(input->file, start, sizeof start - 1, 0) < 0 || !strstr(start, MAGIC)) {
        (void)input_fails(input, error, "it is no NRRD file");
        return NULL;
    }
    FILE *file = fdopen(dup(input->file), "r");
    json_t *fields = json_object();
    bool is_read = file && next_line(file, &line, &capacity);
    int number = 1;
    /* The names of several data files would follow such a field, and are refused with it. */
    while (is_read && !field_is(fields, "datafile", "LIST") && next_line(file, &line, &capacity)) {
        number++;
        is_read = add_field(fields, line);
    }
    if (file) {
        input->offset = ftello(file);
        fclose(file);
    }
    free(line);
    if (is_read)
        return fields;
    json_decref(fields);
    (void)input_fails(input, error, "line %d of its header is no field, or repeats one", number);
    return NULL;
}

/* Up to `most`, with blanks or commas between. It leaves `text` after them. */
static int read_numbers(const char **text, double *numbers, int most)
{
    int count = 0;
    for (char *end; count < most; count++) {
        *text += strspn(*text, count ? BLANKS "," : BLANKS);
        numbers[count] = strtod(*text, &end);
        if (end == *text)
            break;
        *text = end;
    }
    *text += strspn(*text, BLANKS);
    return count;
}

/* "(1,0,0)" gives 1, "none" gives 0, and anything else -1. Only three parts are kept. */
static int read_vector(const char **text, double vector[3])
{
    double parts[MAX_RANK] = {0};
    *text += strspn(*text, BLANKS);
    if (strncmp(*text, "none", strlen("none")) == 0) {
        *text += strlen("none");
        return 0;
    }
    if (**text != '(')
        return -1;
    ++*text;
    if (read_numbers(text, parts, MAX_RANK) == 0 || **text != ')')
        return -1;
    ++*text;
    memcpy(vector, parts, 3 * sizeof *parts);
    return isnan(parts[0]) ? 0 : 1;
}

static bool is_space(const json_t *fields, const char *letters, const char *words)
{
    const char *space = field_text(fields, "space");
    return space && (strncasecmp(space, letters, strlen(letters)) == 0 ||
                     strncasecmp(space, words, strlen(words)) == 0);
}

/* The axes in space must follow each other. Any that are missing keep the identity's. */
static bool read_directions(const json_t *fields, int rank, struct placement *placement)
{
    const char *text = field_text(fields, "spacedirections"),
               *origin = field_text(fields, "spaceorigin");
    double vector[3];
    int count = 0;
    for (int axis = 0, found; axis < rank && count < 3; axis++) {
        if ((found = read_vector(&text, vector)) < 0 ||
            (found && count > 0 && axis > placement->first_axis + count))
            return false;
        placement->first_axis = count == 0 ? axis : placement->first_axis;
        for (int row = 0; found && row < 3; row++)
            placement->affine[row][count] = vector[row];
        count += found;
    }
    if (origin && read_vector(&origin, vector) > 0)
        for (int row = 0; row < 3; row++)
            placement->affine[row][3] = vector[row];
    placement->is_known = count > 0;
    placement->space =
        is_space(fields, "LPS", "left-posterior-superior") ? SPACE_LPS : SPACE_SCANNER;
    for (int column = 0; column < 4 && is_space(fields, "LAS", "left-anterior-superior"); column++)
        placement->affine[0][column] *= -1;
    return true;
}

static bool read_spacings(const char *text, int rank, struct placement *placement)
{
    double spacings[MAX_RANK];
    int first = 0;
    if (read_numbers(&text, spacings, MAX_RANK) != rank)
        return false;
    while (rank - first > 3 && isnan(spacings[first]))
        first++;
    for (int axis = 0; axis < 3 && first + axis < rank; axis++)
        placement->affine[axis][axis] = isnan(spacings[first + axis]) ? 1 : spacings[first + axis];
    placement->first_axis = first;
    return true;
}

static bool read_placement(const json_t *fields, struct array *array)
{
    struct placement placement = placement_spaced((double[]){1, 1, 1});
    const char *spacings = field_text(fields, "spacings"),
               *units = field_text(fields, "spaceunits");
    bool has_directions = field_text(fields, "spacedirections");
    if (has_directions ? !read_directions(fields, array->rank, &placement)
                       : spacings && !read_spacings(spacings, array->rank, &placement))
        return false;
    char unit[8] = "";
    if (units && sscanf(units, "\"%7[^\"]", unit) == 1 &&
        length_units[choice_index(length_units, unit)])
        placement.unit = choice_index(length_units, unit);
    if (placement.is_known && (has_directions || spacings))
        array->placement = placement;
    return placement_is_finite(&placement);
}

bool nrrd_read_array(struct input *input, const json_t *fields, struct error *error)
{
    struct array *array = &input->array;
    const char *type = field_text(fields, "type"), *sizes = field_text(fields, "sizes"),
               *dimension = field_text(fields, "dimension");
    double lengths[MAX_RANK];
    if (!type || !sizes || !dimension)
        return input_fails(input, error, "its header lacks type, dimension or sizes");
    while (array->dtype < DTYPES &&
           !type_names[array->dtype][choice_index(type_names[array->dtype], type)])
        array->dtype++;
    if (array->dtype == DTYPES)
        return input_fails(input, error, "its type is '%s', which gpuctl cannot read", type);
    array->rank = read_numbers(&sizes, lengths, MAX_RANK);
    bool is_right = array->rank > 0 && !*sizes && strtod(dimension, NULL) == array->rank;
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
           (read_placement(fields, array) ||
            input_fails(input, error, "its space directions or spacings are damaged"));
}

static void append_vector(char **header, const struct placement *placement, int column)
{
    const double(*affine)[4] = placement->affine;
    text_append(header, " (%.17g,%.17g,%.17g)", affine[0][column], affine[1][column],
                affine[2][column]);
}

static void append_placement(char **header, const struct placement *placement, int rank)
{
    const char *unit = length_units[placement->unit];
    bool has_space = placement->space != SPACE_NONE;
    if (has_space)
        text_append(header, "\nspace: %s",
                    placement->space == SPACE_LPS ? "left-posterior-superior"
                                                  : "right-anterior-superior");
    text_append(header, has_space ? "\nspace directions:" : "\nspacings:");
    for (int axis = -placement->first_axis; axis < rank - placement->first_axis; axis++) {
        if (axis < 0 || axis >= 3)
            text_append(header, has_space ? " none" : " nan");
        else if (has_space)
            append_vector(header, placement, axis);
        else
            text_append(header, " %.17g", placement->affine[axis][axis]);
    }
    if (has_space) {
        text_append(header, "\nspace origin:");
        append_vector(header, placement, 3);
    }
    if (has_space && *unit)
        text_append(header, "\nspace units: \"%s\" \"%s\" \"%s\"", unit, unit, unit);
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
        append_placement(&header, &placement, array->rank + has_parts);
    text_append(&header, "\nendian: little\nencoding: raw\n\n");
    return header;
}
