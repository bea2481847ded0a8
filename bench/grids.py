#!/usr/bin/env python3
"""Times map and render on the device, beside CuPy and NumPy, on data drawn afresh.

`kernels` needs a GPU, and kernel_times in PATH. The other parts go through the daemon, and give
medians after a first run that compiles. Life is compared with NumPy's.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from inputs import gyroid, random
from rig import Daemon

RUNS = 3
CUPY_CALLS = 10
CUBIC = "p*p*p/4+194"
LIFE = "(n := p[-1,-1]+p[-1,0]+p[-1,1]+p[0,-1]+p[0,1]+p[1,-1]+p[1,0]+p[1,1]) == 3 or p and n == 2"

# An expression, its input, and the same in CuPy if that differs.
KERNEL_ROWS: list[tuple[str, str, tuple[int, ...], str | None]] = [
    (CUBIC, "float32", (2**28,), None),
    (CUBIC, "uint8", (10_007, 9_001), "(lambda p: p*p*p/4+194)(p.astype('int64'))"),
    ("exp(-p*p)*sin(7*p)", "float64", (50_000_017,), None),
    ("abs(p)**2", "complex64", (2**26,), None),
    ("sum(p*p)", "float32", (2**28,), None),
    (
        "p[1,0,0]+p[-1,0,0]+p[0,1,0]+p[0,-1,0]+p[0,0,1]+p[0,0,-1]-6*p",
        "float32",
        (501, 499, 503),
        "ndimage.laplace(p, mode='constant')",
    ),
]


def median_of(measure: Callable[..., float], *arguments: object) -> float:
    measure(*arguments)
    return statistics.median(measure(*arguments) for _ in range(RUNS))


def cupy_milliseconds(line: str, dtype: str, shape: tuple[int, ...]) -> float:
    import cupy
    from cupyx.scipy import ndimage

    p = (100 * cupy.random.random(shape, dtype="float32")).astype(dtype)
    names = vars(cupy) | {"p": p, "q": cupy.empty_like(p), "ndimage": ndimage}
    code, start, end = compile(line, "line", "eval"), cupy.cuda.Event(), cupy.cuda.Event()
    for _ in range(2):  # the first round warms up
        start.record()
        for _ in range(CUPY_CALLS):
            eval(code, names)
        end.record()
        end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end)) / CUPY_CALLS


def time_kernels(*_: object) -> None:
    copy = cupy_milliseconds("copyto(q, p)", "float32", (2**28,))
    print(f"A copy of 2^28 float32: {copy:.3g} ms, {2**31 / copy / 1e6:,.0f} GB/s")
    print("| Expression | Input | gpud, ms | CuPy, ms | Device |")
    for text, dtype, shape, line in KERNEL_ROWS:
        inputs = [{"dtype": dtype, "shape": shape}]
        job = {"kind": "map", "expression": text, "names": ["p"], "inputs": inputs}
        report = subprocess.check_output(["kernel_times", json.dumps(job)], text=True)
        device = report.rpartition(" on ")[2].partition(":")[0]
        ours, theirs = float(report.split()[-2]), cupy_milliseconds(line or text, dtype, shape)
        print(f"| {text} | {dtype} {shape} | {ours:.3g} | {theirs:.3g} | {device} |", flush=True)


def compute_seconds(daemon: Daemon, *words: object, output: Path | None = None) -> float:
    job = int(daemon.ctl("submit", *words))
    status = daemon.call("wait", id=job)
    if status["state"] != "done":
        raise SystemExit(status["reason"])
    if output:
        daemon.ctl("result", job, "-o", output)
    daemon.call("rm", id=job)
    return float(status["compute_seconds"])


def stored(daemon: Daemon, path: Path, array: Any) -> str:
    """As a job's result, so that it is sent only once."""
    np.save(path, array)
    return "@" + daemon.ctl("submit", "map", "p", f"p={path}", "--dtype", array.dtype).strip()


def life_in_numpy(cells: Any, steps: int) -> Any:
    for _ in range(steps):
        padded = np.pad(cells, 1)
        rows = padded[:-2] + padded[1:-1] + padded[2:]
        block = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        cells = ((block == 3) | (block - cells == 3)).astype("uint8")
    return cells


def time_life(daemon: Daemon, folder: Path, scale: int) -> None:
    print("| Life on | Edge | Steps a second | NumPy |")
    side = 16384 // scale
    for shape, edge in [
        ((side, side), "zero"),
        ((side - 383, side + 7), "zero"),
        ((side, side), "wrap"),
        ((250, 250), "zero"),
    ]:
        cells = random.integers(0, 2, shape, "uint8")
        job = ["map", LIFE, "p=" + stored(daemon, folder / "cells.npy", cells), "--edge", edge]
        steps = 1000 if scale == 1 else 100
        rate = steps / median_of(compute_seconds, daemon, *job, "--steps", steps)
        compute_seconds(daemon, *job, "--steps", 2, output=folder / "life.npy")
        start = time.perf_counter()
        expected = life_in_numpy(cells, 2)
        theirs = 2 / (time.perf_counter() - start)
        if not np.array_equal(np.load(folder / "life.npy")[2:-2, 2:-2], expected[2:-2, 2:-2]):
            raise SystemExit("Life differs from NumPy's")
        print(f"| {shape} | {edge} | {rate:,.0f} | {theirs:,.0f} |", flush=True)


def time_renders(daemon: Daemon, folder: Path, scale: int) -> None:
    side, frames = 512 // scale, 36 // scale
    volumes = {
        "gyroid": gyroid((side,) * 3),
        "noise": random.random((side,) * 3, dtype="float32"),
        "int16 gyroid": gyroid((side + 37, side - 11, side // 2 + 1), "int16"),
    }
    print("| Volume | Options | Frames a second | One frame's job, ms |")
    for name, volume in volumes.items():
        source = stored(daemon, folder / "volume.npy", volume)
        options = ["--mode composite", "--mode mip", "--mode surface"]
        if name == "noise":  # no ray ends early, and nothing is skipped
            options = ["--opacity 0.002", "--mode mip"]
        for option in options:
            job = ["render", source, *option.split()]
            orbit = median_of(compute_seconds, daemon, *job, "--frames", frames)
            single = median_of(compute_seconds, daemon, *job)
            print(
                f"| {name} {volume.shape} | {option} | {frames / orbit:.3g} | {1e3 * single:.3g} |",
                flush=True,
            )


PARTS: dict[str, Callable[[Daemon, Path, int], None]] = {
    "kernels": time_kernels,
    "life": time_life,
    "render": time_renders,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--shrink", type=int, default=1, help="divide the large sizes by this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Daemon(Path(name)) as daemon:
        print("On", daemon.device_name)
        for part in options.parts:
            PARTS[part](daemon, Path(name), options.shrink)
            daemon.call("rm", all=True)


if __name__ == "__main__":
    main()
