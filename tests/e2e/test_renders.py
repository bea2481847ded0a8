"""The render job, and pictures in colour."""

import functools

import numpy as np
import pytest
import scipy.ndimage
from PIL import Image

from arrays import Failure, noise
from harness import Refusal
from meshes import distances

FRONT = {"azimuth": 0, "elevation": 0}


@pytest.fixture
def render(compute):
    return functools.partial(compute, "render", width=96, height=96)


def extents(mask):
    """The rows and the columns that it spans."""
    return [np.ptp(places) + 1 for places in np.nonzero(mask)]


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
@pytest.mark.parametrize("order", "CF")
def test_an_axis_aligned_mip_equals_numpys_max(render, random, dtype, order):
    volume = np.asarray(noise(random, (37, 300, 21), dtype), order=order)
    views = {
        (0, 0): volume.max(0).T[::-1],
        (180, 0): volume.max(0).T[::-1, ::-1],
        (-90, 0): volume.max(1).T[::-1],
        (0, 90): volume.max(2),
        (0, -90): volume.max(2)[::-1],
    }
    for (azimuth, elevation), expected in views.items():
        height, width = expected.shape
        result = render(
            volume, mode="mip", azimuth=azimuth, elevation=elevation, width=width, height=height
        )
        assert np.array_equal(result, expected.astype("float32"))


@pytest.mark.parametrize("step_size", [0.05, 0.37, 1, 7, 1000, None])
def test_a_slab_has_the_analytic_opacity_at_any_step_size(render, step_size):
    slab = np.full((20, 200, 200), 3, "float32")
    for opacity, azimuth, spacing in [(0.05, 0, 1), (0.01, 50, 1), (0.01, 0, 2.5), (0.3, 0, 1)]:
        view = {
            "azimuth": azimuth,
            "elevation": 0,
            "spacing": [spacing, 1, 1],
            "width": 9,
            "height": 9,
        }
        picture = render(slab, opacity=opacity, step_size=step_size, background="none", **view)
        thickness = 20 * spacing / np.cos(np.radians(azimuth))
        assert picture[4, 4, 3] == pytest.approx(255 * (1 - (1 - opacity) ** thickness), abs=1)


def test_layers_are_composited_from_front_to_back(render):
    volume = np.zeros((90, 40, 40), "uint8")
    volume[:10], volume[-10:] = 1, 2  # with empty space between
    options = {
        "range": [0.99, 2],
        "colormap": "ff0000,0000ff",
        "opacity": 0.1,
        "step_size": 0.05,
        "elevation": 0,
    }
    for azimuth, near, far in [(0, 2, 0), (180, 0, 2)]:
        pixel = render(volume, azimuth=azimuth, **options)[48, 48].astype(int)
        assert pixel[near] > 1.8 * pixel[far] > 50


@pytest.mark.parametrize("mode", ["composite", "mip", "surface"])
def test_anisotropic_voxels_give_the_right_proportions(render, mode):
    spacing = [1, 0.5, 3]
    ball = np.clip(25 - distances((60, 120, 22), spacing), 0, 3)
    for view in [FRONT, {"azimuth": 33, "elevation": 41}]:
        picture = render(ball, mode=mode, spacing=spacing, width=300, height=200, **view)
        rows, columns = extents(picture > 1.5 if mode == "mip" else picture.max(2) > 40)
        assert rows > 80 and rows == pytest.approx(columns, rel=0.04)
    picture = render(ball, mode=mode, **FRONT)
    rows, columns = extents(picture > 1.5 if mode == "mip" else picture.max(2) > 40)
    assert columns / rows == pytest.approx(6, rel=0.2)


