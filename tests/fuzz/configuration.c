#include "daemon/configuration.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct options options = options_default();
    struct error error;
    read_configuration(file_with(bytes, size), &options, &error);
    options_clear(&options);
    return 0;
}
