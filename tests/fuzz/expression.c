/* An expression, through its tree to the source of its kernel. */
#include <stdlib.h>

#include "daemon/compute/expressions/map.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    const struct array grid = {.rank = 2, {3, 5}};
    struct map_request request = {text,
                                  {4,
                                   {"p", "f", "z", "marker"},
                                   {{DTYPE_UINT8, 2, {3, 5}},
                                    {DTYPE_FLOAT32, 1, {5}},
                                    {DTYPE_COMPLEX128, 1, {1}},
                                    {DTYPE_INT64, 1, {5}}},
                                   2},
                                  grid,
                                  (enum dtype)(size % (DTYPES + 1)),
                                  .steps = (uint32_t)(size % 3)};
    struct error error = {ERROR_NONE};
    struct map *map = map_create(&request, &error);
    if (map ? strstr(map->formulas[0].source.text, "marker") ||
                  strchr(map->formulas[0].source.text, '$')
            : error.code == ERROR_NONE)
        abort();
    map_destroy(map);
    free(text);
    return 0;
}
