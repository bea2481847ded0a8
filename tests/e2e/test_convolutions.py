"""convolve and correlate against scipy.signal, and against Python's integers."""

import numpy as np
import pytest
import scipy.signal

from arrays import FLOATS, INTEGERS, Failure, finer, in_any_order, is_single, noise
from harness import Refusal

MODES = ["full", "same", "valid"]
METHODS = ["auto", "direct", "fft"]
every_method = pytest.mark.parametrize("method", METHODS)


def by_definition(a, b):
    """The full convolution, of any type, with only the products that exist."""
    if a.size > b.size:
        a, b = b, a
    full = np.zeros(np.add(a.shape, b.shape) - 1, np.result_type(a, b))
    with np.errstate(invalid="ignore"):
        for index in np.ndindex(a.shape):
            full[tuple(slice(i, i + n) for i, n in zip(index, b.shape, strict=True))] += (
                a[index] * b
            )
    return full


def by_big_integers(a, b):
    """Of long rows: each becomes one integer, with 256 bits for an element."""

    def pack(row):
        above = b"".join((int(x) + 2**64).to_bytes(32, "little") for x in row)
        return int.from_bytes(above, "little") - offsets(len(row), 2**64)

    def offsets(count, offset):
        return int.from_bytes(offset.to_bytes(32, "little") * count, "little")

    count = len(a) + len(b) - 1
    data = (pack(a) * pack(b) + offsets(count, 2**255)).to_bytes(32 * count, "little")
    return [int.from_bytes(data[i : i + 32], "little") - 2**255 for i in range(0, len(data), 32)]


def assert_within_bound(result, expected, a, b):
    """The fft method's bound (docs/arrays.md), which on noise the direct one keeps too."""
    unit = 2.0**-24 if is_single(result) else 2.0**-53
    norms = [np.sqrt(np.sum(np.abs(finer(x, result)) ** 2)) for x in (a, b)]
    assert result.shape == expected.shape
    assert np.max(np.abs(result - expected)) <= 32 * unit * norms[0] * norms[1]


def random_shapes(random, rank, mode):
    a, b = random.integers(1, {1: 1500, 2: 40, 3: 12}[rank], (2, rank), endpoint=True)
    if random.integers(2):
        b = b // 8 + 1
    if mode == "valid":
        a, b = np.maximum(a, b), np.minimum(a, b)
    return (a, b) if random.integers(2) else (b, a)


