#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_reader(read_nifti, (struct input){}, bytes, size);
    return 0;
}
