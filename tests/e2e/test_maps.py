"""The map job: its values, its failures, and its mistakes."""

import json

import numpy as np
import pytest

from arrays import FLOATS, INTEGERS, Failure, noise
from expressions import PADDINGS, Maker, as_computed, shifted
from harness import Refusal
from maps import assert_same, job_of, submit

LIFE = "(n := p[-1,-1]+p[-1,0]+p[-1,1]+p[0,-1]+p[0,1]+p[1,-1]+p[1,0]+p[1,1]) == 3 or p and n == 2"
LEAST, MOST = -(2**63), 2**63 - 1


@pytest.fixture
def run(compute):
    def run(text, **given):
        words, params = job_of(text, **given)
        return compute(*words, **params)

    return run


def pytest_generate_tests(metafunc):
    if "number" in metafunc.fixturenames:
        metafunc.parametrize("number", range(metafunc.config.option.expressions))


@pytest.mark.usefixtures("number")
def test_random_expressions_equal_numpy(run, random):
    maker = Maker(random)
    term = maker.term(5)
    print(term.text, maker.edge, [(a.dtype, a.shape) for a in maker.inputs.values()])
    assert_same(run(term.text, shape=maker.shape, edge=maker.edge, **maker.inputs), term.value)


def test_the_cases_that_others_got_wrong(run):
    assert run("a % b", a=[-7, 7], b=[3, -3]).tolist() == [2, -2]
    assert run("a ** -1.0", a=[2, 4]).tolist() == pytest.approx([0.5, 0.25], rel=1e-15)
    assert run("p*p*p/4+194", p=np.array([10, 255], "uint8")).tolist() == [444, 4145537.75]


