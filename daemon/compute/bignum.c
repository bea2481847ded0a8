#include "daemon/compute/bignum.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/modular.h"
#include "daemon/device/program.h"

/* One more point than places keeps a result's carries from meeting its last limb. */
static uint32_t points_for(int places)
{
    return (uint32_t)places + 1;
}

uint64_t spectrum_bytes(int result_places)
{
    const struct shape *shape = &shape_gpu; /* whose shortest plan is the longest */
    return ntt_planes_bytes(ntt_plan_for(shape, points_for(result_places)), LIMB_PRIMES);
}

uint64_t arithmetic_bytes(int max_places)
{
    return 2 * spectrum_bytes(max_places) +
           MAX(ntt_tables_bytes(&shape_gpu, points_for(max_places), LIMB_PRIMES),
               ntt_tables_bytes(&shape_cpu, points_for(max_places), LIMB_PRIMES));
}

static void set_cofactor(int32_t *cofactor, int count, const mpz_t value, int32_t root)
{
    int64_t digits[5];
    balanced_digits(digits, count, value, root);
    for (int i = 0; i < count; i++)
        cofactor[i] = (int32_t)digits[count - 1 - i];
}

/* The constants of the Chinese remainder theorem. */
static void prepare_join(struct arithmetic *arithmetic)
{
    struct join_pass *join = &arithmetic->join_constants;
    mpz_t all, cofactor;
    mpz_init_set_ui(all, 1);
    mpz_init(cofactor);
    for (int i = 0; i < LIMB_PRIMES; i++)
        mpz_mul_ui(all, all, ntt_primes[i]);

    for (int i = 0; i < LIMB_PRIMES; i++) {
        uint32_t p = ntt_primes[i];
        mpz_divexact_ui(cofactor, all, p);
        set_cofactor(join->cofactor[i], 4, cofactor, arithmetic->radix.root);
        /* Splitting each factor and multiplying the leaves all divide by 2^32. */
        arithmetic->residue_scale[i] = mod_product(
            mod_inverse((uint32_t)mpz_fdiv_ui(cofactor, p), p), mod_power(2, 3 * 32, p), p);
    }
    mpz_neg(all, all);
    set_cofactor(join->cofactor[LIMB_PRIMES], 5, all, arithmetic->radix.root);
    mpz_clears(all, cofactor, nullptr);
    join->radix = arithmetic->radix;
    join->table_rows = arithmetic->ntt.tables.rows;
}

static void load_kernels(struct arithmetic *arithmetic, const struct shape *shape)
{
    const struct program_recipe combine = {
        .files = {"limbs.cl", "combine.cl"},
        .lanes = shape->lanes,
        .items = shape->flat_items,
    };
    const struct program_recipe join = {
        .files = {"butterfly.cl", "limbs.cl", "carry.cl", "join.cl"},
        .lanes = shape->lanes,
        .items = shape->join_items,
        .macros = {{"TILE_COLUMNS", shape->join_columns}, {"HALO_COLUMNS", shape->join_halo}},
    };
    const struct program_recipe schoolbook = {
        .files = {"limbs.cl", "carry.cl", "schoolbook.cl"},
        .lanes = howmany(shape->schoolbook_columns, shape->schoolbook_items),
        .items = shape->schoolbook_items,
        .macros = {{"COLUMNS", shape->schoolbook_columns},
                   {"TILE_COLUMNS", shape->schoolbook_columns + CARRY_HALO},
                   {"TERMS", shape->schoolbook_terms}},
    };
    arithmetic->schoolbook = device_kernel(arithmetic->device, &schoolbook, "schoolbook");
    arithmetic->combine = device_kernel(arithmetic->device, &combine, "combine");
    arithmetic->join = device_kernel(arithmetic->device, &join, "join");
}

void arithmetic_init(struct arithmetic *arithmetic, struct device *device,
                     const struct shape *shape, bool hex, int max_places)
{
    *arithmetic = (struct arithmetic){
        .device = device,
        .hex = hex,
        .radix = radix_for(hex),
        .work = device_allocate(device, spectrum_bytes(max_places)),
        .factor.buffer = device_allocate(device, spectrum_bytes(max_places)),
        .one = big_in(big_allocate(device, 1), 0, 1),
    };
    ntt_init(&arithmetic->ntt, device, shape, points_for(max_places), LIMB_PRIMES);
    load_kernels(arithmetic, shape);
    prepare_join(arithmetic);
    big_set_power_of_two(arithmetic, arithmetic->one, 0);
}

void arithmetic_destroy(struct arithmetic *arithmetic)
{
    ntt_destroy(&arithmetic->ntt);
    device_release(arithmetic->work);
    device_release(arithmetic->factor.buffer);
    device_release(arithmetic->one.buffer);
}

static int places_in(struct big number)
{
    return number.end - number.first;
}

