/* Moves a finished job's result from the device to the spool, off the stepping thread; or a
 * small one to memory. */
#ifndef GPUD_WORKER_DELIVERY_H
#define GPUD_WORKER_DELIVERY_H

#include "daemon/worker/workshop.h"

struct delivery {
    enum { DELIVERED, DELIVERY_NO_ROOM, DELIVERY_GARBLED, DELIVERY_FAULT } outcome;
    uint64_t checksum;
    struct blob *small_result; /* the caller frees it */
    struct error error;
};

struct delivery deliver(struct assignment *assignment, const struct step_report *report,
                        bool durable);

#endif
