/* The kernels of map, render and mesh in whichever shape the rig has, and so under a simulator that
 * sees every access. The end-to-end tests go much further, but only in the device's own shape. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "daemon/compute/expressions/map.h"
#include "daemon/compute/volumes/mesh.h"
#include "daemon/compute/volumes/render.h"
#include "tests/unit/rig.h"

constexpr int ROWS = 3;
constexpr int MOST_COLUMNS = 141; /* enough for runs to be aligned */

static const struct array box = {DTYPE_INT16, 3, {9, 11, 35}};

/* Small whole numbers, as `dtype` holds them. */
static void put(void *bytes, enum dtype dtype, size_t index, int64_t value)
{
    char *element = (char *)bytes + index * dtype_size(dtype);
    if (dtype == DTYPE_COMPLEX128)
        memcpy(element, (double[]){(double)value, 0}, dtype_size(dtype));
    else if (dtype == DTYPE_FLOAT32)
        memcpy(element, &(float){(float)value}, dtype_size(dtype));
    else
        memcpy(element, &value, dtype_size(dtype));
}

/* Gives the failure's message, or "" with the result in `result`. */
static struct error run_map(const char *text, struct array input, const void *bytes,
                            enum dtype dtype, enum edge edge, void *result)
{
    struct map_request request = {
        text, {1, {"p"}, {input}, input.rank}, {.rank = input.rank}, dtype, edge};
    struct error error = {ERROR_NONE};
    memcpy(request.grid.shape, input.shape, sizeof input.shape);
    struct map *map = map_create(&request, &error);
    assert_non_null(map);
    map_load(map, device, &shape);
    device_write(device, map->inputs[0], 0, bytes, array_bytes(&input));
    while (map_advance(map))
        continue;
    if (!map_has_failed(map, &error))
        device_read(device, map_latest(map), 0, result, array_bytes(&map->result));
    assert_true(device_is_sound(device, &error));
    map_destroy(map);
    return error;
}

static int64_t cell_at(int64_t cells[ROWS][MOST_COLUMNS], int64_t columns, enum edge edge,
                       int64_t row, int64_t column)
{
    if (edge == EDGE_WRAP)
        return cells[(row % ROWS + ROWS) % ROWS][(column % columns + columns) % columns];
    if (edge == EDGE_ZERO && (row < 0 || row >= ROWS || column < 0 || column >= columns))
        return 0;
    return cells[MIN(MAX(row, 0), ROWS - 1)][MIN(MAX(column, 0), columns - 1)];
}

static void check_neighbours(enum dtype dtype, enum edge edge, int64_t columns, bool fortran_order)
{
    static const char text[] =
        "p[-1,-2] + p[-1,1] + 2*p + p[1,17] + p[2000000000,-2000000000] + j % 50";
    static const int64_t offsets[][2] = {{-1, -2}, {-1, 1}, {0, 0},
                                         {0, 0},   {1, 17}, {2'000'000'000, -2'000'000'000}};
    int64_t cells[ROWS][MOST_COLUMNS];
    double complex input[ROWS * MOST_COLUMNS], result[ROWS * MOST_COLUMNS],
        expected[ROWS * MOST_COLUMNS];
    struct array array = {dtype, 2, {ROWS, (uint64_t)columns}, fortran_order};
    for (int64_t row = 0; row < ROWS; row++)
        for (int64_t column = 0; column < columns; column++)
            put(input, dtype,
                (size_t)(fortran_order ? column * ROWS + row : row * columns + column),
                cells[row][column] = random_between(0, 30));
    for (int64_t i = 0; i < ROWS * columns; i++) {
        int64_t sum = i % columns % 50;
        for (size_t n = 0; n < COUNT_OF(offsets); n++)
            sum += cell_at(cells, columns, edge, i / columns + offsets[n][0],
                           i % columns + offsets[n][1]);
        put(expected, dtype, (size_t)i, sum);
    }
    assert_string_equal(run_map(text, array, input, dtype, edge, result).message, "");
    assert_memory_equal(result, expected, array_bytes(&array));
}

static void neighbours_of_every_size_at_every_edge(void **)
{
    static const enum dtype dtypes[] = {DTYPE_UINT8,   DTYPE_UINT8, DTYPE_UINT8,     DTYPE_INT16,
                                        DTYPE_FLOAT32, DTYPE_INT64, DTYPE_COMPLEX128};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        enum edge edge = (enum edge)(i % 3);
        for (int64_t columns = 45; columns < 50; columns++)
            check_neighbours(dtypes[i], edge, columns, columns == 46);
        check_neighbours(dtypes[i], edge, 1, false);
        check_neighbours(dtypes[i], edge, MOST_COLUMNS, false);
    }
}

