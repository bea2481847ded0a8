/* What the daemon and its workers need to know of a kind of job. */
#ifndef GPUD_JOBS_KIND_H
#define GPUD_JOBS_KIND_H

#include "common/array.h"
#include "daemon/device/device.h"

constexpr int MAX_STATE_PARTS = 3;
constexpr size_t ANY_INPUTS = SIZE_MAX; /* up to MAX_INPUTS */

/* What a job takes, or what a device can give. */
struct room {
    uint64_t memory, largest_buffer;
    bool doubles;
};

static inline bool fits(struct room need, struct room capacity)
{
    return need.memory <= capacity.memory && need.largest_buffer <= capacity.largest_buffer &&
           need.doubles <= capacity.doubles;
}

struct need {
    struct room room;      /* with that for a saved state */
    uint64_t result_bytes; /* at most */
    double work;           /* roughly, in multiply-adds */
    bool has_checkpoints;
};

struct device_bytes {
    cl_mem buffer;
    uint64_t size;
};

struct step_report {
    /* A wrong result is the device's fault, and a failure the job's own. */
    enum { STEP_MORE, STEP_FINISHED, STEP_WRONG, STEP_FAILED } outcome;
    double progress;
    bool is_between_states; /* a few more steps will bring it to one that can be saved */
    const char *objection;  /* why it is wrong, or has failed */
    struct device_bytes result;
    bool verified;
    uint64_t fingerprint; /* of a verified result (compute/fingerprint.h) */
};

/* All that a job needs to go on from where it is, on any device. */
struct saved_state {
    int64_t step;  /* 0 if there is nothing to save yet */
    json_t *about; /* the kind's own, with a version in it; the caller frees it */
    struct device_bytes parts[MAX_STATE_PARTS];
};

struct job_kind {
    const char *name;
    size_t input_count;
    bool keeps_time; /* for `stats`, unless the job says otherwise */
    bool compiles;   /* its `start` may wait for a compiler */

    /* In the daemon. `check` takes the kind's parameters out of a request (base/params.h) and
     * returns them in the form that the other functions get, or nullptr. "inputs" is added to that.
     * The arrays after the last input have the rank 0. */
    json_t *(*check)(const struct job_kind *kind, json_t *request, const struct array *inputs,
                     struct error *error);
    struct need (*need)(const struct job_kind *kind, const json_t *params);
    /* Only if its result is an array. */
    struct array (*result)(const struct job_kind *kind, const json_t *params);
    /* Only for the functions of array_job.h. */
    struct array_plan (*plan)(const struct job_kind *kind, const json_t *params);
    /* Optional: its own words for a job that fits none of the devices. */
    void (*explain_misfit)(const json_t *params, const struct room *devices, size_t count,
                           struct error *error);

    /* In a worker. The optional `warm_up` loads the kernels, so that no job waits for them. */
    void (*warm_up)(struct device *device);
    void *(*start)(const struct job_kind *kind, struct device *device, const json_t *params);
    struct device_bytes (*input)(void *job, size_t index); /* filled before the first step */
    void (*step)(void *job, struct step_report *report);
    void (*destroy)(void *job);

    /* Optional, between any two steps. To go back to a saved state: `reopen`, which gives nullptr
     * if it cannot use `about`; fill the parts that `save` then shows; and `resume`, if any. */
    struct saved_state (*save)(void *job);
    void *(*reopen)(struct device *device, const json_t *params, const json_t *about, int64_t step);
    void (*resume)(void *job);
};

extern const struct job_kind pi_kind, fft_kind, ifft_kind, rfft_kind, irfft_kind, convolve_kind,
    correlate_kind, map_kind, render_kind, mesh_kind;

/* Ends with nullptr. */
extern const struct job_kind *const job_kinds[];

/* nullptr if there is none. */
const struct job_kind *job_kind_named(const char *name);

/* The arrays that "inputs" describes, in parameters that have been checked. */
size_t job_input_count(const json_t *params);
struct array job_input(const json_t *params, size_t index);

#endif
