/* A PNG's grey levels as they are stored, with no gamma: uint8, or uint16 for 16 bits. */
#include <png.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/formats/input.h"
#include "common/memory.h"

constexpr int MOST_COMPRESSION = 1032; /* that deflate can reach */

/* The weights of ITU-R BT.601, in 65536ths. */
static const uint32_t luma_weights[3] = {19595, 38470, 7471};

struct png_reading {
    struct input *input;
    struct error *error;
};

static void on_error(png_structp png, const char *message)
{
    const struct png_reading *reading = png_get_error_ptr(png);
    (void)input_fails(reading->input, reading->error, "cannot read it as a PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp, const char *)
{
}

static void read_bytes(png_structp png, unsigned char *bytes, size_t size)
{
    if (fread(bytes, 1, size, png_get_io_ptr(png)) < size)
        png_error(png, "it is cut short");
}

/* In place. */
static void turn_grey(struct input *input)
{
    uint8_t *narrow = input->bytes;
    uint16_t *wide = input->bytes;
    bool is_wide = input->array.dtype == DTYPE_UINT16;
    for (uint64_t i = 0, count = array_count(&input->array); i < count; i++) {
        uint32_t sum = 1 << 15;
        for (unsigned colour = 0; colour < 3; colour++)
            sum += luma_weights[colour] * (is_wide ? wide[3 * i + colour] : narrow[3 * i + colour]);
        if (is_wide)
            wide[i] = (uint16_t)(sum >> 16);
        else
            narrow[i] = (uint8_t)(sum >> 16);
    }
}

static bool read_pixels(struct input *input, png_structp png, png_infop info, struct error *error)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    uint32_t rows = png_get_image_height(png, info);
    input->array = (struct array){png_get_bit_depth(png, info) == 16 ? DTYPE_UINT16 : DTYPE_UINT8,
                                  2,
                                  {rows, png_get_image_width(png, info)}};
    if (!array_check_size(&input->array, input->name, error))
        return false;
    if (S_ISREG(input->about.st_mode) &&
        rows * png_get_rowbytes(png, info) / MOST_COMPRESSION > (size_t)input->about.st_size)
        png_error(png, "it is cut short");
    png_set_expand(png);
    png_set_strip_alpha(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    size_t row_bytes = png_get_rowbytes(png, info);
    input->bytes = allocate(rows, row_bytes);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < rows; row++)
            png_read_row(png, (unsigned char *)input->bytes + row * row_bytes, nullptr);
    png_read_end(png, nullptr);
    if (png_get_channels(png, info) == 3)
        turn_grey(input);
    return true;
}

static bool try_reading(struct input *input, png_structp png, png_infop info, struct error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_pixels(input, png, info, error);
}

bool read_png(struct input *input, struct error *error)
{
    struct png_reading reading = {input, error};
    FILE *file = fdopen(dup(input->file), "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reading, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, file, read_bytes);
    bool is_read = file && info ? try_reading(input, png, info, error)
                                : input_fails(input, error, "there is no memory to read it");
    png_destroy_read_struct(&png, &info, nullptr);
    if (file)
        fclose(file);
    return is_read;
}