static int16_t *random_voxels(void)
{
    int16_t *voxels = allocate(array_count(&box), sizeof *voxels);
    for (size_t i = 0; i < array_count(&box); i++)
        voxels[i] = (int16_t)random_between(1, 1000);
    return voxels;
}

static void a_reduction_and_a_failure(void **)
{
    int16_t *voxels = random_voxels();
    int64_t sum = 0, result = 0;
    for (size_t i = 0; i < array_count(&box); i++)
        sum += 5000 / voxels[i] + (int64_t)(i / box.shape[2] % box.shape[1]);
    assert_string_equal(
        run_map("sum(5000 // p + j)", box, voxels, DTYPES, EDGE_ZERO, &result).message, "");
    assert_int_equal(result, sum);
    voxels[1000] = voxels[3000] = 0;
    assert_string_equal(
        run_map("sum(5000 // p + j)", box, voxels, DTYPES, EDGE_ZERO, &result).message,
        "'5000 // p' divides by zero at index (2, 6, 20)");
    free(voxels);
}

static struct volume *surveyed(const int16_t *voxels)
{
    struct volume *volume = NEW(struct volume);
    struct array array = box;
    struct error error;
    array.placement = placement_spaced((double[]){1, 1, 1});
    volume_init(volume, &array);
    volume_load(volume, device, &shape);
    device_write(device, volume->input, 0, voxels, array_bytes(&box));
    assert_true(volume_survey(volume, &error));
    return volume;
}

static void run_render(const struct render_request *request, const int16_t *voxels, void *pixels)
{
    struct volume *volume = surveyed(voxels);
    struct render render = {*request};
    struct array result = render_result(request);
    struct error error;
    assert_true(render_prepare(&render, volume, &error));
    while (render_advance(&render, volume))
        continue;
    device_read(device, render.pictures, 0, pixels, array_bytes(&result));
    assert_true(device_is_sound(device, &error));
    render_clear(&render);
    volume_clear(volume);
    free(volume);
}

static void a_picture_in_each_mode(void **)
{
    int16_t *voxels = random_voxels();
    float most[9][11];
    uint8_t colors[9][11][4];
    struct render_request request = {RENDER_MIP,
                                     {11, 9, 0, 90, .zoom = 1},
                                     {INSIDE_ABOVE, 0, {NAN}, {1}, {0.02}, 1},
                                     1,
                                     .is_transparent = true};
    run_render(&request, voxels, most);
    for (size_t ray = 0; ray < 9 * 11; ray++) {
        int16_t expected = 0;
        for (size_t i = 0; i < box.shape[2]; i++)
            expected = MAX(expected, voxels[ray * box.shape[2] + i]);
        assert_true(most[ray / 11][ray % 11] == expected);
    }
    request.mode = RENDER_COMPOSITE;
    run_render(&request, voxels, colors);
    assert_int_equal(colors[4][5][3], lround(255 * (1 - pow(0.98, 35))));

    request.mode = RENDER_SURFACE;
    request.transfer.level = 700;
    request.shot = (struct shot){11, 9, 40, 70, .zoom = 1, .clip_normal = {1, 0, 1}};
    run_render(&request, voxels, colors);
    assert_int_equal(colors[5][5][3], 255);
    assert_int_equal(colors[0][0][3], 0);
    free(voxels);
}

/* Each edge of a closed surface is walked once in each direction, so an odd function of it sums to
 * 0. */
static void a_mesh_of_noise_is_closed(void **)
{
    int16_t *voxels = random_voxels();
    struct volume *volume = surveyed(voxels);
    struct mesh mesh = {{500, INSIDE_ABOVE, mesh_usual_triangles(volume)}};
    struct error error;
    assert_true(mesh_count(&mesh, volume, &error));
    mesh_write(&mesh, volume);
    char *file = allocate(mesh.file_bytes, 1);
    device_read(device, mesh.file, 0, file, mesh.file_bytes);
    int64_t balance = 0;
    for (uint64_t i = 0; i < mesh.triangles; i++) {
        int32_t corners[3];
        memcpy(corners, file + mesh.pass.triangle_offset + i * TRIANGLE_BYTES + 1, sizeof corners);
        for (int n = 0; n < 3; n++) {
            int64_t from = corners[n], to = corners[(n + 1) % 3];
            assert_true(from != to && from < (int64_t)mesh.vertices);
            balance += from * to * (from - to);
        }
    }
    assert_true(mesh.triangles > array_count(&box));
    assert_int_equal(balance, 0);
    mesh_clear(&mesh);
    volume_clear(volume);
    free(volume);
    free(file);
    free(voxels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_of_every_size_at_every_edge),
        cmocka_unit_test(a_reduction_and_a_failure),
        cmocka_unit_test(a_picture_in_each_mode),
        cmocka_unit_test(a_mesh_of_noise_is_closed),
    };
    return cmocka_run_group_tests(tests, rig_setup_simulated, rig_teardown);
}
