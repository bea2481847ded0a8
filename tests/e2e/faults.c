#include "tests/e2e/faults.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct path fault_path(const char *format, ...)
{
    struct path path;
    size_t length = (size_t)snprintf(path.text, sizeof path.text, "%s/", getenv("GPUD_FAULTS"));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text + length, sizeof path.text - length, format, arguments);
    va_end(arguments);
    return path;
}

bool switch_is_on(const char *name, struct path *value)
{
    int file = open(fault_path("%s", name).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    if (value) {
        ssize_t length = read(file, value->text, sizeof value->text - 1);
        value->text[length > 0 ? length : 0] = '\0';
    }
    close(file);
    return true;
}

bool countdown_fires(const char *name)
{
    struct path path = fault_path("%s", name);
    struct stat about;
    return stat(path.text, &about) == 0 && about.st_size > 0 &&
           truncate(path.text, about.st_size - 1) == 0;
}