@pytest.mark.parametrize("mode", ["composite", "surface"])
@pytest.mark.parametrize(
    "trouble",
    ["none", "inverted", "hot voxel", "nan", "no data", "tiny", "offset", "padded", "filled"],
)
def test_the_first_picture_finds_and_frames_the_object(render, random, mode, trouble):
    volume = 0.02 * noise(random, (120, 100, 140), "float32")
    volume[:60, 40:, :60] += np.clip(24 - distances((60, 60, 60)), 0, 2) / 2
    volume = {"inverted": -volume, "tiny": volume * 1e-20, "offset": volume + 1e4}.get(
        trouble, volume
    )
    if trouble == "hot voxel":
        volume[30, 70, 30] = 1e6
    if mark := {"nan": np.nan, "no data": 9.97e36, "padded": -3024, "filled": 9999}.get(trouble):
        volume[70:] = mark
    picture = render(volume, mode=mode)
    shown = picture.max(2) > 30
    rows, columns = extents(shown)
    assert 60 < rows < 96 and abs(rows - columns) <= 2
    assert shown.sum() == pytest.approx(np.pi / 4 * rows * columns, rel=0.05)
    assert (
        picture[36:42, 36:42].mean() > 1.2 * picture[62:68, 62:68].mean()
    )  # lit from the upper left


def balls(values, radius):
    """In a row along y."""
    ball = distances((24, 24, 24)) < radius
    return np.concatenate([value * ball for value in values], axis=1).astype("float32")


@pytest.mark.parametrize("mode", ["composite", "surface"])
def test_the_first_picture_shows_every_label_bead_and_sign(render, random, mode):
    def objects_in(volume):
        picture = render(volume, mode=mode, width=200, **FRONT)
        return scipy.ndimage.label(picture.max(2) > 25)[1], picture

    assert objects_in(balls([2, 17, 41, 1002, 2035], 7))[0] == 5
    beads = np.pad(balls([3000] * 4, 2), [(20, 20), (0, 0), (20, 20)])
    assert objects_in(beads + random.poisson(100, beads.shape))[0] == 4
    count, picture = objects_in(scipy.ndimage.gaussian_filter(balls([-1, 1], 6), 1.5))
    left, right = (half.sum((0, 1)) for half in np.hsplit(picture, 2))
    assert count == 2 and left[2] > left[0] and right[0] > right[2]


def test_a_projection_misses_no_voxel_and_passes_over_nan(render, random):
    volume = noise(random, (5, 60, 40), "float32")
    volume[:, :3], volume[2] = np.nan, np.nan
    pooled = np.fmax.reduce(volume.reshape(5, 20, 3, 40).transpose(0, 2, 1, 3).reshape(15, 20, 40))
    result = render(volume, mode="mip", width=20, height=40, spacing=[3, 1, 3], **FRONT)
    assert np.array_equal(result, pooled.T[::-1], equal_nan=True)


def test_a_surface_is_at_its_level_and_a_plane_cuts_it(render):
    volume = -distances((64, 64, 64))
    volume[:, ::63, ::63] = volume[::63, ::63, :] = 0  # edges, so that every picture has one frame

    def shown(level, **options):
        picture = render(
            volume,
            mode="surface",
            level=-level,
            background="none",
            width=212,
            height=212,
            **FRONT,
            **options,
        )
        return picture[20:-20, 20:-20, 3] > 0

    pixels = 200 / 64
    for radius in (10, 20.5):
        assert shown(radius).sum() == pytest.approx(np.pi * (radius * pixels) ** 2, rel=0.01)
    assert shown(10, zoom=2).sum() == pytest.approx(np.pi * (20 * pixels) ** 2, rel=0.01)
    half = shown(20, clip=[0, 1, 0])
    assert not half[:, 86:].any() and np.array_equal(half[:, :85], shown(20)[:, :85])
    cap = shown(20, clip=[1, 0, 0, -0.5])
    assert cap.sum() == pytest.approx(np.pi * (20**2 - 16.2**2) * pixels**2, rel=0.02)