static size_t limb_bytes(int limbs)
{
    return (size_t)limbs * sizeof(int64_t);
}

cl_mem big_allocate(struct device *device, int places)
{
    return device_allocate(device, limb_bytes(places));
}

struct big big_in(cl_mem buffer, int first, int end)
{
    return (struct big){buffer, 0, first, end};
}

struct big big_part(struct big number, int first, int end)
{
    first = MAX(first, number.first);
    end = MAX(first, MIN(end, number.end));
    return (struct big){number.buffer, number.offset + first - number.first, first, end};
}

void big_set(struct arithmetic *arithmetic, struct big output, const mpf_t value)
{
    assert(output.end > 0);
    mpz_t integer;
    mpf_t scaled;
    mpz_init(integer);
    mpz_ui_pow_ui(integer, (unsigned long)arithmetic->radix.base, (unsigned long)output.end - 1);
    mpf_init2(scaled, 8 * limb_bytes(places_in(output) + 1));
    mpf_set_z(scaled, integer);
    mpf_mul(scaled, scaled, value);
    mpz_set_f(integer, scaled);

    int64_t *limbs = allocate((size_t)places_in(output), sizeof *limbs);
    balanced_digits(limbs, places_in(output), integer, arithmetic->radix.base);
    device_write(arithmetic->device, output.buffer, limb_bytes(output.offset), limbs,
                 limb_bytes(places_in(output)));
    free(limbs);
    mpf_clear(scaled);
    mpz_clear(integer);
}

void big_set_power_of_two(struct arithmetic *arithmetic, struct big output, long exponent)
{
    mpf_t power;
    mpf_init_set_ui(power, 1);
    if (exponent >= 0)
        mpf_mul_2exp(power, power, (mp_bitcnt_t)exponent);
    else
        mpf_div_2exp(power, power, (mp_bitcnt_t)-exponent);
    big_set(arithmetic, output, power);
    mpf_clear(power);
}

void big_read(struct arithmetic *arithmetic, struct big number, int64_t *limbs)
{
    device_read(arithmetic->device, number.buffer, limb_bytes(number.offset), limbs,
                limb_bytes(places_in(number)));
}

/* The number as a kernel sees it whose index 0 stands for `place`. */
static struct span span_from(struct big number, int place)
{
    return (struct span){number.offset, places_in(number), place - number.first};
}

/* A kernel needs a buffer even for a number with no limbs. */
static cl_mem buffer_of(const struct arithmetic *arithmetic, struct big number)
{
    return number.buffer ? number.buffer : arithmetic->one.buffer;
}

static void launch_combine(struct arithmetic *arithmetic, struct big output,
                           const struct term terms[COMBINE_TERMS], bool extend)
{
    struct combine_pass pass = {arithmetic->radix, span_from(output, output.first),
                                .extend = extend};
    cl_mem buffers[COMBINE_TERMS];
    for (int i = 0; i < COMBINE_TERMS; i++) {
        pass.term[i] = span_from(terms[i].number, output.first);
        pass.weight[i] = terms[i].weight;
        buffers[i] = buffer_of(arithmetic, terms[i].number);
    }
    size_t items = howmany((size_t)places_in(output), arithmetic->ntt.shape.lanes);
    LAUNCH(arithmetic->device, arithmetic->combine, grid_covering(arithmetic->combine, items),
           BUFFER(output.buffer), BUFFER(buffers[0]), BUFFER(buffers[1]), BUFFER(buffers[2]),
           VALUE(pass));
}

void big_half_sum(struct arithmetic *arithmetic, struct big output,
                  const struct term terms[COMBINE_TERMS])
{
    launch_combine(arithmetic, output, terms, false);
}

void big_extend(struct arithmetic *arithmetic, struct big number, struct big tail)
{
    launch_combine(arithmetic, big_part(number, tail.first, tail.end), TERMS({2, tail}), true);
}

static void split(struct arithmetic *arithmetic, cl_mem planes, struct big number,
                  struct ntt_plan plan)
{
    assert(places_in(number) <= (int)plan.length);
    ntt_begin_with_limbs(&arithmetic->ntt, plan, planes, number.buffer,
                         span_from(number, number.first));
}

static int modulo(int value, uint32_t modulus)
{
    int remainder = value % (int)modulus;
    return remainder < 0 ? remainder + (int)modulus : remainder;
}

