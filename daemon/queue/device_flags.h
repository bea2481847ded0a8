/* Saves whether a device is suspect or disabled. */
#ifndef GPUD_QUEUE_DEVICE_FLAGS_H
#define GPUD_QUEUE_DEVICE_FLAGS_H

#include "daemon/store/records.h"
#include "daemon/store/store.h"

/* With no `done`, an error is logged. */
void device_flags_save(struct store *store, const struct device_record *device,
                       void (*done)(void *context, const struct error *error), void *context);

#endif