@every_method
@pytest.mark.parametrize("kind", ["convolve", "correlate"])
def test_any_type_shape_and_mode(compute, random, kind, method):
    for trial in range(180):
        mode, shapes = MODES[trial % 3], random_shapes(random, trial // 3 % 3 + 1, MODES[trial % 3])
        dtypes = random.choice([INTEGERS, FLOATS, INTEGERS + FLOATS][trial // 9 % 3], 2)
        a, b = (
            in_any_order(random, noise(random, *given))
            for given in zip(shapes, dtypes, strict=True)
        )
        result = compute(kind, a, b, mode=mode, method=method)
        oracle = getattr(scipy.signal, kind)
        if set(dtypes) <= set(INTEGERS):
            assert result.dtype == np.int64
            expected = oracle(a.astype("int64"), b.astype("int64"), mode, "direct")
            np.testing.assert_array_equal(result, expected)
        else:
            assert result.dtype == np.result_type(a.dtype, b.dtype, np.float32)
            expected = oracle(finer(a, result), finer(b, result), mode, "direct")
            assert_within_bound(result, expected, a, b)


@every_method
def test_any_choice_of_axes(compute, random, method):
    for trial in range(240):
        rank, mode = trial % 5 + 1, random.choice(MODES)
        axes = random.permutation(rank)[: random.integers(1, min(rank, 3), endpoint=True)].tolist()
        shapes = np.sort(random.integers(1, [200, 50, 12, 7, 5][rank - 1], (2, rank)), axis=0)
        shapes = shapes[random.permutation(2)]
        for axis in set(range(rank)) - set(axes):
            shapes[:, axis] = np.where(random.integers(3, size=2), shapes[0, axis], 1)
        dtype = random.choice(["int16", "float32", "complex128"])
        a, b = (in_any_order(random, noise(random, shape, dtype)) for shape in shapes)
        kind = random.choice(["convolve", "correlate"])
        result = compute(kind, a, b, mode=mode, method=method, axes=axes)
        turned = np.flip(b, axes).conj() if kind == "correlate" else b
        expected = scipy.signal.fftconvolve(finer(a, result), finer(turned, result), mode, axes)
        assert_within_bound(result, expected, a, b)


@pytest.mark.parametrize("dtype", ["float32", "complex64", "float64", "int16"])
@pytest.mark.parametrize(
    "shapes",
    [
        [(300_001,), (64,)],
        [(4096,), (500_000,)],
        [(100_000,), (90_001,)],
        [(700, 900), (31, 17)],
        [(5000, 3), (100, 2)],
        [(70, 150, 130), (5, 7, 9)],
    ],
)
def test_large_inputs(compute, random, shapes, dtype):
    a, b = (noise(random, shape, dtype) for shape in shapes)
    for method in ["auto", "fft"]:
        mode = random.choice(MODES)
        result = compute("convolve", a, b, mode=mode, method=method)
        expected = scipy.signal.fftconvolve(finer(a, result), finer(b, result), mode)
        assert_within_bound(result, expected, a, b)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_fft_bound_holds_for_steady_and_periodic_inputs(compute, dtype):
    for shape in (np.ones_like, np.cos):
        a, b = (shape(np.arange(length) * 0.01).astype(dtype) for length in (100_000, 30_001))
        result = compute("convolve", a, b, method="fft")
        assert_within_bound(
            result, scipy.signal.fftconvolve(finer(a, result), finer(b, result)), a, b
        )


@pytest.mark.parametrize("dtype", ["float32", "complex64", "float64"])
def test_the_direct_bound_holds_at_each_output(compute, random, dtype):
    a, b = (
        (noise(random, n, dtype) * 10 ** random.uniform(-9, 9, n)).astype(dtype) for n in (900, 70)
    )
    result = compute("convolve", a, b, method="direct")
    terms = np.convolve(np.ones(len(a)), np.ones(len(b)))
    unit = np.finfo(dtype).eps / 2 * (2 if dtype == "complex64" else 1)
    errors = np.abs(result - np.convolve(finer(a, result), finer(b, result)))
    assert np.all(errors <= (terms + 2) * unit * np.convolve(np.abs(a), np.abs(b)))


@pytest.mark.parametrize(("dtype", "taps"), [("float32", 100_000), ("int8", 5000)])
def test_a_direct_convolution_of_many_launches(compute, random, dtype, taps):
    a, b = (noise(random, n, "int8", 3).astype(dtype) for n in (200_000, taps))
    expected = np.rint(scipy.signal.fftconvolve(a.astype(float), b.astype(float)))
    np.testing.assert_array_equal(compute("convolve", a, b, method="direct"), expected)


@pytest.mark.parametrize("dtype", ["complex64", "int8"])
def test_more_blocks_than_are_transformed_at_a_time(compute, random, dtype):
    a, b = noise(random, (2, 9_000_000), dtype), np.zeros((1, 700), dtype)
    b[0, [0, 699]] = 1, -2
    result = compute("convolve", a, b, mode="valid", method="fft", axes=[1])
    expected = a[:, 699:].astype(result.dtype) - 2 * a[:, :-699].astype(result.dtype)
    assert np.max(np.abs(result - expected)) < 1e-4


@every_method
def test_integers_of_every_width_equal_pythons(compute, random, method):
    for bits in range(1, 63, 3):
        lengths = random.integers(1, 6000, 2)
        spare = max(0, 62 - bits - int(min(lengths)).bit_length() // 2 - 3)
        a, b = (
            noise(random, n, "int64", 2**k)
            for n, k in zip(lengths, (min(bits, 53), spare), strict=True)
        )
        assert compute("convolve", a, b, method=method).tolist() == by_big_integers(a, b)


@every_method
@pytest.mark.parametrize("bits", [35, 45, 55, 62])
def test_huge_products_that_cancel(compute, random, method, bits):
    half = noise(random, 300, "int64", 2**bits)
    steps = 2**bits + random.integers(2, size=700) * (bits < 60)
    taps = np.concatenate([half, -half])
    expected = by_big_integers(steps, taps)[599:700]
    assert compute("convolve", steps, taps, mode="valid", method=method).tolist() == expected


def test_sums_that_need_every_prime(compute):
    """Their bound is beyond 2^148, and they come back to 2^63 - 1."""
    a, b = np.full(2**22 + 1, 2**64 - 1, "uint64"), np.full(2**22 + 1, 2**63 - 1)
    a[-1], b[2**21 + 1 :] = 1, -(2**63 - 1)
    assert compute("convolve", a, b, mode="valid", method="fft").tolist() == [2**63 - 1]


@every_method
def test_the_very_ends_of_int64(compute, method):
    def product(a, b, dtype="int64"):
        return compute("convolve", np.array(a, dtype), np.array(b), method=method).tolist()

    assert product([2**62, 2**62 - 1], [1, 1]) == [2**62, 2**63 - 1, 2**62 - 1]
    assert product([2**32], [-(2**31)]) == [-(2**63)]
    assert product([2**63], [-1], "uint64") == [-(2**63)]
    for a, b, index in [
        ([2**32], [2**31], "0"),
        ([-(2**63)], [-1], "0"),
        ([5, -(2**62), -(2**62) - 1], [1, 1], "2"),
        ([2**62], [0, 4], "1"),
        ([[1, 1, 2**62], [1, 1, 1]], [[1], [2**62]], "1, 2"),
    ]:
        with pytest.raises(Failure, match=rf"index \({index}\) does not fit int64"):
            product(a, b)


@every_method
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_nan_and_infinity_spoil_only_what_they_touch(compute, random, method, dtype):
    for trial in range(45):
        a, b = (noise(random, n, dtype) for n in random_shapes(random, trial % 3 + 1, "full"))
        if trial % 2:
            a, b = np.abs(a), np.abs(b)
        for x in [[a], [b], [a, b]][trial // 3 % 3]:
            x.flat[random.integers(x.size, size=3)] = random.choice([np.nan, np.inf, -np.inf, 0], 3)
        result, expected = compute("convolve", a, b, method=method), by_definition(a, b)
        np.testing.assert_allclose(result, expected, atol=1e-3 if is_single(a) else 1e-11)


@every_method
def test_a_complex_nan_or_infinity_gives_nan(compute, random, method):
    a, b = noise(random, 5000, "complex64"), noise(random, 300, "complex64")
    a[1000], a[3000] = complex(1, np.nan), np.inf
    spoilt = np.isnan(compute("convolve", a, b, method=method)).nonzero()[0]
    assert spoilt.tolist() == [*range(1000, 1300), *range(3000, 3300)]


@pytest.mark.parametrize("lengths", [(400_000, 4096), (4096, 400_000), (60_000, 50_000)])
def test_a_spike_harms_no_output_that_it_does_not_touch(compute, random, lengths):
    a, b = (noise(random, length, "float32") for length in lengths)
    long, short = (a, b) if len(a) > len(b) else (b, a)
    long[30_000] = long[35_000] = 0
    calm = scipy.signal.fftconvolve(a.astype(float), b.astype(float))
    usual_error = np.max(np.abs(compute("convolve", a, b) - calm))

    long[30_000], long[35_000] = 1e9, -1e25
    expected = calm.copy()
    expected[30_000 : 30_000 + len(short)] += 1e9 * short.astype(float)
    expected[35_000 : 35_000 + len(short)] -= 1e25 * short.astype(float)
    errors = np.abs(compute("convolve", a, b) - expected)
    assert max(errors[:30_000].max(), errors[35_000 + len(short) :].max()) <= 2 * usual_error
    assert errors[30_000:35_000].max() <= 1e9 * 1e-5
    assert errors.max() <= 1e25 * 1e-5


@pytest.mark.parametrize("ordinary_taps", [2000, 20_000])
def test_spikes_among_the_taps_do_no_more_harm(compute, random, ordinary_taps):
    a, b = noise(random, 100_000, "float32"), np.zeros(40_000, "float32")
    b[:ordinary_taps] = noise(random, ordinary_taps, "float32")
    calm = scipy.signal.fftconvolve(a.astype(float), b.astype(float))
    b[30_000], b[-1] = 1e9, 1e25
    result = compute("convolve", a, b)
    assert np.abs(result[:30_000] - calm[:30_000]).max() < 1e-3
    assert np.abs(result[30_000:39_999] - 1e9 * a[:9999]).max() < 1e9 * 1e-5


def test_silence_around_a_click_stays_silent(compute, random):
    a, b = np.zeros(100_000, "float32"), noise(random, 3000, "float32")
    a[50_000] = 1e9
    touched = compute("convolve", a, b, method="fft").nonzero()[0]
    assert (touched.min(), touched.max()) == (50_000, 52_999)


@every_method
@pytest.mark.parametrize("scales", [(1e36, 1e-36), (1e-37, 1e30), (1e36, 1), (1e-18, 1e-15)])
def test_numbers_near_the_ends_of_their_range(compute, random, method, scales):
    a, b = (
        np.float32(s) * noise(random, n, "float32")
        for s, n in zip(scales, (20_000, 300), strict=True)
    )
    expected = np.convolve(a.astype(float), b.astype(float))
    assert_within_bound(compute("convolve", a, b, method=method), expected, a, b)


@every_method
def test_cases_that_others_got_wrong(compute, method):
    def run(kind, a, b, dtype=None, **params):
        return compute(kind, np.array(a, dtype), np.array(b, dtype), method=method, **params)

    def close(result, expected):
        np.testing.assert_allclose(result, expected, atol=1e-14)

    valid = run("correlate", [10, 10, 5, 10, 5, 7], [7, 10, 9], mode="valid")
    assert valid.tolist() == [215, 210, 180, 183]
    assert run("convolve", [200, 200], [200, 200], "int16").tolist() == [40000, 80000, 40000]
    assert run("convolve", [94906267], [94906267]).tolist() == [9007199515875289]
    close(run("convolve", [1, 2], [0.25, 0.5]), [0.25, 1, 1])
    close(run("convolve", [1, np.nan, 3, 4, 5], [1, 1]), [1, np.nan, np.nan, 7, 9, 5])
    assert run("convolve", [1, 2], [1, 2, 3, 4], mode="same").tolist() == [4, 7]
    assert run("correlate", [1, 2], [1, 2, 3, 4], mode="valid").tolist() == [11, 8, 5]
    close(run("correlate", [1j, 2], [1j, 1]), [1j, 3, -2j])


@pytest.mark.parametrize(
    ("shapes", "params", "words"),
    [
        ([(3,), (3, 3)], {}, "as many dimensions"),
        ([(3, 2), (2, 3)], {"mode": "valid"}, "at least as large"),
        ([(3, 2), (2, 2)], {"axes": 1}, "axis 0 is not convolved"),
        ([(2, 2, 2, 2)] * 2, {}, "at most 3 axes"),
        ([(50_000, 1), (1, 50_000)], {}, "too large"),
        ([(3,), (3,)], {"mode": "wrap"}, "full, same or valid"),
        ([(3,), (3,)], {"method": "fast"}, "auto, direct or fft"),
        ([(3,)], {}, "a list of 2"),
    ],
)
def test_refusals(compute, shapes, params, words):
    with pytest.raises(Refusal, match=words):
        compute("convolve", *(np.ones(shape, "float32") for shape in shapes), **params)
