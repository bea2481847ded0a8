/* The lock on the folder of `gpuctl run --state-dir`, which gpuctl, its daemon and the workers hold
 * together through one descriptor. An NFS server takes it from a host that stays silent, so each of
 * them asks whether it still has it before it changes a file. */
#ifndef GPUD_COMMON_JOB_LOCK_H
#define GPUD_COMMON_JOB_LOCK_H

#include "common/error.h"

/* From now on this process may write only while `descriptor` keeps its lock. */
void job_lock_adopt(int descriptor);
void job_lock_release(void);

/* -1 in a process that has adopted none. */
int job_lock_descriptor(void);

/* True in such a process too. It waits for as long as an NFS server does not answer. */
bool job_lock_check(struct error *error);

#endif
