#!/usr/bin/env python3
"""Times the kernels of array jobs beside cuFFT and CuPy's fftconvolve, on the same GPU.

Each is the mean of 50 calls back to back, with the data on the device. CuPy's plan is made before;
gpud has none. "Once" is the sum of gpud's kernels in a single job, on new buffers. kernel_times is
taken from PATH.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from typing import Any

import cupy
import cupyx.scipy.fft
import cupyx.scipy.signal

CALLS = 50

Shape = tuple[int, ...]
Row = tuple[str, str, list[Shape], Shape]  # the kind, type, inputs and axes

ROWS: list[Row] = [
    ("fft", "complex64", [(1000, 1024)], (1,)),
    ("fft", "complex64", [(2**20,)], (0,)),
    ("fft", "complex64", [(1_000_003,)], (0,)),
    ("fft", "complex64", [(2**24,)], (0,)),
    ("fft", "complex128", [(2**24,)], (0,)),
    ("convolve", "float32", [(2**24,), (64,)], (0,)),
    ("convolve", "float32", [(2**24,), (4096,)], (0,)),
    ("convolve", "float32", [(2**24,), (2**24,)], (0,)),
]
MORE_ROWS: list[Row] = [
    ("fft", "complex64", [(10**7,)], (0,)),
    ("fft", "complex64", [(3**15,)], (0,)),
    ("fft", "complex64", [(2**20, 16)], (1,)),
    ("fft", "complex64", [(3000, 4000)], (0, 1)),
    ("fft", "complex64", [(256, 256, 256)], (0, 1, 2)),
    ("fft", "complex128", [(5_000_011,)], (0,)),
    ("rfft", "float32", [(2**25,)], (0,)),
    ("rfft", "float64", [(2, 44_100 * 180)], (1,)),
    ("convolve", "float32", [(10**7,), (500,)], (0,)),
    ("convolve", "float64", [(44_100 * 180,), (100_000,)], (0,)),
    ("convolve", "float32", [(3000, 4000), (5, 5)], (0, 1)),
    ("convolve", "float32", [(3000, 4000), (101, 101)], (0, 1)),
    ("convolve", "float32", [(250, 250, 250), (7, 7, 7)], (0, 1, 2)),
    ("convolve", "int16", [(10**7,), (5000,)], (0,)),
]


def ours(row: Row, verbose: bool) -> tuple[str, float, float]:
    """The device's name, and the milliseconds once and back to back."""
    kind, dtype, shapes, axes = row
    job = {"kind": kind, "inputs": [{"dtype": dtype, "shape": s} for s in shapes], "axes": axes}
    if kind != "convolve":
        job["norm"] = "ortho"
    report = subprocess.check_output(["kernel_times", json.dumps(job)], text=True)
    if verbose:
        print(report, end="")
    once, steady = (float(line.split()[-2]) for line in report.splitlines()[-2:])
    return report.partition(" on ")[2].partition(":")[0], once, steady


def peer_call(row: Row) -> Callable[[], Any]:
    kind, dtype, shapes, axes = row
    inputs = [(100 * cupy.random.standard_normal(shape)).astype(dtype) for shape in shapes]
    if kind == "convolve":
        return lambda: cupyx.scipy.signal.fftconvolve(*inputs)
    # The plan alone, without the Python around it, which takes longer than a small transform.
    value_type = "R2C" if kind == "rfft" else "C2C"
    plan = cupyx.scipy.fft.get_fft_plan(inputs[0], axes=axes, value_type=value_type)
    output = getattr(cupy.fft, kind + "n")(inputs[0], axes=axes)
    return lambda: plan.fft(inputs[0], output, cupy.cuda.cufft.CUFFT_FORWARD)


def theirs(row: Row) -> float:
    call, start, end = peer_call(row), cupy.cuda.Event(), cupy.cuda.Event()
    for _ in range(2):  # the first round warms up
        start.record()
        for _ in range(CALLS):
            call()
        end.record()
        end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end)) / CALLS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--more", action="store_true", help="other shapes and types too")
    parser.add_argument("--verbose", action="store_true", help="show each kernel's time")
    options = parser.parse_args()
    print("| Job | gpud once, ms | gpud, ms | CuPy, ms | Device |")
    for row in ROWS + (MORE_ROWS if options.more else []):
        device, once, time = ours(row, options.verbose)
        shapes = " with ".join(" x ".join(f"{n:,}" for n in shape) for shape in row[2])
        times = f"{once:.3g} | {time:.3g} | {theirs(row):.3g}"
        print(f"| {row[0]} {row[1]}, {shapes} | {times} | {device} |", flush=True)


if __name__ == "__main__":
    main()
