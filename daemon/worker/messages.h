/* What the daemon and a worker say to each other (mailbox.h): lines of JSON, each with a "type".
 * Each lane has a channel of its own, and one job at a time.
 *
 * To the worker:
 *   start         job, kind, params, memory, durable, clear (its buffers must start as zeros),
 *                 checkpoint_interval (negative: the default rule), stall_seconds, and inputs:
 *                 each a checksum, a job or an upload and index, and if it is attached an offset
 *   stop          order
 * From the worker:
 *   ready         compiled (how many programs were not in the cache)
 *   unavailable   message, missing; it then exits
 *   started       step (0: from scratch)
 *   progress      progress, seconds, patience (seconds that the next message may take, at worst)
 *   note          message, for the job's log
 *   checkpointed  step, seconds, size
 *   not_paused    the checkpoint for a PAUSE failed, and the job goes on
 *   ended         outcome, seconds, and for
 *                   done       size, checksum, verified; a small result is attached
 *                   stopped
 *                   wrong      message: the check failed, and the job's checkpoints are gone
 *                   failed     message: trying again would not help
 *                   damaged    job: the one whose result is an input, or 0 for an upload
 *                   postponed  message, by_device: the device or else the disk has no room now
 *                   fault      message
 *                 `exiting` is true if its device can take no more work. */
#ifndef GPUD_WORKER_MESSAGES_H
#define GPUD_WORKER_MESSAGES_H

/* A later one outranks an earlier. */
enum order {
    GO_ON,
    PAUSE,   /* stop if a checkpoint can be made */
    SUSPEND, /* try for a checkpoint, and stop */
    CANCEL,
};

/* A device runs one long and one short job at a time, side by side. */
enum lane { LANE_LONG, LANE_SHORT, LANES };

constexpr int FIRST_LANE_DESCRIPTOR = 3;

/* Still this program after an upgrade has replaced its file. */
#define OWN_PROGRAM "/proc/self/exe"

#endif
