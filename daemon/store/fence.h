/* Ends a solo daemon or its worker on the spot once the folder's lock is lost (common/job_lock.h).
 * Even an orderly exit would write to files that are now another attempt's. */
#ifndef GPUD_STORE_FENCE_H
#define GPUD_STORE_FENCE_H

/* Call it before each change to the state folder. In any other daemon it does nothing. */
void fence_check(void);

/* Checks every second from now on, so that the device is given up too. */
void fence_keep_watch(void);

#endif
