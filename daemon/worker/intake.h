/* Moves a job's inputs to the device: from the spool, off the stepping thread; or small ones from
 * memory. */
#ifndef GPUD_WORKER_INTAKE_H
#define GPUD_WORKER_INTAKE_H

#include "daemon/worker/workshop.h"

struct intake {
    enum { INTAKE_OVER, INTAKE_DAMAGED, INTAKE_UNREADABLE } outcome;
    cl_int status;       /* of the device */
    const json_t *input; /* the last one that it went to */
    struct error error;
};

bool intake_uses_disk(const struct assignment *assignment);

/* It is also over if the assignment is abandoned or the device fails. */
struct intake take_inputs(struct assignment *assignment, const struct device_bytes targets[]);

#endif