def test_frames_are_one_orbit_that_keeps_the_object_in_view(render, random):
    volume = noise(random, (50, 12, 20), "float32")
    frames = render(volume, mode="mip", frames=12, **FRONT)
    assert frames.shape == (12, 96, 96)
    assert np.allclose(frames[7], frames[1][:, ::-1], atol=0.05, equal_nan=True)
    widths = [extents(~np.isnan(frame))[1] for frame in frames]
    assert widths[3] / widths[0] == pytest.approx(50 / 12, rel=0.1) and widths[3] > 90


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"mode": "full"}, "composite, mip or surface"),
        ({"mode": "mip", "level": 1}, "takes no level"),
        ({"range": [1, 1]}, "must differ"),
        ({"range": [0, 1], "level": 1}, "neither level"),
        ({"opacity": [0, 2]}, "from 0 to 1"),
        ({"step_size": 0}, "from 0.05"),
        ({"clip": [0, 0, 0]}, "direction"),
        ({"colormap": "jet"}, "viridis"),
        ({"background": "12345"}, "black, white"),
        ({"width": 16385}, "16,384 at most"),
        ({"width": 2000, "height": 2000, "frames": 1000}, "2,000,000,000 elements"),
    ],
)
def test_bad_options_are_refused(render, params, words):
    with pytest.raises(Refusal, match=words):
        render(np.ones((2, 2, 2)), **params)


def test_an_empty_surface_fails_with_the_range(render):
    with pytest.raises(Failure, match="from 1 to 1"):
        render(np.ones((2, 2, 2)), mode="surface", level=5)


@pytest.fixture
def ctl(ctl):
    np.save("v.npy", np.clip(9 - distances((20, 30, 20)), 0, None))
    return ctl


def pixels(name):
    return np.asarray(Image.open(name))


def test_pictures_and_numbered_frames(ctl, folder):
    job = ["run", "render", "v.npy", "--size", "50x40"]
    ctl(*job, "--frames", 3, "-o", "all.npy")
    ctl(*job, "--frames", 3, "-o", "turn.png")
    ctl(*job, "--frames", 2, "--mode", "mip", "-o", "{frame}.png")
    assert sorted(path.name for path in folder.glob("*.png")) == [
        "000.png",
        "001.png",
        "turn-000.png",
        "turn-001.png",
        "turn-002.png",
    ]
    assert np.array_equal(pixels("turn-002.png"), np.load("all.npy")[2])
    assert pixels("001.png").shape == (40, 50)
    assert ctl(*job).stdout.startswith(b"\x89PNG")
    ctl(*job, "--background", "none", "-o", "clear.png")
    ctl(*job, "--background", "102030", "-o", "blue.png")
    assert pixels("clear.png")[0, 0, 3] == 0 and pixels("blue.png")[0, 0].tolist() == [16, 32, 48]
    assert "numbered files" in ctl(*job, "--frames", 2, status=2).stderr
    assert "as .csv" in ctl(*job, "-o", "x.csv", status=2).stderr
    assert "800x600" in ctl("run", "render", "v.npy", "--size", 512, status=2).stderr


def test_colour_maps_and_ranges_of_matrices(ctl, shared):
    ramp = ["run", "map", "j", "--shape", "1,5", "-o", "x.png"]
    ctl(*ramp, "--range", "3,1")
    assert pixels("x.png").tolist() == [[255, 255, 127, 0, 0]]
    ctl(*ramp, "--colormap", "viridis")
    assert pixels("x.png")[0, ::4].tolist() == [[0x44, 0x01, 0x54], [0xFD, 0xE7, 0x25]]
    job = int(
        ctl("submit", "render", "v.npy", "--mode", "mip", "--colormap", "0000ff,ff0000").stdout
    )
    shared.wait(job)
    ctl("result", job, "-o", "x.png")
    assert pixels("x.png")[0, 0].tolist() == [0, 0, 255]
    shared.wait(job := int(ctl("submit", "render", "v.npy", "--size", "9x9").stdout))
    assert "already rendered" in ctl("result", job, "--range", "0,1", status=2).stderr


def test_a_hot_voxel_does_not_darken_a_projection(ctl, random):
    volume = random.random((60, 60, 60), "float32")
    volume[30, 30, 30] = 1e5
    np.save("hot.npy", volume)
    ctl(
        "run",
        "render",
        "hot.npy",
        "--mode",
        "mip",
        "--size",
        "60x60",
        "--azimuth",
        0,
        "--elevation",
        0,
        "-o",
        "x.png",
    )
    assert np.median(pixels("x.png")) > 128
