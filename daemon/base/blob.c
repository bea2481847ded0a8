#include "daemon/base/blob.h"

#include <string.h>

#include "common/memory.h"

void blob_append(struct blob **blob, const void *bytes, size_t size)
{
    size_t before = blob_size(*blob);
    if (size == 0)
        return;
    *blob = reallocate(*blob, 1, sizeof **blob + before + size);
    (*blob)->size = before + size;
    memcpy((*blob)->bytes + before, bytes, size);
}
