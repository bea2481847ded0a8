/* A library that the tests preload into gpud, so that the disk and the device fail from outside.
 *
 * A test steers it with files in the folder $GPUD_FAULTS. A switch is on while its file exists, and
 * the file's text is its value. A countdown fires once for each byte in its file. */
#ifndef GPUD_TESTS_FAULTS_H
#define GPUD_TESTS_FAULTS_H

#include <dlfcn.h>
#include <limits.h>

#define REAL(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

struct path {
    char text[PATH_MAX];
};

[[gnu::format(printf, 1, 2)]]
struct path fault_path(const char *format, ...);

/* `value` may be nullptr. */
bool switch_is_on(const char *name, struct path *value);
bool countdown_fires(const char *name);

#endif
