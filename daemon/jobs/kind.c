#include "daemon/jobs/kind.h"

const struct job_kind *const job_kinds[] = {
    &pi_kind,        &fft_kind, &ifft_kind,   &rfft_kind, &irfft_kind, &convolve_kind,
    &correlate_kind, &map_kind, &render_kind, &mesh_kind, nullptr};

const struct job_kind *job_kind_named(const char *name)
{
    const struct job_kind *const *kind = job_kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

size_t job_input_count(const json_t *params)
{
    return json_array_size(json_object_get(params, "inputs"));
}

struct array job_input(const json_t *params, size_t index)
{
    struct array array;
    struct error none; /* it has been checked */
    array_from_json(json_array_get(json_object_get(params, "inputs"), index), &array, &none);
    return array;
}
