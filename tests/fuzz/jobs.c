/* A file for `submit --from`. The inputs that it names are not opened. */
#include "client/job_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct job_file file;
    struct error error;
    json_t *defaults = json_pack("{si}", "priority", 1);
    job_file_open(&file, file_with(bytes, size), &error);
    for (size_t i = 0; i < file.count; i++) {
        struct job_order order;
        job_file_order(&file.lines[i], defaults, &order, &error);
        order_clear(&order);
    }
    job_file_close(&file);
    json_decref(defaults);
    return 0;
}
