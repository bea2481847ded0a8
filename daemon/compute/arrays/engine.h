/* Runs a computation on arrays, which is written once, as a function that launches kernels from
 * start to end. The engine calls it twice: as a rehearsal, which needs no device and only learns
 * how large each buffer must be, and then to record the launches, which it plays in steps. */
#ifndef GPUD_COMPUTE_ARRAYS_ENGINE_H
#define GPUD_COMPUTE_ARRAYS_ENGINE_H

#include "common/array.h"
#include "daemon/compute/ntt.h"
#include "daemon/device/script.h"
#include "kernels/array_arguments.h"

/* The buffers. Each is allocated when it is first used. */
enum slot {
    SLOT_INPUT,
    SLOT_SECOND_INPUT,
    SLOT_WORK,
    SLOT_SPARE,
    SLOT_FILTER,
    SLOT_STAGED_SIGNAL,
    SLOT_STAGED_FILTER,
    SLOT_SIGNAL_MARKS,
    SLOT_FILTER_MARKS,
    SLOT_COUNTS,
    SLOT_PART,
    SLOT_OUTPUT,
    SLOT_SURVEY,
    SLOT_OVERFLOW,
    SLOTS,
};

enum array_program { PROGRAM_FFT, PROGRAM_ELEMENTS, PROGRAM_DIRECT, PROGRAM_EXACT, PROGRAMS };

struct engine;

/* Returns the slot that holds the result. */
typedef enum slot computation(struct engine *engine, const void *request);

struct engine {
    struct device *device;
    struct shape shape;
    bool doubles, rehearsing;
    bool too_large; /* for the kernels' indices, on any device */
    struct {
        uint64_t bytes;
        cl_mem memory;
    } slots[SLOTS];
    uint64_t table_bytes;
    double products, turns; /* of its direct convolutions, and of its loops */
    struct ntt ntt;
    struct script script;
    enum slot result;
};

struct demand {
    uint64_t memory, largest_buffer;
    double work; /* roughly, in multiply-adds */
    bool too_large;
};

/* The most that the computation takes, whatever its inputs hold and whichever device runs it. */
struct demand engine_demand(bool doubles, computation *compute, const void *request);

/* Rehearses. Then fill the inputs' slots, and call engine_record. */
void engine_init(struct engine *engine, struct device *device, const struct shape *shape,
                 bool doubles, computation *compute, const void *request);
void engine_record(struct engine *engine, computation *compute, const void *request);

/* Queues the next few launches, and tells whether any are left. */
bool engine_step(struct engine *engine);
double engine_progress(const struct engine *engine);
void engine_destroy(struct engine *engine);

/* Loads every kernel. */
void engine_warm_up(struct device *device, const struct shape *shape);

/* The rest is for computations. */

/* A buffer of at least `bytes`; 0 will do for one that has been written. */
const cl_mem *engine_buffer(struct engine *engine, enum slot slot, uint64_t bytes);

/* False if a buffer cannot have so many elements, and the computation must be refused. */
bool engine_can_index(struct engine *engine, uint64_t count);

/* A rehearsal goes through a loop once, so its first turn must be its largest. */
static inline uint64_t engine_turns(struct engine *engine, uint64_t turns)
{
    engine->turns += (double)turns;
    return engine->rehearsing ? turns > 0 : turns;
}

static inline size_t engine_real_size(const struct engine *engine)
{
    return engine->doubles ? sizeof(double) : sizeof(float);
}

real_bits engine_real(const struct engine *engine, double value);
unsigned engine_items(const struct engine *engine, enum array_program program);

#define READS(engine, slot) WRITES(engine, slot, 0)
#define WRITES(engine, slot, bytes)                                                                \
    ((struct argument){engine_buffer(engine, slot, bytes), sizeof(cl_mem)})
#define GROUPS(count) GRID(count, 1, 1)
#define SPANS(count) GROUPS(((uint64_t)(count) + SPAN - 1) / SPAN)
#define RUN(engine, program, name, grid, ...)                                                      \
    engine_launch(engine, program, name, grid, (const struct argument[]){__VA_ARGS__, {nullptr, 0}})

void engine_launch(struct engine *engine, enum array_program program, const char *name,
                   struct grid grid, const struct argument *arguments);

#endif
