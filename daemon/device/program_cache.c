#include "daemon/device/program_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/files.h"
#include "common/memory.h"
#include "common/text.h"

constexpr int FILES_FOR_GENERATED = 4096;

struct cache_entry cache_entry_for(const struct device *device, const char *options,
                                   const char *source, bool is_generated)
{
    char *key =
        text_format("%s\n%s\n%s\n%s", device->info.driver, device->info.name, options, source);
    uint64_t hash = XXH3_64bits(key, strlen(key));
    return (struct cache_entry){key, text_format("%s/%016" PRIx64 ".program", device->cache_folder,
                                                 is_generated ? hash % FILES_FOR_GENERATED : hash)};
}

void cache_entry_clear(struct cache_entry *entry)
{
    free(entry->key);
    free(entry->path);
}

/* Drivers crash on a damaged binary, so none reaches them. */
static unsigned char *read_checked(int file, size_t *size)
{
    struct stat about;
    uint64_t checksum;
    if (fstat(file, &about) != 0 || read(file, &checksum, sizeof checksum) != sizeof checksum)
        return nullptr;
    *size = (size_t)about.st_size - sizeof checksum;
    unsigned char *binary = allocate(*size, 1);
    if (read(file, binary, *size) == (ssize_t)*size && XXH3_64bits(binary, *size) == checksum)
        return binary;
    free(binary);
    return nullptr;
}

cl_program program_cache_load(const struct device *device, const struct cache_entry *entry,
                              const char *options)
{
    int file = open(entry->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return nullptr;
    size_t size = 0, key_size = strlen(entry->key) + 1;
    unsigned char *contents = read_checked(file, &size);
    cl_program program = nullptr;
    close(file);
    if (contents && size > key_size && memcmp(contents, entry->key, key_size) == 0)
        program = clCreateProgramWithBinary(
            device->context, 1, &device->info.handle, &(size_t){size - key_size},
            &(const unsigned char *){contents + key_size}, nullptr, nullptr);
    free(contents);
    if (program && clBuildProgram(program, 1, &device->info.handle, options, nullptr, nullptr)) {
        clReleaseProgram(program);
        return nullptr;
    }
    return program;
}

/* Workers of identical cards write the same path at once, so each writes a file of its own. */
static void write_checked(const char *path, const unsigned char *binary, size_t size)
{
    char *folder = parent_folder(path), *temporary = text_format("%s.XXXXXX", path);
    uint64_t checksum = XXH3_64bits(binary, size);
    int file = make_folders(folder) ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (file >= 0) {
        bool written = write_all(file, &checksum, sizeof checksum) && write_all(file, binary, size);
        if (close(file) != 0 || !written || rename(temporary, path) != 0)
            unlink(temporary);
    }
    free(temporary);
    free(folder);
}

void program_cache_save(cl_program program, const struct cache_entry *entry)
{
    size_t size = 0, key_size = strlen(entry->key) + 1;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) ||
        size == 0)
        return;
    unsigned char *contents = allocate(key_size + size, 1);
    unsigned char *binary = mempcpy(contents, entry->key, key_size);
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr) ==
        CL_SUCCESS)
        write_checked(entry->path, contents, key_size + size);
    free(contents);
}
