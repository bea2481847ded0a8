"""Tables as people save them. Convolving with [1] gives back what was read."""

import io

import numpy as np
import pytest

CLEAN = "time,volts\n0,1.5\n0.001,-2.25\n0.002,1234.5\n0.003,4\n"
MATRIX = [[0, 1.5], [0.001, -2.25], [0.002, 1234.5], [0.003, 4]]
VOLTS = [row[1] for row in MATRIX]
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n \n,\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "decimal commas in quotes": each_line(GERMAN, lambda line: f'"{line}"'.replace(";", '","')),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": each_line(CLEAN, lambda line: "  " + line.replace(",", "   ") + " "),
    "spaces and tabs": CLEAN.replace(",", " \t", 2).replace(",", " "),
    "commas and spaces": CLEAN.replace(",", ", "),
    "commas and tabs": CLEAN.replace(",", ",\t"),
    "quotes": each_line(CLEAN, lambda line: f'"{line}"'.replace(",", '","')),
    "a delimiter at the end": each_line(CLEAN, lambda line: line + ","),
    "title": 'Run 12 of "the" test, on 2024-03-01\n\n' + CLEAN,
    "metadata": "Rate,1000\nPoints,4\nOperator,Jo\n" + CLEAN,
    "excel's sep": "sep=;\n" + GERMAN,
    "units": CLEAN.replace("volts\n", "volts\ns,V\n"),
    "a header over two lines": '"the\nclock",volts\n' + BODY,
    "comments": "# made by a script\n# " + CLEAN.replace("-2.25\n", "-2.25\n# 7,7\n% note\n"),
    "capitals": CLEAN.upper(),
    "exponents": "time,volts\n0e0,+15E-1\n1e-3,-.225e1\n2.0e-03,1.2345e+3\n3e-3,4.\n",
}


