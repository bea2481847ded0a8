"""The mesh job."""

import numpy as np
import pytest

import arrays
from harness import Refusal
from meshes import distances, from_ply, from_stl


@pytest.fixture
def mesh(shared):
    def mesh(volume, level, geometry=None, **params):
        described, payload = arrays.describe(volume)
        described["inputs"][0]["geometry"] = geometry
        with shared.connect() as connection:
            job = connection.call(
                "submit", payload, kind="mesh", level=level, **described, **params
            )["id"]
        if reason := shared.wait(job)["reason"]:
            raise arrays.Failure(reason)
        result = from_ply(shared.result(job))
        result.assert_watertight()
        return result

    return mesh


def assert_is_sphere(mesh, radius):
    area, volume = (
        mesh.area() / (4 * np.pi * radius**2),
        mesh.volume() / (4 / 3 * np.pi * radius**3),
    )
    print(f"of a sphere's area {area:.4f}, and of its volume {volume:.4f}")
    assert [area, volume] == pytest.approx([1, 1], rel=0.01)
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx([2 * radius] * 3, rel=0.01)
    assert len(mesh.vertices) - len(mesh.faces) // 2 == 2


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("order", "CF")
def test_a_sphere_whichever_side_is_higher(mesh, sign, order):
    sphere = mesh(np.asarray(sign * distances((50, 61, 70)), order=order), sign * 20)
    assert_is_sphere(sphere, 20)
    assert sphere.bounds().mean(0) == pytest.approx([24.7, 30.2, 34.7], abs=0.01)


def test_anisotropic_voxels_and_a_mirrored_geometry(mesh):
    spacing = [0.5, 1, 2.5]
    volume = -distances((130, 66, 30), spacing)
    assert_is_sphere(mesh(volume, -30, spacing=spacing), 30)
    assert_is_sphere(mesh(volume, -30, {"spacing": spacing}), 30)
    placed = mesh(volume, -30, {"affine": [[0, 1, 0, 100], [0.5, 0, 0, 0], [0, 0, 2.5, -7]]})
    assert_is_sphere(placed, 30)
    assert placed.bounds().mean(0) == pytest.approx([132.7, 32.35, 29.75], abs=0.05)


@pytest.mark.parametrize("shape", [(30, 31, 32), (9, 64, 33), (1, 7, 30), (40, 1, 1)])
def test_noise_has_every_case_and_still_a_closed_surface(mesh, random, shape):
    volume = random.integers(0, 5, shape, "uint8")  # many values equal the level
    volume.flat[:2] = 0, 4
    above, below = mesh(volume, 2, inside="above"), mesh(volume, 2, inside="below")
    assert 0 < above.volume() < volume.size and 0 < below.volume() < volume.size


def test_an_object_is_closed_at_the_faces_of_the_volume(mesh):
    block = mesh(np.ones((1, 10, 20, 1, 62), "bool"), 0.5)
    assert block.bounds().tolist() == [[-0.5] * 3, [9.5, 19.5, 61.5]]
    assert block.volume() == pytest.approx(10 * 20 * 62, rel=0.01)


def test_nan_is_outside_and_infinity_is_not_in_the_way(mesh):
    radii = distances((40, 40, 40))
    volume = np.where(radii < 8, 1, np.nan)
    volume[20, 20, 20] = np.inf
    assert mesh(volume, 0.5).volume() == mesh(radii < 8, 0.5).volume()
    assert_is_sphere(mesh(np.where(radii < 19, radii, np.nan), 15), 15)


@pytest.mark.parametrize(
    ("volume", "params", "trouble", "words"),
    [
        (
            np.eye(3)[None],
            {"level": 1},
            arrays.Failure,
            "no value is above 1; they run from 0 to 1",
        ),
        (np.full((2, 2, 2), np.nan), {}, arrays.Failure, "no finite value"),
        (np.eye(3)[None], {"max_triangles": 23}, arrays.Failure, "has 24 triangles"),
        (np.eye(3), {}, Refusal, "three axes"),
        (np.ones((2, 2, 2, 2)), {}, Refusal, "three axes"),
        (np.ones((2, 2, 2), "complex64"), {}, Refusal, "abs"),
        (np.ones((1, 1, 16385), "int8"), {}, Refusal, "16,384 voxels a side"),
        (np.ones((2, 2, 2)), {"spacing": [1, 0, 1]}, Refusal, "flat"),
        (np.ones((2, 2, 2)), {"geometry": {"affine": [1]}}, Refusal, "3 rows of 4"),
        (np.ones((2, 2, 2)), {"level": None}, Refusal, "level is missing"),
    ],
)
def test_what_cannot_be_meshed(mesh, volume, params, trouble, words):
    with pytest.raises(trouble, match=words):
        mesh(volume, **({"level": 0.5} | params))


def test_ply_and_stl_files_hold_the_same_surface(shared, folder):
    np.save(folder / "v.npy", distances((70, 70, 70)))  # enough facets for several pieces
    job = int(shared.ctl("submit", "mesh", folder / "v.npy", "--level", 30).stdout)
    shared.wait(job)
    shared.ctl("result", job, "-o", folder / "m.STL")
    ply, stl = from_ply(shared.ctl("result", job).stdout), from_stl((folder / "m.STL").read_bytes())
    stl.assert_watertight()
    assert np.array_equal(ply.corners(), stl.corners())
    assert (
        "there are .ply, .stl"
        in shared.ctl("run", "mesh", "v.npy", "--level", 1, "-o", "m.npy", status=2).stderr
    )
    assert "no array" in shared.ctl("run", "fft", f"@{job}", status=2).stderr


def test_a_mesh_counts_against_the_disk_limit_only_what_it_takes(unstarted):
    daemon = unstarted.start("--max-disk", "10M")
    volume = distances((30, 30, 30))
    with daemon.connect() as connection:
        size = daemon.wait(arrays.submit(connection, "mesh", volume, level=5))["result_size"]
    for _ in range(2):
        assert (
            daemon.call("check", kind="pi", digits=1)["disk_left"]
            == (10 << 20) - size - volume.nbytes - 1024
        )
        daemon.kill()
        daemon.start()
