/* A lab on a simulated clock, whose jobs the scheduling policy places. */
#ifndef GPUD_TESTS_SIMULATION_H
#define GPUD_TESTS_SIMULATION_H

#include "daemon/queue/policy.h"

constexpr int LAB_USERS = 4; /* user 0 is the administrator */
constexpr int LAB_PLACES = 3;
constexpr int LAB_JOBS = 2048;
constexpr int LAB_MEMORY = 100;
constexpr int LAB_SLICE = 5;

struct lab_job {
    struct claim claim;
    double seconds; /* that it takes */
    enum { WAITING, RUNNING, FINISHED } state;
    double done, started_at, finished_at;
    size_t place;
    unsigned starts;
};

struct lab {
    double now;
    struct place places[LAB_PLACES];
    size_t place_count;
    struct lab_job jobs[LAB_JOBS];
    size_t job_count;
    struct share shares[LAB_USERS][LANES];
    double device_seconds[LAB_USERS];
};

/* Equal GPUs. There is one lab, which this clears. */
struct lab *lab_open(size_t places);

/* A job of up to a second is short. It fits every place, takes little memory and can checkpoint. */
struct lab_job *lab_submit(struct lab *lab, int64_t user, double seconds);

/* Fails the test if a device is ever given more than it has. */
void lab_run_for(struct lab *lab, double seconds);
void lab_run_until_finished(struct lab *lab, const struct lab_job *job);

#endif
