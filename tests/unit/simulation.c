#include "tests/unit/simulation.h"

#include <math.h>
#include <string.h>

#include "tests/unit/rig.h"

constexpr double TICK = 0.0625;
constexpr int LONGEST_WAIT = 10000;

struct lab *lab_open(size_t places)
{
    static struct lab lab;
    memset(&lab, 0, sizeof lab);
    lab.place_count = places;
    for (size_t i = 0; i < places; i++)
        lab.places[i] = (struct place){.memory = LAB_MEMORY, .seconds_since_long = INFINITY};
    for (size_t user = 0; user < LAB_USERS; user++)
        lab.shares[user][LANE_LONG].lead = lab.shares[user][LANE_SHORT].lead = NEWCOMER_LEAD;
    return &lab;
}

struct lab_job *lab_submit(struct lab *lab, int64_t user, double seconds)
{
    assert_true(lab->job_count < LAB_JOBS);
    struct lab_job *job = &lab->jobs[lab->job_count++];
    enum lane lane = seconds <= 1 ? LANE_SHORT : LANE_LONG;
    *job = (struct lab_job){{(int64_t)lab->job_count, user, .share = &lab->shares[user][lane],
                             .memory = 1, .devices = UINT64_MAX, .lane = lane,
                             .by_administrator = user == 0, .can_checkpoint = true},
                            seconds};
    return job;
}

static void add_to_line(struct claim *firsts, size_t *count, const struct claim *claim)
{
    struct claim *first = firsts;
    while (first < firsts + *count &&
           (first->share != claim->share || first->devices != claim->devices))
        first++;
    bool is_new = first == firsts + *count;
    if (is_new || claim->priority > first->priority)
        *first = *claim;
    *count += is_new;
}

static bool act(struct lab *lab)
{
    static struct claim firsts[LAB_JOBS];
    struct situation situation = {lab->places, lab->place_count, firsts, 0, LAB_SLICE};
    for (size_t user = 0; user < LAB_USERS; user++)
        for (int lane = 0; lane < LANES; lane++)
            lab->shares[user][lane].held = lab->shares[user][lane].is_waiting = 0;
    for (const struct lab_job *job = lab->jobs; job < lab->jobs + lab->job_count; job++) {
        struct share *share = &lab->shares[job->claim.uid][job->claim.lane];
        share->held += job->state == RUNNING;
        share->is_waiting |= job->state == WAITING;
        if (job->state == WAITING)
            add_to_line(firsts, &situation.waiting_count, &job->claim);
    }

    struct verdict verdict;
    const struct claim *next = policy_next(&situation, &verdict);
    if (!next)
        return false;
    struct place *place = &lab->places[verdict.place];
    struct lab_job *job = &lab->jobs[next->id - 1];
    if (verdict.prospect == DISPLACES) {
        place->running[LANE_LONG].is_leaving = true;
        return true;
    }
    assert_int_equal(place->running[next->lane].id, 0);
    assert_true(next->devices >> verdict.place & 1);
    place->running[next->lane] = *next;
    place->running[next->lane].earlier_seconds = job->done;
    assert_true(place->running[LANE_LONG].memory + place->running[LANE_SHORT].memory <=
                place->memory);
    job->state = RUNNING;
    job->place = verdict.place;
    job->started_at = job->starts++ ? job->started_at : lab->now;
    return true;
}

static void work(struct lab *lab, struct place *place, struct claim *running)
{
    struct lab_job *job = &lab->jobs[running->id - 1];
    job->done += TICK;
    running->seconds += TICK;
    running->progress = job->done / job->seconds;
    lab->device_seconds[running->uid] += TICK;
    if (running->progress < 1 && !running->is_leaving)
        return;
    job->state = running->progress < 1 ? WAITING : FINISHED;
    job->finished_at = lab->now;
    if (running->lane == LANE_LONG)
        place->seconds_since_long = 0;
    *running = (struct claim){};
}

static void tick(struct lab *lab)
{
    while (act(lab))
        ;
    lab->now += TICK;
    for (int lane = 0; lane < LANES; lane++) {
        struct share *shares[LAB_USERS];
        for (size_t user = 0; user < LAB_USERS; user++)
            shares[user] = &lab->shares[user][lane];
        policy_account(shares, LAB_USERS, TICK);
    }
    for (struct place *place = lab->places; place < lab->places + lab->place_count; place++) {
        place->seconds_since_long += TICK;
        for (int lane = 0; lane < LANES; lane++)
            if (place->running[lane].id)
                work(lab, place, &place->running[lane]);
    }
}

void lab_run_for(struct lab *lab, double seconds)
{
    for (double end = lab->now + seconds; lab->now < end;)
        tick(lab);
}

void lab_run_until_finished(struct lab *lab, const struct lab_job *job)
{
    for (double end = lab->now + LONGEST_WAIT; job->state != FINISHED; tick(lab))
        assert_true(lab->now < end);
}
