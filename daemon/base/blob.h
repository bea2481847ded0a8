/* The bytes of small inputs and results, which live in the queue's database and not in files. */
#ifndef GPUD_BASE_BLOB_H
#define GPUD_BASE_BLOB_H

#include "common/array.h"

/* One allocation. nullptr is an empty one. */
struct blob {
    size_t size;
    char bytes[];
};

static inline size_t blob_size(const struct blob *blob)
{
    return blob ? blob->size : 0;
}

void blob_append(struct blob **blob, const void *bytes, size_t size);

#endif
