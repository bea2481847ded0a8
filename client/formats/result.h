/* A job's result on its way to a file, and the writers. */
#ifndef GPUD_CLIENT_FORMATS_RESULT_H
#define GPUD_CLIENT_FORMATS_RESULT_H

#include "client/formats/elements.h"
#include "client/output.h"
#include "common/colormap.h"

/* How a matrix is pictured. */
struct shading {
    double darkest, brightest; /* equal if they are left to the values */
    struct colormap colormap;
};

/* An array in C order, or for a mesh just its bytes. */
struct result {
    struct array array;
    void *bytes;
    size_t size;
    struct shading shading;
    bool has_frames; /* along its first axis */
    bool is_projection;
    bool is_spectrum;
    /* The length of the transform along the last axis, or 0 if that does not hold frequencies. */
    uint64_t frequencies;
    bool is_half, is_centred;
};

typedef bool result_writer(const struct result *result, struct output *output, struct error *error);

result_writer write_npy_header, write_commas, write_tabs, write_spaces, write_wav, write_png,
    write_svg, write_nifti, write_nifti_gzip, write_nrrd, write_stl;

bool suits_wav(const struct result *result, struct error *error);
bool suits_png(const struct result *result, struct error *error);
bool suits_nifti(const struct result *result, struct error *error);

/* Whether it has one or two dimensions. */
bool suits_page(const struct result *result, struct error *error);

/* Whether it, or each of its frames, is (rows, columns, 3 or 4) of uint8. */
bool is_in_color(const struct result *result);

/* Of such an array; one of one dimension is a single row. */
uint64_t result_rows(const struct result *result);
uint64_t result_columns(const struct result *result);

struct result result_frame(const struct result *result, uint64_t frame);

static inline double complex result_element(const struct result *result, uint64_t index)
{
    return number_at(result->bytes, result->array.dtype, index);
}

#endif
