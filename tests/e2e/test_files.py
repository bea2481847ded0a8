"""Arrays in .npy, raw, WAV and PNG files, and plots."""

import os
import re
import shutil
import warnings
import wave

import numpy as np
import pytest
import scipy.io.wavfile
import scipy.signal
from PIL import Image

from arrays import FLOATS, INTEGERS, noise, relative_error

needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="there is no gnuplot")


@pytest.fixture
def read(ctl):
    """Convolving with a single 1 gives back what was read."""

    def read(word, rank=1):
        np.save("one.npy", np.ones((1,) * rank, "int8"))
        ctl("run", "convolve", word, "one.npy", "-o", "out.npy")
        return np.load("out.npy")

    return read


def write_wav(name, samples, rate=8000):
    with wave.open(name, "wb") as file:
        file.setparams((len(np.atleast_2d(samples)), 2, rate, 0, "NONE", ""))
        file.writeframes(samples.T.astype("<i2").tobytes())
    return samples / 32768


def read_wav(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", scipy.io.wavfile.WavFileWarning)
        rate, samples = scipy.io.wavfile.read(name)
    return rate, samples.T


def labels_in(svg):
    return re.findall(r">([^<>]+)</(?:tspan|text)>", svg.read_text())


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS, "longdouble", "clongdouble"])
def test_npy_of_any_type_and_order(read, random, dtype):
    values = noise(random, (3, 4, 5), dtype)
    for byte_order in "<>":
        for order in "CF":
            np.save("x.npy", values.astype(values.dtype.newbyteorder(byte_order), order))
            np.testing.assert_array_equal(read("x.npy", 3), values)


def test_npy_of_any_version(read):
    for version in [(1, 0), (2, 0), (3, 0)]:
        with open("x.NPY", "wb") as file:
            np.lib.format.write_array(file, np.array(2.5), version)
        assert read("x.NPY").tolist() == [2.5]


def test_bad_npy_files_are_refused_by_name(ctl, folder):
    np.save("good.npy", np.arange(100.0))
    good = (folder / "good.npy").read_bytes()
    for contents, words in [
        (np.array([None, 1]), "Python objects"),
        (np.zeros(2, "i4,f8"), "records"),
        (np.array(["a"]), "strings"),
        (np.array(["2024"], "datetime64"), "not numbers"),
        (np.zeros((0, 3)), "is empty"),
        (np.zeros((1,) * 9), "more than 8 dimensions"),
        (good[:-1], "cut short"),
        (good[:40], "header is damaged"),
        (good.replace(b"(100,)", b"(-10,)"), "header is damaged"),
        (b"1,2,3\n", "no .npy file"),
    ]:
        if isinstance(contents, bytes):
            (folder / "x.npy").write_bytes(contents)
        else:
            np.save("x.npy", contents)
        assert re.search(f"x.npy.*{words}", ctl("run", "fft", "x.npy", status=2).stderr)
    (folder / "x.npy").write_bytes(
        good.replace(b"(100,), }" + b" " * 18, b"(4294967296,4294967296), } ")
    )
    assert "2,000,000,000 elements at most" in ctl("run", "fft", "x.npy", status=1).stderr


def test_raw_data(ctl, read, random):
    values = noise(random, (2, 3, 4), "int16")
    values.tofile("a:b.raw")
    np.testing.assert_array_equal(read("a:b.raw:int16:2,3,4", 3), values)
    for word, words in [
        ("a:b.raw:int16:2,3", "it has 48 bytes, but int16 (2, 3) takes 12"),
        ("a:b.raw:short:24", "'short' is no dtype"),
        ("a:b.raw", "FILE:DTYPE:SHAPE"),
        ("one.npy:2", "is no table"),
        ("nowhere.csv:2", "nowhere.csv:2: No such file"),
        (".", "Is a directory"),
    ]:
        assert words in ctl("run", "fft", word, status=2).stderr


