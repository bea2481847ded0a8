"""fft, ifft, rfft and irfft against scipy.fft in a higher precision."""

import numpy as np
import pytest
import scipy.fft

from arrays import FLOATS, INTEGERS, finer, in_any_order, is_single, noise, relative_error
from harness import Refusal, cache_folder

KINDS = ["fft", "ifft", "rfft", "irfft"]
POWERS = [2**bits for bits in range(12, 27)]
PRIMES = [2111, 4099, 10007, 65537, 100003, 1000003, 16777213, 67108859]
SMOOTH = [3**9, 5**7, 7**6, 11**5, 13**5, 44100, 720720, 10**6, 3**15, 10**7, 2**5 * 3**13]


def oracle(kind, x, axes=(-1,), n=None, norm=None, shift=False):
    whole_axes = list(axes[:-1] if "r" in kind else axes)
    if shift and kind[0] == "i" and whole_axes:
        x = scipy.fft.ifftshift(x, whole_axes)
    y = getattr(scipy.fft, kind + "n")(x, s=n, axes=axes, norm=norm, workers=-1)
    return scipy.fft.fftshift(y, whole_axes) if shift and kind[0] != "i" and whole_axes else y


def check(compute, kind, x, **params):
    """Returns the error as a share of its bound."""
    y = compute(kind, x, **params)
    single, real = is_single(x), kind == "irfft"
    assert y.dtype == [["complex128", "float64"], ["complex64", "float32"]][single][real]
    share = relative_error(y, oracle(kind, finer(x, y), **params)) / (1e-6 if single else 3e-15)
    assert share <= 1, (kind, x.dtype, x.shape, params)
    return share


def check_length(compute, random, kind, length, precision, batch=()):
    points = length // 2 + 1 if kind == "irfft" else length
    dtype = f"float{precision}" if kind == "rfft" else f"complex{2 * precision}"
    return check(compute, kind, noise(random, (*batch, points), dtype), n=[length])


def report(what, precision, shares):
    print(f"{what}: worst error {max(shares) * (1e-6 if precision == 32 else 3e-15):.2g}")


@pytest.mark.parametrize("precision", [32, 64])
def test_every_length_to_2100_and_none_compiles(compute, random, precision):
    programs = set(cache_folder().glob("gpud/*"))
    shares = [
        check_length(compute, random, kind, length, precision, batch=(3,))
        for length in range(1, 2101)
        for kind in (KINDS if length <= 64 else [random.choice(KINDS)])
    ]
    report(f"1 to 2,100 points in {precision} bits", precision, shares)
    assert set(cache_folder().glob("gpud/*")) == programs


def pytest_generate_tests(metafunc):
    if "long_length" in metafunc.fixturenames:
        longest = 2**metafunc.config.option.longest
        metafunc.parametrize("long_length", [n for n in POWERS + SMOOTH + PRIMES if n <= longest])


@pytest.mark.parametrize("precision", [32, 64])
def test_long_transforms(compute, random, long_length, precision):
    kinds = KINDS if long_length < 2**16 else ["fft", random.choice(KINDS[1:])]
    shares = [check_length(compute, random, kind, long_length, precision) for kind in kinds]
    report(f"{long_length:,} points in {precision} bits", precision, shares)


@pytest.mark.parametrize("kind", KINDS)
def test_any_type_axes_lengths_norm_and_shift(compute, random, kind):
    for trial in range(240):
        rank = trial % 8 + 1
        longest = max(3, int(40000 ** (1 / rank)) // (10 if rank == 1 else 1))
        shape = random.integers(1, longest, rank, endpoint=True)
        dtype = random.choice(INTEGERS + FLOATS[: 3 if kind == "rfft" else 5] * 3)
        axes = random.permutation(rank)[: random.integers(1, rank, endpoint=True)]
        params = {
            "axes": (axes - rank * random.integers(2, size=len(axes))).tolist(),
            "norm": random.choice([None, "backward", "ortho", "forward"]),
            "shift": bool(random.integers(2)),
        }
        if random.integers(2) or (kind == "irfft" and shape[axes[-1]] == 1):
            params["n"] = random.integers(1, longest + 2, len(axes)).tolist()
        check(compute, kind, in_any_order(random, noise(random, shape, dtype)), **params)


@pytest.mark.parametrize("shape", [(5000, 3), (3, 5003, 5), (70000, 2), (100000, 17), (2, 2**15)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_long_axes_among_short_ones(compute, random, shape, dtype):
    for axis in range(len(shape)):
        for kind in KINDS:
            check(compute, kind, noise(random, shape, dtype), axes=[axis])


def test_lengths_without_axes_go_with_the_last_ones(compute, random):
    x = noise(random, (3, 6, 5), "float64")
    assert relative_error(compute("fft", x, n=[4, -1]), scipy.fft.fftn(x, s=(4, 5))) < 1e-15
    assert relative_error(compute("irfft", x), scipy.fft.irfft(x)) < 1e-15


def test_cases_that_others_got_wrong(compute):
    assert compute("irfft", np.array([4 + 9j, 0, 7j]), n=4).tolist() == [1, 1, 1, 1]
    cube = compute("fft", np.arange(1, 9).reshape(2, 1, 2, 2), axes=[2, 3])
    assert cube.ravel().tolist() == [10, -2, -4, 0, 26, -2, -4, 0]
    np.testing.assert_allclose(compute("fft", np.ones(17)), [17] + [0] * 16, atol=1e-13)


def test_a_nan_stays_in_its_own_line(compute, random):
    for length in (64, 67):
        x = noise(random, (20, length), "float32")
        x[7, 3] = np.nan
        assert np.isnan(compute("rfft", x)).any(axis=1).nonzero()[0].tolist() == [7]


@pytest.mark.parametrize(
    ("kind", "params", "words"),
    [
        ("fft", {"axes": [2]}, "there is no axis 2"),
        ("fft", {"axes": [1, -1]}, "axis 1 is given twice"),
        ("fft", {"axes": [0], "n": [2, 2]}, "2 lengths for 1 axis"),
        ("fft", {"n": [2, 2, 2]}, "3 lengths for 2 axes"),
        ("fft", {"n": 0}, "at least 1"),
        ("fft", {"n": 2**62}, "too large"),
        ("fft", {"n": 499999993}, "too large"),
        ("fft", {"norm": "unit"}, "backward, ortho or forward"),
        ("fft", {"mode": "same"}, "no parameter 'mode'"),
        ("rfft", {}, "use fft"),
        ("irfft", {}, "needs n"),
    ],
)
def test_refusals(compute, kind, params, words):
    with pytest.raises(Refusal, match=words):
        compute(kind, np.ones((3, 1), "complex64"), **params)
