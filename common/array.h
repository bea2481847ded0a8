/* What an array is: its type and shape, apart from its bytes, which are little-endian. */
#ifndef GPUD_COMMON_ARRAY_H
#define GPUD_COMMON_ARRAY_H

#include "common/error.h"
#include "common/json.h"
#include "common/placement.h"
#include "kernels/dtype.h"

/* Twice this, and a little more, is still a 32-bit index. */
constexpr uint64_t MAX_ELEMENTS = 2'000'000'000;

/* Inputs or a result up to this size go in the database, which syncs far quicker than a file. */
constexpr int SMALL_BYTES = 16384;

struct array {
    enum dtype dtype;
    int rank;
    uint64_t shape[MAX_RANK];
    bool fortran_order;
    double rate; /* samples a second along the last axis; 0 if it has none */
    struct placement placement;
};

const char *dtype_name(enum dtype dtype);
size_t dtype_size(enum dtype dtype);

/* NumPy's letter: b, i, u, f or c. */
char dtype_kind(enum dtype dtype);

bool dtype_named(const char *name, enum dtype *dtype, struct error *error);

static inline bool is_integer(enum dtype dtype)
{
    return dtype <= DTYPE_UINT64;
}

static inline bool is_complex(enum dtype dtype)
{
    return dtype >= DTYPE_COMPLEX64;
}

static inline bool is_single(enum dtype dtype)
{
    return dtype == DTYPE_FLOAT32 || dtype == DTYPE_COMPLEX64;
}

static inline bool is_double(enum dtype dtype)
{
    return dtype == DTYPE_FLOAT64 || dtype == DTYPE_COMPLEX128;
}

static inline enum dtype floating_dtype(bool doubles, bool complexes)
{
    if (complexes)
        return doubles ? DTYPE_COMPLEX128 : DTYPE_COMPLEX64;
    return doubles ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
}

/* a * b, or some number far above MAX_ELEMENTS, but never one that has wrapped. */
uint64_t count_product(uint64_t a, uint64_t b);

uint64_t array_count(const struct array *array);
uint64_t array_bytes(const struct array *array);

/* Refuses one that is empty or too large. `what` names it in the error. */
bool array_check_size(const struct array *array, const char *what, struct error *error);

/* {"dtype", "shape"}, and "order", "rate" and "geometry" where they say something. */
json_t *array_to_json(const struct array *array);

/* Takes those keys, and ignores any others. */
bool array_from_json(const json_t *object, struct array *array, struct error *error);

/* The indices of the element at a position in C order. */
void array_indices(const struct array *array, uint64_t position, uint64_t indices[MAX_RANK]);

/* Returned by value, like a struct label. */
struct shape_label {
    char text[MAX_RANK * 22 + 2];
};

/* Such as "(2, 1024)". */
struct shape_label format_indices(const uint64_t *indices, int count);
struct shape_label format_shape(const struct array *array);

#endif
