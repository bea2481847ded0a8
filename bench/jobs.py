#!/usr/bin/env python3
"""Times every kind of job through each interface, beside its peers, and ranks the rows.

A warm time is the median of three runs, each on new inputs, which are in the page cache. A length
marked ~ is drawn anew too. The cold run and the peers take the last inputs, once. The ceiling is
the time to read the inputs and write a file as large as the output. A result that differs from a
peer's stops the benchmark.
"""

import argparse
import filecmp
import importlib.util
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import pi
from formats import load
from inputs import noise
from interfaces import (
    ceiling,
    through_cold_run,
    through_queue,
    through_run,
    through_script,
    through_socket,
)
from ranking import QUEUE, RUN, SOCKET, WARM, Timing, heading, print_ranking, seconds
from rig import Daemon
from rows import Job, Row, all_rows, plain_fft

RUNS = 3
HAS_CUPY = importlib.util.find_spec("cupy") is not None

Peer = Callable[[Path], float]  # writes that file, and returns the seconds


def peers_of(row: Row, job: Job, options: argparse.Namespace) -> dict[str, Peer]:
    if row.kind == "pi":
        commands = pi.peer_commands(options, job.params["digits"])
        return {name: partial(through_program, name, words) for name, words in commands.items()}
    if not row.peer:
        return {}
    name = {"map": "NumPy", "render": "NumPy", "mesh": "scikit-image"}.get(row.kind, "SciPy")
    libraries = {name: "SciPy"} | ({"CuPy": "CuPy"} if HAS_CUPY and row.kind != "mesh" else {})
    return {n: partial(through_script, library, row.peer, job) for n, library in libraries.items()}


def through_program(name: str, command: list[str], output: Path) -> float:
    return pi.through_peer(name, command, output)[f"{name} to a file"]


def agree(ours: Path, theirs: Path) -> bool:
    """Pictures may be rounded otherwise, and meshes settle ambiguous cells otherwise."""
    if filecmp.cmp(ours, theirs, shallow=False):
        return True
    if ours.suffix == ".txt":  # gpupi writes no point
        return ours.read_bytes().replace(b".", b"", 1) == theirs.read_bytes()
    tolerance = 1e-2 if ours.suffix in (".png", ".ply", ".stl") else 1e-4
    result, expected = load(ours), load(theirs) * 1.0
    return result.shape == expected.shape and bool(
        np.linalg.norm(result - expected) <= tolerance * np.linalg.norm(expected)
    )


def time_peers(row: Row, job: Job, ours: Path, options: argparse.Namespace) -> dict[str, float]:
    theirs, times = ours.with_stem("theirs"), {}
    for name, peer in peers_of(row, job, options).items():
        try:
            times[name] = min(peer(theirs) for _ in range(options.peer_runs))
        except subprocess.CalledProcessError:
            print(f"{row}: {name} failed, and is left out", file=sys.stderr)
            continue
        if not agree(ours, theirs):
            raise SystemExit(f"{row}: the result differs from that of {name}")
    return times


def check_socket(daemon: Daemon, row: Row, job: Job, result: Any, output: Path) -> None:
    """A .npy or .ply file ends in the bytes that the socket gives."""
    bare = output.with_suffix({"pi": ".txt", "mesh": ".ply"}.get(row.kind, ".npy"))
    if bare != output:
        through_run(daemon, job, bare)
    if not np.array_equal(np.memmap(bare, mode="r")[-result.size :], result):
        raise SystemExit(f"{row}: the socket's result differs from that of gpuctl")


def measure(daemon: Daemon, row: Row, folder: Path, options: argparse.Namespace) -> Timing:
    """The ways take turns to go first, which in a virtual machine pays for untouched memory."""
    output = folder / f"ours{row.output}"
    samples: dict[str, list[float]] = {path: [] for path in WARM}
    ceilings = []
    for turn in range(RUNS):
        job = row.draw(folder)
        for path in WARM[turn:] + WARM[:turn]:
            if path == RUN:
                took = through_run(daemon, job, output)
            elif path == QUEUE:
                took = through_queue(daemon, job, output.with_stem("queued"))
            else:
                took, result = through_socket(daemon, job)
            samples[path].append(took)
        ceilings.append(ceiling(job, output.stat().st_size, folder / "ceiling"))
    cold = through_cold_run(job, output.with_stem("cold"))
    check_socket(daemon, row, job, result, output)
    for way in ("queued", "cold"):
        if not agree(output, output.with_stem(way)):
            raise SystemExit(f"{row}: the {way} job's result differs from that of a warm run")
    return Timing(
        str(row),
        {path: statistics.median(times) for path, times in samples.items()},
        cold,
        time_peers(row, job, output, options),
        statistics.median(ceilings),
    )


def cupy_host_to_host(row: Row) -> float:
    import cupy

    signal, times = noise(row.inputs[0].shape, row.inputs[0].dtype), []
    for _ in range(1 + RUNS):  # the first makes the context and the plan
        start = time.perf_counter()
        cupy.fft.fft(cupy.asarray(signal)).get()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help="a regular expression for rows' names"
    )
    parser.add_argument("--shrink", type=int, default=1, help="divide the large inputs by this")
    parser.add_argument("--peer-runs", type=int, default=1, help="take the best of so many")
    pi.add_peer_options(parser)
    options = parser.parse_args()
    rows = [row for row in all_rows(options.shrink) if re.search(options.filter, str(row))]
    if not rows:
        parser.error("no row matches the filter")
    warnings.filterwarnings("ignore", "Chunk .* not understood")  # SciPy, of a WAV's peaks

    timings = []
    with tempfile.TemporaryDirectory() as name, Daemon(Path(name)) as daemon:
        print(heading(), file=sys.stderr)
        for row in rows:
            with tempfile.TemporaryDirectory(dir=name) as folder:
                timings.append(measure(daemon, row, Path(folder), options))
            print(timings[-1], file=sys.stderr)
    print_ranking(daemon.device_name, timings)
    if HAS_CUPY and (fft := plain_fft(options.shrink)) in rows:
        ours, theirs = timings[rows.index(fft)].warm[SOCKET], cupy_host_to_host(fft)
        print(f"\nFrom host to host, an FFT of {fft.inputs[0].shape[0]:,} complex64 points takes")
        print(f"{seconds(ours)} through the socket, and {seconds(theirs)} in a warm CuPy.")


if __name__ == "__main__":
    main()
