#include "daemon/compute/arrays/engine.h"

#include <assert.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/device/program.h"

/* A byte of memory is moved or transformed several times, and a turn has several launches. */
constexpr double WORK_FOR_A_BYTE = 500;
constexpr double WORK_FOR_A_TURN = 5e7;

#define PRELUDE "dtype.h", "array_arguments.h", "complex.cl", "divisor.cl"

static struct program_recipe recipe_for(const struct shape *shape, enum array_program program,
                                        bool doubles)
{
    /* A larger group would have more items than the tile has butterflies. */
    unsigned fft_items = doubles ? MAX(shape->fft_items / 2, 1) : shape->fft_items;
    const struct program_recipe recipes[PROGRAMS] = {
        [PROGRAM_FFT] = {{PRELUDE, "dft.cl", "fft.cl"},
                         shape->fft_lanes,
                         fft_items,
                         {{"DOUBLE", doubles}, {"TILE_BYTES", shape->fft_tile_bytes}}},
        [PROGRAM_ELEMENTS] = {{PRELUDE, "elements.cl", "band.cl", "tiling.cl", "gather.cl",
                               "chirp.cl", "fold.cl", "survey.cl", "reach.cl", "overlap.cl"},
                              1,
                              shape->array_items,
                              {{"DOUBLE", doubles}}},
        [PROGRAM_DIRECT] = {{PRELUDE, "direct.cl"},
                            shape->lanes,
                            shape->direct_items,
                            {{"DOUBLE", doubles}}},
        [PROGRAM_EXACT] = {{PRELUDE, "elements.cl", "tiling.cl", "butterfly.cl", "integers.cl",
                            "residues.cl"},
                           1,
                           shape->array_items,
                           {{"DOUBLE", false}}},
    };
    return recipes[program];
}

void engine_warm_up(struct device *device, const struct shape *shape)
{
    for (int doubles = 0; doubles <= device->info.has_doubles; doubles++) {
        for (enum array_program program = 0; program < PROGRAMS; program++) {
            struct program_recipe recipe = recipe_for(shape, program, doubles);
            device_load_program(device, &recipe);
        }
    }
}

unsigned engine_items(const struct engine *engine, enum array_program program)
{
    return recipe_for(&engine->shape, program, engine->doubles).items;
}

void engine_launch(struct engine *engine, enum array_program program, const char *name,
                   struct grid grid, const struct argument *arguments)
{
    if (engine->rehearsing)
        return;
    struct program_recipe recipe = recipe_for(&engine->shape, program, engine->doubles);
    device_launch(engine->device, device_kernel(engine->device, &recipe, name), grid, arguments);
}

const cl_mem *engine_buffer(struct engine *engine, enum slot slot, uint64_t bytes)
{
    if (engine->rehearsing)
        engine->slots[slot].bytes = MAX(engine->slots[slot].bytes, bytes);
    else if (!engine->slots[slot].memory)
        engine->slots[slot].memory = device_allocate(engine->device, engine->slots[slot].bytes);
    assert(bytes <= engine->slots[slot].bytes);
    return &engine->slots[slot].memory;
}

bool engine_can_index(struct engine *engine, uint64_t count)
{
    engine->too_large |= count > MAX_ELEMENTS;
    return !engine->too_large;
}

real_bits engine_real(const struct engine *engine, double value)
{
    real_bits bits = 0;
    float single = (float)value;
    memcpy(&bits, engine->doubles ? (const void *)&value : &single, engine_real_size(engine));
    return bits;
}

void engine_init(struct engine *engine, struct device *device, const struct shape *shape,
                 bool doubles, computation *compute, const void *request)
{
    *engine = (struct engine){device, *shape, doubles, .rehearsing = true};
    compute(engine, request);
    engine->rehearsing = false;
}

struct demand engine_demand(bool doubles, computation *compute, const void *request)
{
    const struct shape *shapes[] = {&shape_cpu, &shape_gpu, &shape_compact};
    struct demand demand = {};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct engine engine;
        engine_init(&engine, nullptr, shapes[i], doubles, compute, request);
        uint64_t memory = engine.table_bytes;
        for (enum slot slot = 0; slot < SLOTS; slot++) {
            memory += engine.slots[slot].bytes;
            demand.largest_buffer = MAX(demand.largest_buffer, engine.slots[slot].bytes);
        }
        demand.memory = MAX(demand.memory, memory);
        demand.work = MAX(demand.work, (double)memory * WORK_FOR_A_BYTE +
                                           engine.turns * WORK_FOR_A_TURN + engine.products);
        demand.too_large |= engine.too_large;
    }
    return demand;
}

void engine_record(struct engine *engine, computation *compute, const void *request)
{
    engine->device->recording = &engine->script;
    engine->result = compute(engine, request);
    engine->device->recording = nullptr;
}

bool engine_step(struct engine *engine)
{
    return script_play(&engine->script, engine->device, engine->shape.launches_in_step);
}

double engine_progress(const struct engine *engine)
{
    return (double)engine->script.played / (double)MAX(engine->script.count, 1);
}

void engine_destroy(struct engine *engine)
{
    for (enum slot slot = 0; slot < SLOTS; slot++)
        device_release(engine->slots[slot].memory);
    ntt_destroy(&engine->ntt);
    script_clear(&engine->script);
}
