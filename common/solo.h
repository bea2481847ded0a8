/* How gpuctl starts a daemon for one command: as `gpud solo KIND OPTION...`, with these
 * descriptors. That daemon listens on no socket, and stops when its one connection ends. To start
 * quickly, its workers have one lane, and load the kernels of that kind of job alone. */
#ifndef GPUD_COMMON_SOLO_H
#define GPUD_COMMON_SOLO_H

#define SOLO_WORD "solo"
constexpr int SOLO_LOCK = 0; /* common/job_lock.h; a worker gets it under the same number */
constexpr int SOLO_CONNECTION = 3;

#endif
