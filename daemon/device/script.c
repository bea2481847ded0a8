#include "daemon/device/script.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

constexpr int MAX_ARGUMENTS = 6;

struct recorded_launch {
    struct kernel kernel;
    struct grid grid;
    struct argument arguments[MAX_ARGUMENTS + 1];
    char values[];
};

void script_add(struct script *script, struct kernel kernel, struct grid grid,
                const struct argument *arguments)
{
    size_t count = 0, bytes = 0;
    for (; arguments[count].value; count++)
        bytes += arguments[count].size;
    assert(count <= MAX_ARGUMENTS);

    struct recorded_launch *launch = allocate(1, sizeof *launch + bytes);
    launch->kernel = kernel;
    launch->grid = grid;
    char *value = launch->values;
    for (size_t i = 0; i < count; i++) {
        launch->arguments[i] = (struct argument){value, arguments[i].size};
        value = mempcpy(value, arguments[i].value, arguments[i].size);
    }
    if (script->count == script->capacity) {
        script->capacity = 2 * script->capacity + 16;
        script->launches = reallocate(script->launches, script->capacity, sizeof(void *));
    }
    script->launches[script->count++] = launch;
}

bool script_play(struct script *script, struct device *device, size_t most)
{
    for (; most > 0 && script->played < script->count; most--) {
        const struct recorded_launch *launch = script->launches[script->played++];
        device_launch(device, launch->kernel, launch->grid, launch->arguments);
    }
    return script->played < script->count;
}

void script_clear(struct script *script)
{
    for (size_t i = 0; i < script->count; i++)
        free(script->launches[i]);
    free(script->launches);
    *script = (struct script){};
}
