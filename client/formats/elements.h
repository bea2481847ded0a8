/* The elements of an array in memory. */
#ifndef GPUD_CLIENT_FORMATS_ELEMENTS_H
#define GPUD_CLIENT_FORMATS_ELEMENTS_H

#include <complex.h>

#include "common/array.h"

/* A uint64 keeps its bits. */
int64_t integer_at(const void *bytes, enum dtype dtype, uint64_t index);
double complex number_at(const void *bytes, enum dtype dtype, uint64_t index);

/* Turns each of `count` numbers of `size` bytes from big-endian to little-endian. */
void swap_bytes(void *bytes, size_t count, size_t size);

/* A copy of a C-ordered array in Fortran order. */
void *in_fortran_order(const void *bytes, const struct array *array);

#endif