def test_public_files_read_as_their_libraries_read_them(ctl, read, request):
    if not request.config.option.data.is_dir():
        pytest.skip("--data does not name a folder of public files")
    soundfile = pytest.importorskip("soundfile")
    for path in request.config.option.data.glob("wav/*"):
        expected = soundfile.read(path)[0].T
        np.testing.assert_array_equal(read(path), expected)
        soundfile.write("x.flac", expected.T, 8000, "PCM_24")
        np.testing.assert_array_equal(read("x.flac"), soundfile.read("x.flac")[0].T)
    for path in request.config.option.data.glob("npy/*"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of Python 2's headers
            expected = None if "obj" in path.name else np.load(path)
        if expected is None or expected.dtype.names:
            words = "Python objects" if expected is None else "records"
            assert words in ctl("run", "fft", path, status=2).stderr
        else:
            np.testing.assert_array_equal(read(path, expected.ndim), expected)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_audio_is_convolved_channel_by_channel(ctl, random, mode):
    stereo = write_wav("stereo.wav", noise(random, (2, 3000), "int16", 3000))
    mono = write_wav("mono.wav", noise(random, 500, "int16", 3000))
    room = write_wav("room.wav", noise(random, (2, 500), "int16", 3000))
    np.savetxt("taps.csv", mono)
    for names, a, b in [
        ("stereo.wav mono.wav", stereo, [mono, mono]),
        ("mono.wav stereo.wav", [mono, mono], stereo),
        ("stereo.wav room.wav", stereo, room),
        ("stereo.wav taps.csv", stereo, [mono, mono]),
    ]:
        assert ctl("run", "convolve", *names.split(), "--mode", mode, "-o", "wet.wav").stderr == ""
        rate, wet = read_wav("wet.wav")
        expected = np.array([scipy.signal.convolve(*pair, mode) for pair in zip(a, b, strict=True)])
        assert rate == 8000 and relative_error(wet, expected) < 1e-7


def test_a_rate_follows_through_jobs_and_a_wav_never_clips(ctl, random, folder):
    loud = write_wav("loud.wav", noise(random, 1000, "int16", 32767), 44100)
    spectrum = int(ctl("submit", "rfft", "loud.wav").stdout)
    assert ctl("run", "irfft", f"@{spectrum}", "-o", "back.wav").stderr == ""
    rate, back = read_wav("back.wav")
    assert rate == 44100 and relative_error(back, loud) < 1e-7

    done = ctl("run", "convolve", "loud.wav", "-", "-o", "louder.wav", input=b"3")
    assert "a player will clip" in done.stderr
    np.testing.assert_array_equal(read_wav("louder.wav")[1], 3 * loud)
    done = ctl("run", "convolve", "loud.wav", "-", "-o", "x.wav", input=b"1e50", status=1)
    assert "too large for a WAV" in done.stderr and not (folder / "x.wav").exists()


def test_what_audio_refuses(ctl, folder):
    write_wav("slow.wav", np.ones(10))
    write_wav("fast.wav", np.ones(10), 48000)
    (folder / "text.wav").write_text("no sound")
    assert "8000 Hz and 48000 Hz" in ctl("run", "convolve", "slow.wav", "fast.wav", status=1).stderr
    assert "cannot read it as audio" in ctl("run", "rfft", "text.wav", status=2).stderr
    os.truncate("fast.wav", 54)
    assert "may have been cut off" in ctl("run", "rfft", "fast.wav").stderr
    assert "complex" in ctl("run", "rfft", "slow.wav", "-o", "x.wav", status=2).stderr

    done = ctl("run", "irfft", "-", "-o", "x.wav", input=b"2 0", status=2)
    assert "--rate" in done.stderr
    ctl("result", re.search(r"job (\d+) is kept", done.stderr)[1], "-o", "x.wav", "--rate", 100)
    assert read_wav("x.wav")[0] == 100


@pytest.mark.parametrize("mode", ["L", "LA", "1", "P", "RGB", "RGBA", "I;16"])
def test_a_png_gives_its_grey_levels(read, random, mode):
    colours = Image.fromarray(noise(random, (7, 9, 3), "uint8", 255))
    deep = noise(random, (7, 9), "uint16", 65535)
    (Image.fromarray(deep) if mode == "I;16" else colours.convert(mode)).save("x.png")
    expected = deep if mode == "I;16" else np.array(Image.open("x.png").convert("L"))
    np.testing.assert_array_equal(read("x.png", 2), expected)


def test_a_damaged_png(ctl, folder, random):
    Image.fromarray(noise(random, (50, 50), "uint8", 255)).save("x.png")
    os.truncate("x.png", 1000)
    assert (
        "x.png: cannot read it as a PNG: it is cut short"
        in ctl("run", "fft", "x.png", status=2).stderr
    )


def test_a_matrix_is_drawn_a_pixel_for_an_element(ctl):
    np.save("x.npy", np.array([[-1, 0.2, 1], [np.nan, np.inf, 0.6]]))
    np.save("one.npy", np.ones((1, 1)))
    ctl("run", "convolve", "x.npy", "one.npy", "-o", "x.png")
    assert np.array(Image.open("x.png")).tolist() == [[0, 153, 255], [0, 255, 204]]

    np.save("x.npy", np.cos(2 * np.pi * 3 * np.arange(16) / 16) * np.ones((8, 1)))
    ctl("run", "fft", "x.npy", "--axes", "0,1", "--shift", "-o", "x.png")
    assert np.argwhere(np.array(Image.open("x.png"))).tolist() == [[4, 5], [4, 11]]


def test_a_matrix_that_threads_share_is_drawn_whole(ctl, random):
    levels = random.integers(256, size=(601, 503), dtype=np.uint8)
    np.save("x.npy", levels)
    ctl("run", "map", "x", "x=x.npy", "-o", "grey.png")
    ctl("run", "map", "x", "x=x.npy", "--colormap", "#000000,#ff00ff", "-o", "pink.png")
    assert np.array_equal(Image.open("grey.png"), levels)
    assert np.array_equal(Image.open("pink.png"), levels[..., None] * [1, 0, 1])


def peak_of(svg):
    """Where the curve is highest, as a share of its width."""
    curve = re.search(r'id="gnuplot_plot_1".*? d=\'(.*?)\'', svg.read_text(), re.DOTALL)[1]
    points = np.array(re.findall(r"([\d.]+),([\d.]+)", curve), float)
    return (points[points[:, 1].argmin(), 0] - points[0, 0]) / np.ptp(points[:, 0])


@needs_gnuplot
def test_a_spectrum_is_plotted_against_frequency(ctl, folder):
    plot = folder / "x.svg"
    write_wav("tone.wav", 9000 * np.sin(2 * np.pi * 1000 * np.arange(80_000) / 8000))
    ctl("run", "rfft", "tone.wav", "-o", plot)
    assert {"Frequency (Hz)", "Magnitude", " 4000"} <= set(labels_in(plot))
    assert peak_of(plot) == pytest.approx(0.25, abs=0.002)

    np.save("x.npy", np.exp(-2j * np.pi * 0.2 * np.arange(1005)))
    for shift in ([], ["--shift"]):
        ctl("run", "fft", "x.npy", *shift, "-o", plot)
        assert "Frequency (cycles per sample)" in labels_in(plot)
        assert peak_of(plot) == pytest.approx(0.3, abs=0.002)


@needs_gnuplot
def test_other_plots(ctl, folder, random):
    write_wav("stereo.wav", noise(random, (2, 3000), "int16", 3000))
    ctl(
        "run",
        "convolve",
        "stereo.wav",
        "-",
        "--name",
        "'; !touch hacked; '",
        "-o",
        "x.svg",
        input=b"1",
    )
    assert {"Time (s)", "Value", "Channel 2 "} <= set(labels_in(folder / "x.svg"))
    assert not (folder / "hacked").exists()
    for values in [[5], [1, 1], [np.nan] * 3, [1, np.inf, 2j], np.ones((1, 3)), np.eye(700, 1500)]:
        np.save("x.npy", values)
        for name in ("x.svg", "x.png"):
            ctl("run", "ifft", "x.npy", "-o", name)
        assert "Index" in labels_in(folder / "x.svg") or "Row" in labels_in(folder / "x.svg")
        assert Image.open("x.png").size in [(1200, 675), np.shape(values)[::-1]]


def test_an_output_that_cannot_be_written_loses_nothing(ctl, shared, folder):
    np.save("x.npy", np.ones((2, 2, 2)))
    jobs = len(shared.call("list", all=True))
    assert (
        "cannot write an array as .mat"
        in ctl("run", "fft", "x.npy", "-o", "x.mat", status=2).stderr
    )
    assert len(shared.call("list", all=True)) == jobs

    done = ctl("run", "fft", "x.npy", "-o", "x.csv", status=2)
    assert "only .npy" in done.stderr and "is kept" in done.stderr
    (folder / "gpuctl").symlink_to(shutil.which("gpuctl"))
    done = ctl(
        "run", "fft", "-", "-o", "x.png", input=b"1 2", env=os.environ | {"PATH": "."}, status=1
    )
    assert "needs gnuplot" in done.stderr and "is kept" in done.stderr
    assert sorted(os.listdir()) == ["gpuctl", "x.npy"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fft", "usage: gpuctl run fft IN"),
        ("convolve - ", "usage: gpuctl run convolve A B"),
        ("fft - --mode same", "fft does not take --mode"),
        ("pi 10 --axes 0", "pi does not take --axes"),
        ("fft - --axes x", "--axes"),
        ("fft - --n 0", "--n"),
        ("fft - --norm unit", "backward, ortho or forward"),
        ("fft - --rate fast", "--rate"),
        ("fft - --decimal dot", "point or comma"),
    ],
)
def test_wrong_usage(ctl, words, message):
    assert message in ctl("run", *words.split(), input=b"1 2", status=2).stderr


def test_options_reach_the_job(ctl, random):
    x = noise(random, (5, 6), "float64")
    np.save("x.npy", x)
    ctl("run", "rfft", "x.npy", "--axes", "-1,0", "--n", "-1,1K", "--norm", "ortho", "-o", "y.npy")
    assert relative_error(np.load("y.npy"), np.fft.rfftn(x, (6, 1000), (1, 0), "ortho")) < 1e-15
