#include "client/formats/png_writer.h"

#include <endian.h>
#include <png.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#include "client/formats/packing.h"
#include "client/formats/pieces.h"
#include "common/memory.h"

#define STRIP_BYTES ((size_t)1 << 17)
#define BEFORE_DATA 8  /* a chunk's size and type */
#define AROUND_DATA 12 /* and its checksum */
#define SIGNATURE "\x89PNG\r\n\x1a\n"
#define ZLIB_HEADER "\x78\x01"
#define EMPTY_LAST_BLOCK 0x03, 0x00

struct strips {
    const struct raster *raster;
    size_t line_bytes, rows_in_strip;
    uLong *checksums; /* the Adler-32 of each */
};

/* Completes a chunk whose data is in place, and returns its whole size. */
static size_t frame_chunk(uint8_t *chunk, const char type[4], size_t size)
{
    png_save_uint_32(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    png_save_uint_32(chunk + BEFORE_DATA + size, (uint32_t)crc32_z(0, chunk + 4, 4 + size));
    return size + AROUND_DATA;
}

static bool write_chunk(const char *type, const void *data, size_t size, struct output *output,
                        struct error *error)
{
    uint8_t chunk[32];
    memcpy(chunk + BEFORE_DATA, data, size);
    return output_write(output, chunk, frame_chunk(chunk, type, size), error);
}

static bool write_head(const struct raster *raster, struct output *output, struct error *error)
{
    struct __attribute__((packed)) {
        uint32_t width, height;
        uint8_t depth, color_type, compression, filter, interlace;
    } header = {htobe32((uint32_t)raster->width), htobe32((uint32_t)raster->height), 8,
                raster->channels == 1   ? PNG_COLOR_TYPE_GRAY
                : raster->channels == 3 ? PNG_COLOR_TYPE_RGB
                                        : PNG_COLOR_TYPE_RGBA};
    return output_write(output, SIGNATURE, strlen(SIGNATURE), error) &&
           write_chunk("IHDR", &header, sizeof header, output, error) &&
           write_chunk("sRGB", &(uint8_t){PNG_sRGB_INTENT_PERCEPTUAL}, 1, output, error) &&
           write_chunk("IDAT", ZLIB_HEADER, strlen(ZLIB_HEADER), output, error);
}

/* Each pixel less the one on its left, which needs no other row. */
static void make_line(const struct raster *raster, size_t row, uint8_t *line)
{
    uint8_t *pixels = line + 1;
    size_t channels = raster->channels;
    line[0] = PNG_FILTER_VALUE_SUB;
    raster->paint_row(raster, row, pixels);
    for (size_t i = raster->width * channels; i-- > channels;)
        pixels[i] -= pixels[i - channels];
}

/* In grey, looking only for runs takes half the time, and the file is hardly larger. */
static size_t make_strip(const void *context, size_t first, size_t rows, void *piece)
{
    const struct strips *strips = context;
    size_t size = rows * strips->line_bytes;
    uint8_t *lines = reallocate(NULL, size, 1), *chunk = piece;
    for (size_t i = 0; i < rows; i++)
        make_line(strips->raster, first + i, lines + i * strips->line_bytes);
    strips->checksums[first / strips->rows_in_strip] = adler32_z(1, lines, size);
    size_t packed = pack(lines, size, strips->raster->channels == 1 ? BLOCKS_OF_RUNS : BLOCKS,
                         chunk + BEFORE_DATA);
    free(lines);
    return frame_chunk(chunk, "IDAT", packed);
}

static bool write_tail(const struct strips *strips, struct output *output, struct error *error)
{
    size_t height = strips->raster->height, step = strips->rows_in_strip;
    uLong checksum = 1;
    for (size_t row = 0; row < height; row += step)
        checksum = adler32_combine(checksum, strips->checksums[row / step],
                                   (z_off_t)(MIN(step, height - row) * strips->line_bytes));
    uint8_t end[6] = {EMPTY_LAST_BLOCK};
    png_save_uint_32(end + 2, (uint32_t)checksum);
    return write_chunk("IDAT", end, sizeof end, output, error) &&
           write_chunk("IEND", "", 0, output, error);
}

bool write_raster(const struct raster *raster, struct output *output, struct error *error)
{
    size_t line_bytes = 1 + raster->width * raster->channels,
           rows = howmany(STRIP_BYTES, line_bytes);
    struct strips strips = {raster, line_bytes, rows,
                            allocate(howmany(raster->height, rows), sizeof(uLong))};
    struct pieces pieces = {make_strip, &strips, raster->height, rows,
                            most_packed(rows * line_bytes) + AROUND_DATA};
    bool written = write_head(raster, output, error) && write_pieces(&pieces, output, error) &&
                   write_tail(&strips, output, error);
    free(strips.checksums);
    return written;
}
