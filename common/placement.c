#include "common/placement.h"

#include <math.h>

#include "common/text.h"
#include "kernels/dtype.h"

static const char *const spaces[] = {"",         "scanner", "aligned", "talairach", "mni",
                                     "template", "lps",     "own",     nullptr};
const char *const length_units[] = {"", "m", "mm", "um", nullptr};
const char *const time_units[] = {"", "s", "ms", "us", "Hz", "ppm", "rad/s", nullptr};

struct placement placement_spaced(const double spacing[3])
{
    return (struct placement){true, .affine = {{spacing[0]}, {0, spacing[1]}, {0, 0, spacing[2]}}};
}

bool placement_is_finite(const struct placement *placement)
{
    bool is_finite = isfinite(placement->time_step);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            is_finite &= isfinite(placement->affine[row][column]) != 0;
    return is_finite;
}

struct placement placement_facing_forward(struct placement placement)
{
    if (placement.space != SPACE_LPS)
        return placement;
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 4; column++)
            placement.affine[row][column] = 0 - placement.affine[row][column];
    placement.space = SPACE_SCANNER;
    return placement;
}

static const char *name_or_null(const char *const *names, size_t index)
{
    return index ? names[index] : nullptr;
}

json_t *placement_to_json(const struct placement *placement)
{
    if (!placement->is_known)
        return nullptr;
    const double (*affine)[4] = placement->affine;
    json_t *object =
        placement->space == SPACE_NONE
            ? json_pack("{s[fff]}", "spacing", affine[0][0], affine[1][1], affine[2][2])
            : json_pack("{s[ooo] ss}", "affine", reals_to_json(affine[0], 4),
                        reals_to_json(affine[1], 4), reals_to_json(affine[2], 4), "space",
                        spaces[placement->space]);
    json_object_update_new(
        object, json_pack("{so* ss* so* ss*}", "first_axis",
                          placement->first_axis ? json_integer(placement->first_axis) : nullptr,
                          "unit", name_or_null(length_units, placement->unit), "time_step",
                          placement->time_step != 0 ? json_real(placement->time_step) : nullptr,
                          "time_unit", name_or_null(time_units, placement->time_unit)));
    return object;
}

static bool read_affine(const json_t *rows, struct placement *placement)
{
    bool is_read = json_array_size(rows) == 3 || json_array_size(rows) == 4;
    for (size_t row = 0; is_read && row < 3; row++)
        is_read = reals_from_json(json_array_get(rows, row), placement->affine[row], 4);
    return is_read;
}

bool placement_from_json(const json_t *object, struct placement *placement, struct error *error)
{
    const char *space = spaces[SPACE_SCANNER], *unit = "", *time_unit = "";
    json_t *affine = nullptr, *spacing = nullptr;
    json_int_t first_axis = 0;
    json_error_t misfit;
    double lengths[3];
    *placement = (struct placement){object != nullptr};
    if (!object)
        return true;
    if (json_unpack_ex((json_t *)object, &misfit, JSON_STRICT, "{s?o s?o s?s s?I s?s s?F s?s}",
                       "affine", &affine, "spacing", &spacing, "space", &space, "first_axis",
                       &first_axis, "unit", &unit, "time_step", &placement->time_step, "time_unit",
                       &time_unit) != 0)
        return FAIL(error, ERROR_PARAMS,
                    "geometry is an object with spacing or affine, and perhaps space, first_axis, "
                    "unit, time_step and time_unit");
    placement->space = affine ? (enum space)choice_index(spaces, space) : SPACE_NONE;
    placement->first_axis = (int)first_axis;
    placement->unit = choice_index(length_units, unit);
    placement->time_unit = choice_index(time_units, time_unit);
    if (!*space || !spaces[placement->space] || !length_units[placement->unit] ||
        !time_units[placement->time_unit] || first_axis < 0 || first_axis >= MAX_RANK)
        return FAIL(error, ERROR_PARAMS, "geometry has an unknown space, unit or first_axis");
    if (affine ? spacing || !read_affine(affine, placement) : !reals_from_json(spacing, lengths, 3))
        return FAIL(error, ERROR_PARAMS,
                    "geometry needs either a spacing of 3 numbers or an affine of 3 rows of 4");
    for (int axis = 0; !affine && axis < 3; axis++)
        placement->affine[axis][axis] = lengths[axis];
    return true;
}