def r_pentomino(side):
    cells = np.zeros((side, side), "uint8")
    cells[side // 2 : side // 2 + 3, side // 2 : side // 2 + 3] = [[0, 1, 1], [1, 1, 0], [0, 1, 0]]
    return cells


def test_life_from_the_r_pentomino(run):
    cells = run(LIFE, p=r_pentomino(1024), steps=1103)
    assert (cells.dtype, cells.sum()) == ("uint8", 116)


def chosen_by_row(texts):
    """One expression for many, since each would wait for the compiler."""
    return " else ".join(f"({text}) if i == {row}" for row, text in enumerate(texts)) + " else 0"


def test_precedence_and_literals_are_pythons(run):
    texts = [
        "-2**2 + a", "2**-1 + a", "2**3**2 - a", "a - 3 - 4", "a / 2 * 3", "-a // 3 % 4",
        "1 << a % 3 + 1", "a & 6 | 9 ^ a", "~a + 1", "+-+a", "0 < a <= 7 != a", "not a == 7",
        "a and 5 or 6", "a or 5 and 0", "1 if a < 0 else 2 if a < 5 else 3", "True + True + a",
        "0x1F + 0o17 + 0b101 + 1_000", "1e3 + .5 + 5. + 1E-1", "(b := a + 1) * b", "10**20 / 3",
        "2**63 - 1 - abs(a) > 0", "min(a, 2, 1) + max(a, -1)", "int(a / 2)", "(a + 2j).imag",
        "e if (e := a * 2) > 0 else -e", "(1 if a else 2) if a < 5 else 3", "copysign(a, -0.0 / 2)",
    ]  # fmt: skip
    values = [-7, 0, 3, 7]
    expected = [
        [float(eval(text, {"a": a, "copysign": np.copysign})) for a in values] for text in texts
    ]
    assert run(chosen_by_row(texts), a=values, shape=[len(texts), 4]).tolist() == expected


ANALYTIC = "sqrt exp log log2 log10 sin cos tan sinh cosh tanh abs angle real imag conj"
REAL = "arcsin arccos arctan arcsinh arctanh cbrt exp2 expm1 log1p rint degrees radians sinc"
REAL += " ceil trunc isnan isinf isfinite logical_not"


@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_functions_agree_with_numpy(run, random, dtype):
    a, b = noise(random, 200, dtype), noise(random, 200, dtype)
    texts = ["a == b", "a * b", "a / b", "a ** b", "a ** -3"] + [
        f"np.{name}(a)" for name in ANALYTIC.split()
    ]
    if "float" in dtype:
        a[:6] = [0, -0.0, np.inf, -np.inf, np.nan, 1]
        texts += [f"np.{name}(a)" for name in REAL.split()] + [
            "np.arccosh(1 + a*a)",
            "a // b",
            "a % b",
        ]
        texts += [
            f"np.{name}(a, b)"
            for name in ["arctan2", "hypot", "copysign", "minimum", "logical_xor", "maximum"]
        ]
    result = run(chosen_by_row(texts), a=a, b=b, shape=[len(texts), 200])
    assert result.dtype == dtype
    tolerance = 32 * np.finfo(dtype).eps
    with np.errstate(all="ignore"):
        for text, row in zip(texts, result, strict=True):
            expected = eval(text, {"np": np, "a": a, "b": b})
            np.testing.assert_allclose(row, expected, tolerance, tolerance, err_msg=text)


def test_the_types_of_results(shared):
    def dtype_of(text, **dtypes):
        inputs = {name: np.ones(2, dtype) for name, dtype in dtypes.items()}
        job = submit(shared, text, **inputs)
        return shared.call("cancel", id=job)["array"]["dtype"]

    shared.hold()
    assert dtype_of("p * 2.5 + sqrt(2) + max(0.5, 7.5 % 2)", p="float32") == "float32"
    assert dtype_of("p * (p > 0) * m", p="float32", m="bool") == "float32"
    assert dtype_of("p * float64(2)", p="float32") == "float64"
    assert dtype_of("p * i", p="float32") == "float64"
    assert dtype_of("p * float32(q)", p="float16", q="int8") == "float32"
    assert dtype_of("p * 1j", p="float32") == "complex64"
    assert dtype_of("abs(p)", p="complex64") == "float32"
    assert dtype_of("p + p", p="bool") == "int64"
    assert dtype_of("~(p > 1) & (p != 0)", p="uint8") == "bool"
    assert dtype_of("mean(p)", p="int8") == "float64"
    shared.hold(False)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_every_type_is_read_and_stored(run, random, dtype):
    p = noise(random, (3, 301), dtype)
    if p.dtype.kind in "iu":
        p[0, :2] = np.iinfo(dtype).min, min(np.iinfo(dtype).max, MOST)
    assert_same(run("p[0, 1]", p=p, dtype=dtype, edge="wrap"), np.roll(p, -1, 1))


def test_a_double_is_rounded_only_once_to_float16(run):
    assert run("x", x=[1 + 2**-11 + 2**-30], dtype="float16")[0] == 1 + 2**-10


BORDERS = [LEAST, LEAST + 1, -(2**32), -(2**31), -3037000500, -2, -1, 0, 1, 2, 63, 64, 2**31, MOST]


@pytest.mark.parametrize(
    "text", ["a + b", "a - b", "a * b", "a // b", "a % b", "a ** b", "a << b", "a >> b", "abs(-a)"]
)
def test_integers_are_exact_or_fail(run, text):
    for a in BORDERS:
        for b in BORDERS:
            is_huge = b > 64 and text in ("a ** b", "a << b")
            try:
                expected = eval(
                    text,
                    {
                        "a": a,
                        "b": 64 + b % 2 if is_huge else b if b > -9 or text != "a ** b" else -1,
                    },
                )
            except (ZeroDivisionError, ValueError):
                expected = None
            if isinstance(expected, int) and LEAST <= expected <= MOST:
                assert run(text, a=[a], b=[b]).tolist() == [expected], (a, b)
            else:
                with pytest.raises(Failure, match="overflows|by zero|negative"):
                    run(text, a=[a], b=[b])


def test_narrow_integers_never_wrap(run):
    a = np.array([-(2**31), -1, 1, 2**31 - 1], "int32")
    b = np.array([-128, -1, 1, 127], "int8")[:, None, None]
    texts = [
        "a + b",
        "a * a",
        "-a",
        "abs(a)",
        "a // b",
        "a % b",
        "b << 25",
        "b ** 5",
        "a >> 40",
        "a - 1",
    ]
    text = chosen_by_row(texts).replace("i ==", "j ==")
    result = run(text, a=a, b=b, shape=[4, len(texts), 4])
    for row, text in enumerate(texts):
        expected = eval(text, {"a": a.astype(object), "b": b.astype(object)})
        assert (result[:, row : row + 1] == expected).all(), text


@pytest.mark.parametrize(
    ("text", "given", "reason"),
    [
        ("1 + p*p", {"p": [[1, 2], [2**40, 2**41]]}, "'p*p' overflows int64 at index (1, 0)"),
        ("1 / p", {"p": [1, 0]}, "'1 / p' divides by zero at index (1)"),
        (
            "p / 2",
            {"p": [2, 3], "dtype": "int8"},
            "'p / 2' is fractional or out of range for int8 at index (1)",
        ),
        (
            "p / 2",
            {"p": [2, 256], "dtype": "int8"},
            "'p / 2' is out of range for int8 at index (1)",
        ),
        ("p", {"p": np.array([np.nan]), "dtype": "int64"}, "fractional or out of range"),
        ("p", {"p": np.array([2**63], "uint64")}, "'p' is out of range for int64"),
        (
            "p * 2",
            {"p": np.array([0, 1], "uint8"), "steps": 99},
            "for uint8 at index (1) in step 8",
        ),
        ("p * 2", {"p": [LEAST]}, "overflows"),
        ("p * -2**63", {"p": np.array([1, 2], "int32")}, "overflows int64 at index (1)"),
        ("(-2) ** (2**62 + i)", {"shape": 1}, "overflows"),
        ("where(p, 1 // p, 0) + 7 % p", {"p": [0]}, "'7 % p' divides"),
        ("sum(p)", {"p": [MOST, 1]}, "'sum(p)' overflows int64"),
    ],
)
def test_a_failure_says_what_and_where(run, text, given, reason):
    with pytest.raises(Failure) as failure:
        run(text, **given)
    assert reason in str(failure.value)


def test_a_branch_that_is_not_taken_cannot_fail(run):
    text = "where(b != 0, a // b, -1) + (b and a % b) + (0 if a > 9 else a * a)"
    assert run(text, a=[7, 7, MOST], b=[2, 0, MOST]).tolist() == [53, 48, 1]


def test_reductions(run, random):
    p = noise(random, (70, 3001), "float32") + 1000
    exact = p.astype("float64")
    assert run("sum(p)", p=p)[0] == np.float32(exact.sum())
    assert run("sqrt(mean(p * p))", p=p)[0] == pytest.approx(np.sqrt(np.mean(exact**2)), rel=2e-7)
    assert run("max(-p[0, 1] - 1)", p=p, edge="clamp")[0] == (-p[:, 1:] - 1).max()
    assert run("sum(p)", p=[MOST, MOST, LEAST, LEAST + 5]).tolist() == [3]
    assert run("mean(p)", p=[MOST, MOST]).tolist() == [2.0**63]
    assert run("min(i - 5 * j)", shape=[50_000, 3]).tolist() == [-10]
    assert run("sum(p)", p=np.array([1j, 2, np.inf], "complex64")).tolist() == [np.inf + 1j]
    assert np.isnan(run("min(p)", p=np.array([1, np.nan, 0]))[0])


@pytest.mark.parametrize("edge", PADDINGS)
def test_offsets_far_beyond_the_array(run, random, edge):
    p = noise(random, (7, 300), "int16")
    far = 2_000_000_000
    rows, columns = np.indices(p.shape)
    expected = {
        "zero": 0 * p,
        "wrap": p[(rows + far) % 7, (columns - far) % 300]
        + p[(rows - far) % 7, (columns + far) % 300],
        "clamp": np.full(p.shape, p[-1, 0] + p[0, -1]),
    }[edge] + shifted(p, [-6, 299], edge)
    assert_same(
        run(f"p[{far}, -{far}] + p[-{far}, {far}] + p[-6, 299]", p=p, edge=edge),
        as_computed(expected),
    )


def test_steps_change_the_type_and_shape_of_the_first_input_alone(run):
    result = run("x / 2 + c", x=np.array([8], "uint8"), c=[[1], [2]], steps=3, dtype="float32")
    assert_same(result, np.array([[2.75], [4.5]], "float32"))


def test_a_new_shape_or_float_constant_compiles_nothing(shared):
    def compiles(text, shape):
        job = submit(shared, text, p=np.ones(shape, "float32"))
        assert shared.wait(job)["state"] == "done"
        return "compiled" in shared.events(job)

    compiles("p * 2.5 + p * 0.1 + i", (9,))
    assert not compiles("p * -7.25 + p * -7.25 + i", (1000, 3))
    assert not compiles("p*(2*pi) + p*3 + i", (5, 5, 70))


def test_the_device_keeps_working_through_many_kernels(run):
    for number in [*range(35), 0]:
        assert run(f"i + {number}", shape=2).tolist() == [number, number + 1]


@pytest.mark.parametrize(
    ("marked", "mistake"),
    [
        ("p * §q", "no input 'q'"),
        ("p +§", "expected a number"),
        ("(p + 1§", "or ')'"),
        ("p§)", "no '('"),
        ("p §p", "expected an operator"),
        ("§2p", "needs its *"),
        ("1 + §sine(p)", "no function 'sine'"),
        ("§hypot(p)", "takes 2 arguments"),
        ("p[1§]", "takes 2 offsets"),
        ("p[0, §i]", "whole constant"),
        ("p[0, §2**31]", "2,000,000,000 at most"),
        ("§k", "axis 2"),
        ("1 + (§p ^ 2)", "a power is **"),
        ("np.§max(p, 0)", "takes no axis"),
        ("1 if p §", "or 'else'"),
        ("1 §2 if p else 3", "or 'if'"),
        ("§floor(p * 1j)", "no complex"),
        ("p - §mean(p)", "mixed with elements"),
        ("max(p) - §min(p)", "only one"),
        ("i + §2**63", "overflows int64"),
        ("§i // 0", "divides by zero"),
        ("p > 0 §&& p < 1", "write 'and'"),
        ("p§; }", "no meaning"),
        ("p /§* */ 1", "expected a number"),
        ("p §× 2", "non-ASCII"),
        ("p§\x1b[2J", "no meaning"),
    ],
)
def test_a_mistake_gets_a_caret(shared, folder, marked, mistake):
    np.save(folder / "p.npy", np.ones((2, 2)))
    text = marked.replace("§", "")
    message, shown, caret = shared.ctl(
        "run", "map", text, f"p={folder}/p.npy", status=2
    ).stderr.splitlines()
    assert mistake in message and shown.isprintable()
    assert (
        shown.startswith("  " + text[: marked.index("§")])
        and caret == " " * (2 + marked.index("§")) + "^"
    )


def test_the_limits_of_an_expression(run):
    assert run("+".join(["p"] * 2048), p=[1.0]).tolist() == [2048]
    assert run("+".join(f"(p+{n})**15" for n in range(330)) + " if p else 7", p=[0]).tolist() == [7]
    assert run("+".join(f"p[{9 * n}]" for n in range(400)), p=np.ones(90)).tolist()[::9] == [
        *range(10, 0, -1)
    ]
    assert run("(" * 100 + "i" + ")" * 100, shape=2).tolist() == [0, 1]
    for text, limit in [
        ("1" + " " * 4096, "4,096 characters"),
        ("-" * 101 + "1", "100 deep"),
        ("(" * 4000, "100 deep"),
        ("1 if 1 else " * 300 + "1", "100 deep"),
    ]:
        with pytest.raises(Refusal, match=limit):
            run(text)


@pytest.mark.parametrize(
    ("given", "mistake"),
    [
        (
            {"p": [1, 2], "q": [1, 2, 3]},
            r"q has the shape \(3\), which cannot be broadcast with \(2\)",
        ),
        ({"p": [[1], [2]], "shape": [1, 5]}, "cannot be broadcast to"),
        ({"shape": [2**20, 2**20]}, "2,000,000,000 elements"),
        ({"shape": [0]}, "at least 1"),
        ({"steps": 2}, "needs an input"),
        ({"p": [1], "steps": 5e9}, "4,000,000,000 at most"),
        ({"p": [1], "edge": "mirror"}, "zero, wrap or clamp"),
        ({"a b": [1]}, "an input's name"),
        ({name: [1] for name in "abcdefghm"}, "up to 8"),
    ],
)
def test_bad_options_are_refused(run, given, mistake):
    with pytest.raises(Refusal, match=mistake):
        run("1", **given)


def test_eight_inputs(run):
    inputs = {name: np.full(3000, 10**power) for power, name in enumerate("abcdefgh")}
    assert set(run("a + 2*b + 3*c + 4*d + 5*e + 6*f + 7*g + 8*h", **inputs)) == {87654321}


def test_the_command_line_and_a_file_of_jobs(shared, ctl, folder):
    (folder / "a=b.csv").write_text("1,2,3\n4,5,6\n")
    assert ctl("run", "map", "-p", "p=a=b.csv").stdout == b"-1 -2 -3\n-4 -5 -6\n"
    assert "NAME=IN" in ctl("run", "map", "p", "a.csv", status=2).stderr
    spectrum = int(ctl("submit", "fft", "-", input=b"1 0 0 0").stdout)
    job = {
        "kind": "map",
        "expression": "abs(x) + p",
        "inputs": [f"x=@{spectrum}", "p=one.txt"],
        "shape": [4],
    }
    (folder / "one.txt").write_text("1")
    (folder / "jobs").write_text(json.dumps(job))
    job = int(ctl("submit", "--from", "jobs").stdout)
    shared.wait(job)
    assert ctl("result", job).stdout == b"2.0\n" * 4
