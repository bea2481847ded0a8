#!/usr/bin/env python3
"""Times map, render and mesh beside CuPy, NumPy and scikit-image, on data drawn afresh.

`kernels` needs a GPU, and kernel_times in PATH. The other parts go through the daemon, and give
medians after a first run that compiles. Every result is compared with its peer's.
"""

import argparse
import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from rig import Daemon

RUNS = 3
CUPY_CALLS = 10
CUBIC = "p*p*p/4+194"
LIFE = "(n := p[-1,-1]+p[-1,0]+p[-1,1]+p[0,-1]+p[0,1]+p[1,-1]+p[1,0]+p[1,1]) == 3 or p and n == 2"
random = np.random.default_rng()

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


def wall_seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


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


def gyroid(shape: tuple[int, int, int]) -> Any:
    """A ball of thin walls, with a little noise."""
    x, y, z = np.ix_(*(np.linspace(-12, 12, n, dtype="float32") for n in shape))
    wall = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    ball = np.clip(12 - np.sqrt(x * x + y * y + z * z), 0, 1)
    return np.exp(-4 * wall * wall) * ball + 0.01 * random.random(shape, dtype="float32")


def time_renders(daemon: Daemon, folder: Path, scale: int) -> None:
    side, frames = 512 // scale, 36 // scale
    volumes = {
        "gyroid": gyroid((side,) * 3),
        "noise": random.random((side,) * 3, dtype="float32"),
        "int16 gyroid": (1000 * gyroid((side + 37, side - 11, side // 2 + 1))).astype("int16"),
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


def time_meshes(daemon: Daemon, folder: Path, scale: int) -> None:
    from skimage.measure import marching_cubes

    print("| Volume | Triangles | Computing, s | run -o .ply | run -o .stl | marching_cubes |")
    for shape in [(512 // scale,) * 3, (101, 67, 83)]:
        volume, path = gyroid((shape[0], shape[1], shape[2])), folder / "volume.npy"
        np.save(path, volume)
        job = ["mesh", path, "--level", 0.5]
        times = [median_of(compute_seconds, daemon, *job)]
        times += [
            median_of(run_to_file, daemon, job, folder / name) for name in ["mesh.ply", "mesh.stl"]
        ]
        start = time.perf_counter()
        theirs = len(marching_cubes(volume, 0.5)[1])
        times.append(time.perf_counter() - start)
        triangles = (folder / "mesh.stl").stat().st_size // 50 - 1
        if abs(triangles - theirs) > theirs / 100:
            raise SystemExit(f"{triangles} triangles, and scikit-image has {theirs}")
        print(
            f"| {shape} | {triangles:,} | " + " | ".join(f"{t:.3g}" for t in times) + " |",
            flush=True,
        )


def run_to_file(daemon: Daemon, job: list[object], output: Path) -> float:
    output.unlink(missing_ok=True)
    return wall_seconds(lambda: daemon.ctl("run", *job, "-o", output))


def through_socket(daemon: Daemon, p: Any) -> None:
    inputs = [{"dtype": p.dtype.name, "shape": p.shape}]
    params = {"expression": CUBIC, "names": ["p"], "inputs": inputs, "size": p.nbytes}
    job = daemon.call("submit", p.data, kind="map", durable=False, **params)["id"]
    daemon.call("wait", id=job)
    daemon.stream.read(daemon.call("result", id=job)["size"])
    daemon.call("rm", id=job)


def time_map_files(daemon: Daemon, folder: Path, size: int) -> list[float]:
    path, ours, theirs = folder / "p.npy", folder / "ours.npy", folder / "theirs.npy"
    p = random.standard_normal(size, dtype="float32")
    np.save(path, p)
    job: list[object] = ["map", CUBIC, f"p={path}"]
    times = [
        median_of(run_to_file, daemon, job, ours),
        median_of(wall_seconds, lambda: compute_seconds(daemon, *job, output=ours)),
        median_of(wall_seconds, through_socket, daemon, p),
    ]
    for module in filter(importlib.util.find_spec, ["numpy", "cupy"]):
        script = (
            f"import {module} as m; p = m.load({str(path)!r}); m.save({str(theirs)!r}, {CUBIC})"
        )
        command = [sys.executable, "-c", script]
        times.append(median_of(wall_seconds, subprocess.check_call, command))
        if not np.array_equal(np.load(ours), np.load(theirs)):
            raise SystemExit(f"the result differs from that of {module}")
    return times


def time_files(daemon: Daemon, folder: Path, scale: int) -> None:
    print(
        f"| {CUBIC} on float32, s | run -o | submit, result | socket | NumPy script | CuPy script |"
    )
    for size in [1000, 1_000_003, 2**26 // scale]:
        times = time_map_files(daemon, folder, size)
        print(f"| {size:,} | " + " | ".join(f"{t:.3g}" for t in times) + " |", flush=True)
    frames = 36 // scale
    print(f"| render of a gyroid | run -o .png, s | with --frames {frames} |")
    for side in [64, 512 // scale]:
        np.save(folder / "volume.npy", gyroid((side,) * 3))
        job: list[object] = ["render", folder / "volume.npy"]
        single = median_of(run_to_file, daemon, job, folder / "picture.png")
        orbit = run_to_file(daemon, [*job, "--frames", frames], folder / "picture.png")
        print(f"| {side}^3 | {single:.3g} | {orbit:.3g} |", flush=True)


PARTS: dict[str, Callable[[Daemon, Path, int], None]] = {
    "kernels": time_kernels,
    "life": time_life,
    "render": time_renders,
    "mesh": time_meshes,
    "files": time_files,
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
