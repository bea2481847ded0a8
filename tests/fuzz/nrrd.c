#include <unistd.h>

#include "client/formats/nrrd/header.h"
#include "tests/fuzz/fuzz.h"

/* A detached header would have it open any file on the machine. */
static bool read_if_attached(struct input *input, struct error *error)
{
    json_t *fields = nrrd_read_fields(input, error);
    bool is_detached = field_text(fields, "datafile");
    json_decref(fields);
    lseek(input->file, 0, SEEK_SET);
    return is_detached ? input_fails(input, error, "it is detached") : read_nrrd(input, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_reader(read_if_attached, (struct input){}, bytes, size);
    return 0;
}
