#!/usr/bin/env python3
"""Times array jobs from file to file through each interface, beside scripts that do the same.

Each run gets a new input, which is in the page cache, and a name for its output that is not in use.
A row whose length is given as a prime gets a new prime each run. Every result of `gpuctl run` is
compared with the SciPy script's.
"""

import argparse
import importlib.util
import math
import statistics
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rig import Daemon

RUNS = 3
random = np.random.default_rng()

LOAD = {
    ".npy": "np.load({!r})",
    ".csv": "np.loadtxt({!r}, delimiter=',', skiprows=1, usecols=1)",
    ".wav": "__import__('scipy.io.wavfile').io.wavfile.read({!r})[1].T / 32768",
}
SCRIPTS = {
    "SciPy": "import numpy as np, scipy.{module} as m; np.save({output!r}, m.{call}({inputs}))",
    "CuPy": "import numpy as np, cupy, {cupy_module} as m;"
    "np.save({output!r}, m.{call}(*map(cupy.asarray, [{inputs}])).get())",
}


@dataclass
class Row:
    name: str
    kind: str
    make: Callable[[Path], list[Path]]


def save(path: Path, shape: int | tuple[int, ...], dtype: str) -> Path:
    values: Any = random.standard_normal(shape, dtype=np.float32) * 100
    if dtype.startswith("complex"):
        values = values + 1j * random.standard_normal(shape, dtype=np.float32)
    np.save(path, values.astype(dtype))
    return path


def arrays(dtype: str, *shapes: int | tuple[int, ...]) -> Callable[[Path], list[Path]]:
    return lambda folder: [save(folder / f"{i}.npy", s, dtype) for i, s in enumerate(shapes)]


def primes_from(number: int) -> Iterator[int]:
    while True:
        number += 1
        if all(number % divisor for divisor in range(2, math.isqrt(number) + 1)):
            yield number


def prime_length(near: int) -> Callable[[Path], list[Path]]:
    primes = primes_from(near + int(random.integers(near // 100)))
    return lambda folder: arrays("complex64", next(primes))(folder)


def table(megabytes: int) -> Callable[[Path], list[Path]]:
    def make(folder: Path) -> list[Path]:
        rows = "".join(
            f"{i / 1e3:.6f},{v!r}\n" for i, v in enumerate(random.random(33_000).tolist())
        )
        with (folder / "0.csv").open("w") as file:
            file.write("time,volts\n")
            while file.tell() < megabytes * 10**6:
                file.write(rows)
        return [folder / "0.csv"]

    return make


def stereo(seconds: int) -> Callable[[Path], list[Path]]:
    def make(folder: Path) -> list[Path]:
        with wave.open(str(folder / "0.wav"), "wb") as file:
            file.setparams((2, 2, 44_100, 0, "NONE", ""))
            file.writeframes(random.bytes(4 * 44_100 * seconds))
        return [folder / "0.wav"]

    return make


ROWS = {
    "fft": [
        Row("complex64, 1,000", "fft", arrays("complex64", 1000)),
        Row("complex64, 2^20", "fft", arrays("complex64", 2**20)),
        Row("complex64, a new prime near 10^6", "fft", prime_length(10**6)),
        Row("complex64, 2^24", "fft", arrays("complex64", 2**24)),
    ],
    "more": [
        Row("float64, 3,000 x 4,001", "rfft", arrays("float64", (3000, 4001))),
        Row("a stereo WAV of 3 minutes", "rfft", stereo(180)),
        Row("float32, 2^24 with 4,096", "convolve", arrays("float32", 2**24, 4096)),
        Row(
            "float32, 3,000 x 4,000 with 9 x 9", "convolve", arrays("float32", (3000, 4000), (9, 9))
        ),
        Row("int16, 10^7 with 5,000", "convolve", arrays("int16", 10**7, 5000)),
    ],
    "tables": [Row(f"a {size:,} MB table", "rfft", table(size)) for size in (10, 100, 1000)],
}


def timed(action: Callable[[], object], output: Path) -> float:
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run_script(peer: str, kind: str, inputs: list[Path], output: Path) -> None:
    module, call = ("signal", "fftconvolve") if kind == "convolve" else ("fft", kind)
    script = SCRIPTS[peer].format(
        module=module,
        cupy_module="cupyx.scipy.signal" if kind == "convolve" else "cupy.fft",
        call=call,
        inputs=", ".join(LOAD[path.suffix].format(str(path)) for path in inputs),
        output=str(output),
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def through_queue(daemon: Daemon, words: list[str], output: Path) -> None:
    job = daemon.ctl("submit", *words).strip()
    daemon.ctl("wait", job)
    daemon.ctl("result", job, "-o", output)
    daemon.ctl("rm", job)


def through_socket(daemon: Daemon, kind: str, inputs: list[Any]) -> None:
    """From memory to memory."""
    described = [{"dtype": array.dtype.name, "shape": array.shape} for array in inputs]
    payload = inputs[0].data.cast("B") if len(inputs) == 1 else b"".join(x.data for x in inputs)
    job = daemon.call(
        "submit", payload, kind=kind, inputs=described, size=len(payload), durable=False
    )
    daemon.call("wait", **job)
    daemon.stream.readinto(np.empty(daemon.call("result", **job)["size"], np.uint8).data)
    daemon.call("rm", **job)


def peak_megabytes(daemon: Daemon, words: list[str], output: Path) -> float:
    """Of gpuctl. A small process starts it, since a child's peak begins at its parent's."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = ["gpuctl", "--socket", str(daemon.path), "run", *words, "-o", str(output)]
    return int(subprocess.check_output([sys.executable, "-S", "-c", script, *command])) * 1024 / 1e6


def measure_once(daemon: Daemon, row: Row, folder: Path, peers: list[str]) -> dict[str, float]:
    inputs, ours, theirs = row.make(folder), folder / "ours.npy", folder / "theirs.npy"
    words = [row.kind, *(f"{p}:volts" if p.suffix == ".csv" else str(p) for p in inputs)]
    figures = {"run": timed(lambda: daemon.ctl("run", *words, "-o", ours), ours)}
    for peer in peers:
        figures[peer] = timed(lambda p=peer: run_script(p, row.kind, inputs, theirs), theirs)  # type: ignore[misc]
    result, expected = np.load(ours), np.load(theirs)
    if not np.linalg.norm(result - expected) <= 1e-4 * np.linalg.norm(expected):
        raise SystemExit(f"{row.name}: the results differ")

    figures["submit"] = timed(lambda: through_queue(daemon, words, ours), ours)
    if inputs[0].suffix == ".npy":
        loaded = [np.load(path) for path in inputs]
        figures["socket"] = timed(lambda: through_socket(daemon, row.kind, loaded), ours)
    figures["MB"] = peak_megabytes(daemon, words, ours)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=ROWS)
    parser.add_argument("--runs", type=int, default=RUNS)
    options = parser.parse_args()
    peers = ["CuPy", "SciPy"] if importlib.util.find_spec("cupy") else ["SciPy"]
    columns = ["run", *peers, "submit", "socket", "MB"]
    with tempfile.TemporaryDirectory() as name, Daemon(Path(name)) as daemon:
        print(
            f"On {daemon.device_name}; seconds, and gpuctl's peak memory\n| Job |",
            *columns,
            sep=" | ",
        )
        for row in (row for group in options.groups for row in ROWS[group]):
            runs = [measure_once(daemon, row, Path(name), peers) for _ in range(options.runs)]
            cells = [
                f"{statistics.median(run[column] for run in runs):.4g}" if column in runs[0] else ""
                for column in columns
            ]
            print(f"| {row.kind} {row.name}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
