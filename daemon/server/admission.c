#include "daemon/server/admission.h"

#include <sys/param.h>

#include "common/units.h"

static void explain_misfit(struct room need, const struct room *devices, size_t count,
                           struct error *error)
{
    struct room best = {};
    for (size_t i = 0; i < count; i++)
        if (devices[i].doubles >= need.doubles && devices[i].memory > best.memory)
            best = devices[i];
    if (need.memory == UINT64_MAX)
        error_set(error, ERROR_REFUSED,
                  "the job is too large: padded, an array may hold %s elements, and a direct "
                  "convolution may take about 2^48 products",
                  format_count(MAX_ELEMENTS).text);
    else if (need.doubles && !best.doubles)
        error_set(error, ERROR_REFUSED,
                  "the job is in double precision, which no device for it has; give it float32 or "
                  "complex64 inputs");
    else if (need.memory > best.memory)
        error_set(error, ERROR_REFUSED, "the job needs %s of device memory, and there are %s",
                  format_size(need.memory).text, format_size(best.memory).text);
    else
        error_set(error, ERROR_REFUSED,
                  "the job needs a buffer of %s, and the device's largest is %s",
                  format_size(need.largest_buffer).text, format_size(best.largest_buffer).text);
}

void explain_refusal(const struct queue *queue, const struct job_kind *kind, const json_t *params,
                     const char *wanted, struct error *error)
{
    struct room capacities[MAX_DEVICES];
    size_t count = 0;
    for (size_t i = 0; i < queue->station_count; i++)
        if (!wanted || &queue->stations[i] == queue_station(queue, wanted))
            capacities[count++] = roster_capacity(queue->ledger.roster, i);
    if (count == 0)
        error_set(error, ERROR_REFUSED, "there is no device '%s'", wanted);
    else if (kind->explain_misfit)
        kind->explain_misfit(params, capacities, count, error);
    else
        explain_misfit(kind->need(kind, params).room, capacities, count, error);
}
