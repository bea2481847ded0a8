/* Host memory. Running out of it ends the process, which loses no acknowledged job. */
#ifndef GPUD_COMMON_MEMORY_H
#define GPUD_COMMON_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define NEW(type) ((type *)allocate(1, sizeof(type)))

/* The memory is zeroed. */
[[gnu::returns_nonnull]]
void *allocate(size_t count, size_t size);
[[gnu::returns_nonnull]]
void *reallocate(void *memory, size_t count, size_t size);

/* For reading a file or a socket into; not zeroed. Malloc's large blocks start 16 bytes into a
 * page, and on Zen 3 the kernel copies whole pages to there at a fifth of its pace. */
[[gnu::returns_nonnull]]
void *allocate_pages(size_t bytes);

#endif
