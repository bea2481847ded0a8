#include "daemon/compute/roots.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/modular.h"

constexpr int INDEX_BITS = NTT_MAX_DEPTH - 1;

/* root(i) is the product of of_bit[b] over the bits b of i. */
struct root_factors {
    uint32_t p, of_bit[INDEX_BITS];
};

static struct root_factors factors_for(size_t part)
{
    struct root_factors factors = {.p = ntt_primes[part / 2]};
    uint32_t root = mod_deepest_root(factors.p);
    if (part % 2)
        root = mod_inverse(root, factors.p);
    for (int bit = INDEX_BITS - 1; bit >= 0; bit--) {
        factors.of_bit[bit] = root;
        root = mod_product(root, root, factors.p);
    }
    return factors;
}

/* out[i] = scale * root(i << shift), as far as such roots exist. */
static void fill(uint32_t *out, uint32_t count, const struct root_factors *factors, unsigned shift,
                 uint32_t scale)
{
    out[0] = scale;
    for (unsigned bit = 0; 1U << bit < count && bit + shift < INDEX_BITS; bit++)
        for (uint32_t i = 0; i < 1U << bit; i++)
            out[(1U << bit) + i] = mod_product(out[i], factors->of_bit[bit + shift], factors->p);
}

static uint32_t table_rows(uint32_t rows, unsigned row_bits)
{
    return MAX(rows, 1U << (row_bits - 1));
}

uint64_t root_tables_bytes(uint32_t rows, unsigned row_bits, unsigned primes)
{
    return (uint64_t)2 * primes * table_rows(rows, row_bits) * (2 + row_bits) * sizeof(uint32_t);
}

static cl_mem upload(struct device *device, uint32_t *words, size_t count)
{
    cl_mem buffer = device_allocate(device, count * sizeof *words);
    device_write(device, buffer, 0, words, count * sizeof *words);
    free(words);
    return buffer;
}

struct root_tables root_tables_create(struct device *device, uint32_t rows, unsigned row_bits,
                                      unsigned primes)
{
    size_t parts = (size_t)2 * primes;
    uint32_t size = table_rows(rows, row_bits), *plain = allocate(size, sizeof *plain);
    uint32_t *roots = allocate(parts * size * 2, sizeof *roots);
    uint32_t *row_roots = allocate(parts * size * row_bits, sizeof *row_roots);

    for (size_t part = 0; part < parts; part++) {
        struct root_factors factors = factors_for(part);
        fill(plain, size, &factors, 0, 1);
        for (size_t i = 0; i < size; i++) {
            roots[2 * (part * size + i)] = plain[i];
            roots[2 * (part * size + i) + 1] = mod_shoup_quotient(plain[i], factors.p);
        }
        for (unsigned level = 0; level < row_bits; level++)
            fill(row_roots + (part * row_bits + level) * size, rows, &factors, level,
                 mod_power(2, 32, factors.p));
    }
    free(plain);
    return (struct root_tables){size, upload(device, roots, parts * size * 2),
                                upload(device, row_roots, parts * size * row_bits)};
}

void root_tables_destroy(struct root_tables *tables)
{
    device_release(tables->roots);
    device_release(tables->row_roots);
}