@pytest.fixture
def read(shared, folder):
    def read(text, selector="", *options, rank=1, status=0):
        (folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        np.save(folder / "one.npy", np.ones((1,) * rank, int))
        words = ["run", "convolve", "t.csv" + selector, "one.npy", "-o", "out.npy", *options]
        done = shared.ctl(*words, *["--axes", 0] * (rank == 2), cwd=folder, status=status)
        return done.stderr if status else np.load(folder / "out.npy")

    return read


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_variant_reads_as_the_clean_table(read, name):
    assert read(SAME_AS_CLEAN[name], rank=2).tolist() == MATRIX
    assert read(SAME_AS_CLEAN[name], ":volts").tolist() == VOLTS
    assert read(SAME_AS_CLEAN[name], ":2").tolist() == VOLTS


@pytest.mark.parametrize(
    ("text", "selector", "expected"),
    [
        ("1\n2\n\n3\n", "", [1, 2, 3]),
        ("1,2,3", "", [1, 2, 3]),
        ("1 2 3", "", [1, 2, 3]),
        ("7", "", [7]),
        ("\ufeff1\n2\n", "", [1, 2]),
        ("9007199254740993\n-9223372036854775808\n", "", [9007199254740993, -(2**63)]),
        ("1\n1e3\n", "", [1.0, 1000.0]),
        ("1\n2.0\n99999999999999999999\n", "", [1.0, 2.0, 1e20]),
        (
            "1\n2.5\n1+2j\n-3j\n(1-1e1j)\n(2+-3j)\n4+5i\n",
            "",
            [1, 2.5, 1 + 2j, -3j, 1 - 10j, 2 - 3j, 4 + 5j],
        ),
        ("nan\nInf\n-infinity\n1\n", "", [np.nan, np.inf, -np.inf, 1]),
        ("Experiment 3\n1.5\n2\n", "", [1.5, 2]),
        ("A title\n\nChannel 1\n1.5\n2\n", ":Channel 1", [1.5, 2]),
        ("A title\n\u7535\u538b\n1.5\n2\n", ":\u7535\u538b", [1.5, 2]),
        ("A title\nch1\n1.5\n2\n", "", [1.5, 2]),
        ("1,234;2,345\n3,456;4,567\n", ":1", [1.234, 3.456]),
        ("1.234,2.345\n3.456,4.567\n", ":1", [1.234, 3.456]),
        ("0.5;1.234\n1.5;2.345\n", ":2", [1.234, 2.345]),
        (",a\n,1\n,2\n", "", [1, 2]),
        (",a\n0,5\n1,6\n", ":a", [5, 6]),
        ("when,v\n2024-01-01 10:00,1\n5 Jan 2024,7\n", ":v", [1, 7]),
        ('id,v\n"#12",1\n"a,\n""b""",2\n', ":v", [1, 2]),
        (
            "a;b\n1,5;10\n#NV;20\n#WERT!;30\n####;40\n#2,5;0\n2,5;50\n3,5;60\n",
            ":b",
            [10, 20, 30, 40, 50, 60],
        ),
        ('"x" "y"\n"1" 1.5 10\n"2" 2.5 20\n', ":x", [1.5, 2.5]),
        (",0\n0,1.5\n1,2.5\n", ":2", [1.5, 2.5]),
        ("x\ty\n1 234\t5\n2 345\t6\n", ":2", [5, 6]),
        ("Experiment\nChannel 1\n1.5\n2.5\n", "", [1.5, 2.5]),
        ("1.0D+00\n2.5d-1\n", "", [1, 0.25]),
        ("#######\n" + "# c\n" * 1500 + "# t,v\n0,5\n1,6\n", ":v", [5, 6]),
        ("day,v\nMon,1\nTue,2\n# Total,3\n", ":v", [1, 2]),
        ("t,diff,v\n0,,5\n1,NA,6\n2,1,7\n3,1,8\n", ":v", [5, 6, 7, 8]),
        ("v,note\n1,\n2,see 12\n3\n", ":v", [1, 2, 3]),
        ("t,U: out\n0,5\n1,6\n", ":U: out", [5, 6]),
        ("t,\xb5V\n0,5\n1,6\n".encode("latin-1"), ":2", [5, 6]),
    ],
)
def test_what_is_read(read, text, selector, expected):
    np.testing.assert_equal(read(text, selector).dtype, np.array(expected).dtype)
    np.testing.assert_array_equal(read(text, selector), expected)


@pytest.mark.parametrize(
    ("text", "selector", "message"),
    [
        (CLEAN, "", "t.csv: it has 2 columns; pick one"),
        ("1,5\n2,25\n", "", "--decimal comma"),
        (
            "1,5\n2\n3,25\n",
            "",
            "line 2: it has 1 cell, but line 1 has 2; if the commas are decimal",
        ),
        ("1,2,3\r\n\r\n4,5\r\n6,7,8\r\n", ":1", "t.csv, line 3: it has 2 cells, but line 1 has 3"),
        ("4,5\n1,2,3\n6,7,8\n", ":1", "line 1: it has 2 cells, but line 2 has 3"),
        (CLEAN.replace("1234.5", "1,234.5"), ":2", "line 4: it has 3 cells"),
        (
            CLEAN.replace("1234.5", '"1,234.5"'),
            ":2",
            "line 4: '1,234.5' in column 2 is not a number",
        ),
        (CLEAN.replace("-2.25", "oops"), ":2", "line 3: 'oops' in column 2 is not a number"),
        (CLEAN.replace("-2.25", "(2.25)"), ":2", "line 3: '(2.25)'"),
        (CLEAN.replace("-2.25", "\u22122.25"), ":2", "line 3: '\u22122.25'"),
        (CLEAN.replace("-2.25", "0x10"), ":2", "line 3: '0x10'"),
        (CLEAN.replace("-2.25", "1e999"), ":2", "line 3: '1e999'"),
        (CLEAN.replace("-2.25", ""), ":2", "line 3: column 2 is empty"),
        (CLEAN.replace("1.5", "#DIV/0!"), ":2", "line 2: '#DIV/0!'"),
        (CLEAN.replace("1.5", "oops"), ":1", "line 2: cannot tell whether this is a header"),
        (CLEAN + "total\n", ":2", "line 6: 'total' is no row of numbers"),
        ("Rate,1000\n" + BODY, ":2", "line 1: cannot tell"),
        ("0 1.5 # start\n1 2.5\n2 3.5\n", ":2", "line 1: it has 4 cells"),
        ("t,a,b\n12:00,1.5\n12:01,1.5,2.5\n12:02,1.5,2.5\n", ":a", "line 2: it has 2 cells"),
        ("name v\nNew York 2\nParis 4\nRome 5\n", ":v", "line 2: it has 3 cells"),
        ('name,v\n5" disk,2\nParis,4\n', ":v", "line 2: a quote"),
        ("t\ta\tb\n" + "0\t\t99.5\n1\t1.5\t\n" * 3, ":2", "line 2: column 2 is empty"),
        ("Wert\n1,5\n2,25\n", ":1", "line 2: the commas may part two columns"),
        ("1,5\n2,05\n", ":1", "line 1: the commas may part two columns"),
        ("day,v\nMon,1\n#Tue,9\nWed,3\n", ":v", "line 3: this may be a comment or a label"),
        ("day,v\n#Mon,1\nTue,9\nWed,3\n", ":v", "line 2: this may be a comment or a label"),
        ('x\n""\n1.5\n2.5\n', "", "line 2: column 1 is empty"),
        ("day,v\n2024-01-01,ERR\n2024-01-02,ERR\n2024-01-03,1\n", ":v", "line 2: cannot tell"),
        ("v\nn/a\n1\n2\n", "", "line 2: 'n/a'"),
        ("v\n#N/A\n1\n2\n", "", "line 2: '#N/A'"),
        ("v\nabout 5\n1\n2\n", "", "line 2: cannot tell"),
        ("about 1.5\n1.5\n2.5\n", "", "line 1: cannot tell"),
        ("\uff11\n1\n2\n", "", "line 1: cannot tell"),
        ("day,v\nMon,\nTue,1\nWed,2\n", ":v", "line 2: column 2 is empty"),
        ("day,v\nMon,1\nTue,2\nTotal:,3\n", ":v", "line 4: 'Total:' does not look like data"),
        (CLEAN + "Summe,1237.75\n", ":2", "line 6: 'Summe' does not look like data"),
        ("t\tv\n0\t\n1\t\n", "", "line 2: column 2 is empty"),
        ("1.5V\n1\n2\n", "", "line 1: cannot tell"),
        ("a,1\nb,2\n", "", "line 1: 'a' in column 1 is not a number; pick a column"),
        ('1,x\n2,"5" disk\n3,y\n4,z\n', ":1", "line 2: a quote is out of place"),
        ('1,x\n2,y\n3,"z\n4,w\n', ":1", "line 3: a quote is out of place, or never closed"),
        ("1,5;1\n2.5;2\n", ":1", "line 1: a number has a comma, but one in line 2 has a point"),
        (
            "1.234;1\n950;2\n",
            ":1",
            "line 1: a number like 1.234 may be a fraction or have thousands",
        ),
        ('950\n"1,234"\n', "", "line 2: a number like 1,234"),
        ("0,5\t1.234\n1,5\t2.345\n", ":2", "line 1: a number like 1.234"),
        ("1\n99999999999999999999\n", "", "line 2: an integer does not fit int64"),
        ("time,volts\n", ":2", "line 1: 'time,volts' is no row of numbers"),
        (" \n\n", "", "t.csv: it is empty"),
        (CLEAN.encode("utf-16"), ":2", "UTF-16"),
        (CLEAN, ":amps", "no column 'amps'; its header has 'time', 'volts'"),
        (BODY, ":amps", "no header"),
        ("a,b\nx,1,2\ny,3,4\n", ":b", "line 1: the header has 2 names for 3 columns"),
        ("v,v\n1,2\n", ":v", "2 columns are named 'v'"),
        (CLEAN, ":3", "no column 3; they count from 1 to 2"),
        (CLEAN, ":0", "no column 0"),
        ("1\n\x1b[2J\n2\n", "", "line 2: '?[2J'"),
    ],
)
def test_what_is_refused(read, text, selector, message):
    assert message in read(text, selector, status=2)


def test_the_decimal_mark_can_be_given(read):
    assert read("v\n1,5\n2\n3,250\n", "", "--decimal", "comma").tolist() == [1.5, 2, 3.25]
    assert read("1.234;1\n950;2\n", ":1", "--decimal", "point").tolist() == [1.234, 950]
    assert "the decimal mark is the comma" in read("1.234;1\n", "", "--decimal", "comma", status=2)


def test_a_table_that_several_threads_read(read, random):
    values = random.integers(-(10**6), 10**6, 200_000).tolist()
    rows = [f'{value},"line\n{value}"\r\n' for value in values]
    assert read("".join(rows), ":1").tolist() == values
    assert read("".join(rows) + "0.5,x\n1j,y", ":1").tolist() == [*values, 0.5, 1j]
    assert read("0.5,x\n" + "".join(rows), ":1").tolist() == [0.5, *values]
    assert read(",".join(map(str, values))).tolist() == values
    assert "line 400001: 'end'" in read("".join(rows) + "end,x\n", ":1", status=2)


def test_standard_input(shared):
    assert shared.ctl("run", "fft", "-", input=b"1 2 3 4").stdout == b"10+0j\n-2+2j\n-2+0j\n-2-2j\n"
    done = shared.ctl("run", "irfft", "-:2", "--n", 2, input=b"f,x\n0,4\n1,2\n")
    assert done.stdout == b"3.0\n1.0\n"


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64", "complex64", "complex128"])
def test_text_reads_back_to_the_same_values(shared, folder, random, dtype):
    values = np.frombuffer(random.bytes(60_000 * np.dtype(dtype).itemsize), dtype).reshape(-1, 3)
    values = values[np.isfinite(values).all(axis=1)]
    np.save(folder / "x.npy", values)
    np.save(folder / "one.npy", np.ones((1, 1), dtype))
    job = int(shared.ctl("submit", "convolve", "x.npy", "one.npy", cwd=folder).stdout)
    shared.wait(job)
    text = shared.ctl("result", job).stdout
    np.testing.assert_array_equal(np.loadtxt(io.BytesIO(text), dtype), values)
    for name in ("x.csv", "x.tsv", "x.txt"):
        shared.ctl("result", job, "-o", name, cwd=folder)
        shared.ctl("run", "convolve", name, "one.npy", "--axes", 0, "-o", "y.npy", cwd=folder)
        np.testing.assert_array_equal(np.load(folder / "y.npy").astype(dtype), values)
