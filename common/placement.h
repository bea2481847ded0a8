/* Where the elements of an array lie in space. The protocol calls it "geometry". */
#ifndef GPUD_COMMON_PLACEMENT_H
#define GPUD_COMMON_PLACEMENT_H

#include "common/error.h"
#include "common/json.h"

/* Up to SPACE_TEMPLATE these are NIfTI's codes, and x, y and z point right, forward and up. */
enum space {
    SPACE_NONE, /* only the spacing is known */
    SPACE_SCANNER,
    SPACE_ALIGNED,
    SPACE_TALAIRACH,
    SPACE_MNI,
    SPACE_TEMPLATE,
    SPACE_LPS, /* left, backward and up */
    SPACE_OWN, /* with no meaning for the axes */
};

/* In the order of NIfTI's codes, with "" for an unknown unit. Each ends with nullptr. */
extern const char *const length_units[], *const time_units[];

struct placement {
    bool is_known;
    enum space space;
    int first_axis;      /* of the three that lie in space */
    double affine[3][4]; /* takes their indices, and a 1, to x, y and z */
    size_t unit, time_unit;
    double time_step; /* along the first axis that is not in space; 0 if unknown */
};

struct placement placement_spaced(const double spacing[3]);
bool placement_is_finite(const struct placement *placement);

/* The same, with x and y turned round if it is in SPACE_LPS. */
struct placement placement_facing_forward(struct placement placement);

/* nullptr for one that is not known, and the other way round. */
json_t *placement_to_json(const struct placement *placement);
bool placement_from_json(const json_t *object, struct placement *placement, struct error *error);

#endif
