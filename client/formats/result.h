/* A job's array on its way to a file, and the writers. */
#ifndef GPUD_CLIENT_FORMATS_RESULT_H
#define GPUD_CLIENT_FORMATS_RESULT_H

#include <complex.h>

#include "client/output.h"
#include "common/array.h"

/* The daemon gives int64, float32, float64, complex64 or complex128, in C order. */
struct result {
    struct array array;
    void *bytes;
    bool is_spectrum;
    /* The length of the transform along the last axis, or 0 if that does not hold frequencies. */
    uint64_t frequencies;
    bool is_half, is_centred;
};

typedef bool result_writer(const struct result *result, struct output *output, struct error *error);

result_writer write_npy_header, write_commas, write_tabs, write_spaces, write_wav, write_png,
    write_svg;

bool suits_wav(const struct result *result, struct error *error);

/* Whether it has one or two dimensions. */
bool suits_page(const struct result *result, struct error *error);

/* Of such an array; one of one dimension is a single row. */
uint64_t result_rows(const struct result *result);
uint64_t result_columns(const struct result *result);

double complex result_element(const struct result *result, uint64_t index);

#endif
