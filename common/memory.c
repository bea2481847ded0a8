#include "common/memory.h"

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

constexpr size_t WORTH_HUGE_PAGES = 8 << 20;

/* So large a block has a mapping of its own, and huge pages save most of the time to fill it. */
static void *present(void *memory, size_t bytes)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
    if (bytes >= WORTH_HUGE_PAGES)
        madvise((char *)memory - into_page, into_page + bytes, MADV_HUGEPAGE);
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return present(calloc(count ? count : 1, size), count * size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return present(reallocarray(memory, count ? count : 1, size), count * size);
}

void *allocate_pages(size_t bytes)
{
    size_t page = (size_t)getpagesize();
    return present(aligned_alloc(page, roundup(bytes, page)), bytes);
}