/* `first` is the place of the product's first coefficient. */
static void join(struct arithmetic *arithmetic, struct ntt_plan plan, int first,
                 const struct product *product)
{
    struct join_pass pass = arithmetic->join_constants;
    pass.length = plan.length;
    pass.extend = product->extend;
    pass.output = span_from(product->output, first);
    pass.output.shift = modulo(pass.output.shift, plan.length);
    pass.addend = span_from(product->addend, first);
    pass.addend.shift = modulo(pass.addend.shift, plan.length);
    assert(pass.output.count <= (int)plan.length && pass.addend.count <= 2 * (int)plan.length);

    for (int i = 0; i < LIMB_PRIMES; i++) {
        uint32_t p = ntt_primes[i], half = p / 2 + 1;
        uint32_t scale =
            mod_product(arithmetic->residue_scale[i], mod_power(half, plan.depth, p), p);
        pass.scale[i][0] = mod_product(scale, (uint32_t)modulo(product->weight, p), p);
        pass.scale[i][1] = mod_shoup_quotient(pass.scale[i][0], p);
    }
    const struct shape *shape = &arithmetic->ntt.shape;
    cl_mem addend = buffer_of(arithmetic, product->addend);
    LAUNCH(arithmetic->device, arithmetic->join,
           GRID(howmany(plan.length / 8, shape->join_columns - shape->join_halo), 1, 1),
           BUFFER(product->output.buffer), BUFFER(arithmetic->work), BUFFER(addend),
           BUFFER(arithmetic->ntt.tables.roots), VALUE(pass));
}

/* The schoolbook kernel writes while it reads, so a factor in the output's buffer has to move. */
static struct big set_aside(struct arithmetic *arithmetic, struct big number, struct big output,
                            cl_mem room)
{
    if (number.buffer != output.buffer)
        return number;
    struct big copy = big_in(room, number.first - 1, number.end); /* which takes any carry */
    big_half_sum(arithmetic, copy, TERMS({2, number}));
    return copy;
}

/* The factor ends up in the spectrum's buffer, so later products need not set it aside. */
static void multiply_by_terms(struct arithmetic *arithmetic, struct spectrum *spectrum,
                              struct big number, const struct product *product)
{
    struct big output = product->output;
    struct big factor = set_aside(arithmetic, spectrum->number, output, spectrum->buffer);
    number = set_aside(arithmetic, number, output, arithmetic->work);
    struct schoolbook_pass pass = {
        .radix = arithmetic->radix,
        .output = span_from(output, output.first),
        .addend = span_from(product->addend, output.first),
        .factor = span_from(factor, factor.first),
        .number = span_from(number, output.first - factor.first),
        .weight = product->weight,
        .extend = product->extend,
        .keep = factor.buffer != spectrum->buffer,
    };
    size_t in_a_group = arithmetic->ntt.shape.schoolbook_columns - CARRY_HALO;
    cl_mem addend = buffer_of(arithmetic, product->addend);
    LAUNCH(arithmetic->device, arithmetic->schoolbook,
           GRID(howmany((size_t)places_in(output), in_a_group), 1, 1), BUFFER(output.buffer),
           BUFFER(spectrum->buffer), BUFFER(factor.buffer), BUFFER(number.buffer), BUFFER(addend),
           VALUE(pass));
    spectrum->number = big_in(spectrum->buffer, factor.first, factor.end);
}

void big_transform_into(struct arithmetic *arithmetic, struct spectrum *spectrum, struct big number,
                        int result_places)
{
    *spectrum = (struct spectrum){spectrum->buffer, .number = number};
    if (points_for(result_places) <= arithmetic->ntt.shape.schoolbook_places)
        return;
    spectrum->plan = ntt_plan_for(&arithmetic->ntt.shape, points_for(result_places));
    split(arithmetic, spectrum->buffer, number, spectrum->plan);
    ntt_transform(&arithmetic->ntt, spectrum->plan, spectrum->buffer);
}

void big_transform(struct arithmetic *arithmetic, struct big number, int result_places)
{
    big_transform_into(arithmetic, &arithmetic->factor, number, result_places);
}

void big_multiply_by(struct arithmetic *arithmetic, struct spectrum *factor, struct big number,
                     struct product product)
{
    if (product.kept)
        *product.kept = (struct spectrum){product.kept->buffer, factor->plan, number};
    if (factor->plan.length == 0) {
        multiply_by_terms(arithmetic, factor, number, &product);
        return;
    }
    split(arithmetic, arithmetic->work, number, factor->plan);
    ntt_multiply(&arithmetic->ntt, factor->plan, arithmetic->work, factor->buffer,
                 product.kept ? product.kept->buffer : nullptr);
    join(arithmetic, factor->plan, factor->number.first + number.first, &product);
}

void big_multiply(struct arithmetic *arithmetic, struct big number, struct product product)
{
    big_multiply_by(arithmetic, &arithmetic->factor, number, product);
}

void big_square(struct arithmetic *arithmetic, struct spectrum *spectrum, struct product product)
{
    if (spectrum->plan.length == 0) {
        multiply_by_terms(arithmetic, spectrum, spectrum->number, &product);
        return;
    }
    ntt_square(&arithmetic->ntt, spectrum->plan, arithmetic->work, spectrum->buffer);
    join(arithmetic, spectrum->plan, 2 * spectrum->number.first, &product);
}
