#include "common/memory.h"

#include <err.h>
#include <stdlib.h>

static void *present(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return present(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return present(reallocarray(memory, count ? count : 1, size));
}
