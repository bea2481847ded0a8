/* The processes that call OpenCL. The daemon runs its own binary again for each. */
#ifndef GPUD_WORKER_WORKER_H
#define GPUD_WORKER_WORKER_H

/* `gpud probe`: prints the devices as a JSON array. */
int probe_main(void);

/* `gpud worker DEVICE STATE_FOLDER [SOLO_KIND]`: keeps one device warm and runs jobs on it. */
int worker_main(const char *device_id, const char *state_folder, const char *solo_kind);

#endif
