/* Arrays as text, with the fewest digits that read back to the same values. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/formats/result.h"
#include "client/interrupt.h"
#include "common/memory.h"
#include "common/parallel.h"

#define LONGEST_REAL 32
#define LONGEST_CELL (2 * LONGEST_REAL)
#define CELLS_FOR_A_THREAD ((size_t)1 << 14)

struct page {
    const struct result *result;
    char delimiter;
    uint64_t first;
    char *texts[MAX_THREADS];
    size_t sizes[MAX_THREADS];
};

/* A whole number gets a point, so that it is not read back as an integer. */
static char *print_real(char *text, double value, bool single, bool needs_point)
{
    int length = 0, most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    if (isnan(value))
        return stpcpy(text, "nan");
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= most; digits++) {
        length = snprintf(text, LONGEST_REAL, "%.*g", digits, value);
        if (digits < most && (single ? (float)strtod(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    return stpcpy(text + length, needs_point && !strpbrk(text, ".en") ? ".0" : "");
}

static char *print_element(char *text, const struct result *result, uint64_t index)
{
    enum dtype dtype = result->array.dtype;
    if (is_integer(dtype))
        return text + sprintf(text, "%" PRId64, integer_at(result->bytes, dtype, index));
    double complex element = result_element(result, index);
    text = print_real(text, creal(element), !is_double(dtype), !is_complex(dtype));
    if (!is_complex(dtype))
        return text;
    if (!signbit(cimag(element)) || isnan(cimag(element)))
        *text++ = '+';
    return stpcpy(print_real(text, cimag(element), !is_double(dtype), false), "j");
}

static void print_share(void *context, size_t thread)
{
    struct page *page = context;
    const struct result *result = page->result;
    uint64_t first = page->first + thread * CELLS_FOR_A_THREAD;
    uint64_t end = MIN(first + CELLS_FOR_A_THREAD, array_count(&result->array));
    uint64_t in_line = result->array.rank == 2 ? result_columns(result) : 1;
    char *text = page->texts[thread];
    for (uint64_t index = first; index < end; index++) {
        text = print_element(text, result, index);
        *text++ = (char)((index + 1) % in_line ? page->delimiter : '\n');
    }
    page->sizes[thread] = (size_t)(text - page->texts[thread]);
}

static bool write_table(const struct result *result, char delimiter, struct output *output,
                        struct error *error)
{
    struct page page = {result, delimiter};
    uint64_t count = array_count(&result->array);
    size_t threads = threads_for(count, CELLS_FOR_A_THREAD);
    bool written = true;
    for (size_t i = 0; i < threads; i++)
        page.texts[i] = reallocate(NULL, CELLS_FOR_A_THREAD, LONGEST_CELL);
    for (; written && page.first < count; page.first += threads * CELLS_FOR_A_THREAD) {
        run_in_parallel(threads, print_share, &page);
        written = !interrupt_signal() || FAIL(error, ERROR_FAILED, "interrupted");
        for (size_t i = 0; written && i < threads; i++)
            written = output_write(output, page.texts[i], page.sizes[i], error);
    }
    for (size_t i = 0; i < threads; i++)
        free(page.texts[i]);
    return written;
}

bool write_commas(const struct result *result, struct output *output, struct error *error)
{
    return write_table(result, ',', output, error);
}

bool write_tabs(const struct result *result, struct output *output, struct error *error)
{
    return write_table(result, '\t', output, error);
}

bool write_spaces(const struct result *result, struct output *output, struct error *error)
{
    return write_table(result, ' ', output, error);
}
