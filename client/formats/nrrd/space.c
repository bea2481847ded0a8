#include "client/formats/nrrd/space.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "common/text.h"
#include "common/vector.h"

enum vector_form { BAD_VECTOR, NO_VECTOR, A_VECTOR };

int nrrd_numbers(const char **text, double *numbers, int most)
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

/* "(1,0,0)" or "none". Only three parts are kept. */
static enum vector_form read_vector(const char **text, int length, double vector[3])
{
    double parts[MAX_RANK] = {};
    *text += strspn(*text, BLANKS);
    if (strncmp(*text, "none", strlen("none")) == 0) {
        *text += strlen("none");
        return NO_VECTOR;
    }
    if (**text != '(')
        return BAD_VECTOR;
    ++*text;
    int count = nrrd_numbers(text, parts, MAX_RANK);
    if (count == 0 || (length && count != length) || **text != ')')
        return BAD_VECTOR;
    ++*text;
    memcpy(vector, parts, 3 * sizeof *parts);
    return isnan(parts[0]) ? NO_VECTOR : A_VECTOR;
}

static bool is_space(const char *space, const char *letters, const char *words)
{
    return space && (strncasecmp(space, letters, strlen(letters)) == 0 ||
                     strncasecmp(space, words, strlen(words)) == 0);
}

static void set_space(const char *space, struct placement *placement)
{
    bool is_las = is_space(space, "LAS", "left-anterior-superior");
    placement->space = is_space(space, "LPS", "left-posterior-superior")             ? SPACE_LPS
                       : is_las || is_space(space, "RAS", "right-anterior-superior") ? SPACE_SCANNER
                                                                                     : SPACE_OWN;
    for (int column = 0; is_las && column < 4; column++)
        placement->affine[0][column] *= -1;
}

/* A slice gets a third axis of length 1, at right angles to it. */
static void complete_slice(double affine[3][4])
{
    struct vector normal = cross((struct vector){affine[0][0], affine[1][0], affine[2][0]},
                                 (struct vector){affine[0][1], affine[1][1], affine[2][1]});
    normal = scaled(normal, length_of(normal) > 0 ? 1 / length_of(normal) : 0);
    affine[0][2] = normal.x;
    affine[1][2] = normal.y;
    affine[2][2] = normal.z;
}

/* The placement stays unknown unless the axes in space follow each other. */
static bool read_directions(const json_t *fields, int rank, struct placement *placement)
{
    const char *text = field_text(fields, "spacedirections"),
               *origin = field_text(fields, "spaceorigin");
    const char *space = field_text(fields, "space"),
               *dimension = field_text(fields, "spacedimension");
    bool has_time =
        space && *space && (strcasestr(space, "time") || strchr("tT", space[strlen(space) - 1]));
    int length = space       ? 3 + has_time
                 : dimension ? (int)strtol(dimension, nullptr, 10)
                             : 0,
        count = 0, axis = 0;
    double vector[3];
    for (; axis < rank && count < 3; axis++) {
        enum vector_form form = read_vector(&text, length, vector);
        if (form == BAD_VECTOR)
            return false;
        placement->first_axis = count == 0 ? axis : placement->first_axis;
        for (int row = 0; form == A_VECTOR && row < 3; row++)
            placement->affine[row][count] = vector[row];
        placement->is_known &= form == NO_VECTOR || axis == placement->first_axis + count;
        count += form == A_VECTOR;
    }
    enum vector_form form = origin ? read_vector(&origin, length, vector) : NO_VECTOR;
    for (int row = 0; form == A_VECTOR && row < 3; row++)
        placement->affine[row][3] = vector[row];
    if (count == 2)
        complete_slice(placement->affine);
    placement->is_known &= count > 0;
    set_space(space, placement);
    return form != BAD_VECTOR;
}

/* Takes the next of the kinds, and tells whether it is one such as "vector" or "RGB-color". */
static bool take_other_kind(const char **kinds)
{
    char kind[16] = "";
    int length = 0;
    if (!*kinds || sscanf(*kinds, "%15s%n", kind, &length) != 1)
        return false;
    *kinds += length + (int)strcspn(*kinds + length, BLANKS);
    return strcmp(kind, "domain") != 0 && strcmp(kind, "space") != 0 && strcmp(kind, "???") != 0;
}

static bool read_spacings(const json_t *fields, int rank, struct placement *placement)
{
    const char *text = field_text(fields, "spacings"), *kinds = field_text(fields, "kinds");
    double spacings[MAX_RANK];
    int first = 0;
    if (nrrd_numbers(&text, spacings, MAX_RANK) != rank)
        return false;
    while (first + 1 < rank &&
           (take_other_kind(&kinds) || (rank - first > 3 && isnan(spacings[first]))))
        first++;
    for (int axis = 0; axis < 3 && first + axis < rank; axis++)
        placement->affine[axis][axis] = isnan(spacings[first + axis]) ? 1 : spacings[first + axis];
    placement->first_axis = first;
    return true;
}

static size_t unit_of(const char *units)
{
    char unit[8] = "";
    if (!units || sscanf(units, "\"%7[^\"]", unit) != 1)
        return 0;
    size_t index =
        choice_index(length_units, strncmp(unit, "micro", strlen("micro")) == 0 ? "um" : unit);
    return length_units[index] ? index : 0;
}

bool nrrd_read_placement(const json_t *fields, struct array *array)
{
    struct placement placement = placement_spaced((double[]){1, 1, 1});
    bool has_directions = field_text(fields, "spacedirections");
    if (!has_directions && !field_text(fields, "spacings"))
        return true;
    if (!(has_directions ? read_directions : read_spacings)(fields, array->rank, &placement))
        return false;
    placement.unit = unit_of(field_text(fields, has_directions ? "spaceunits" : "units"));
    if (placement.is_known)
        array->placement = placement;
    return placement_is_finite(&placement);
}

static void append_vector(char **header, const struct placement *placement, int column)
{
    const double (*affine)[4] = placement->affine;
    text_append(header, " (%.15g,%.15g,%.15g)", affine[0][column], affine[1][column],
                affine[2][column]);
}

void nrrd_append_placement(char **header, const struct placement *placement, int rank)
{
    const char *unit = length_units[placement->unit];
    bool has_space = placement->space != SPACE_NONE;
    if (placement->space == SPACE_OWN)
        text_append(header, "\nspace dimension: 3");
    else if (has_space)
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
            text_append(header, " %.15g", placement->affine[axis][axis]);
    }
    if (has_space) {
        text_append(header, "\nspace origin:");
        append_vector(header, placement, 3);
    }
    if (has_space && *unit)
        text_append(header, "\nspace units: \"%s\" \"%s\" \"%s\"", unit, unit, unit);
}
