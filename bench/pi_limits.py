#!/usr/bin/env python3
"""Looks for where pi fails or slows down: wrong digits, host memory, and cliffs in its time."""

import argparse
import random
import re
import statistics
import tempfile
from pathlib import Path

from pi import through_run
from rig import Daemon, count, read_answers, verdict

GROWTH = 1.1
RUNS_UP_TO = 3 * 10**8  # so many digits are timed three times, and more only once


def peak_host_gib(pid: int) -> float:
    """The sum of the peaks of a process and its children, since they started."""
    process = Path(f"/proc/{pid}")
    peak = re.findall(r"VmHWM:\s*(\d+) kB", (process / "status").read_text())[0]
    children = [pid for task in process.glob("task/*/children") for pid in task.read_text().split()]
    return int(peak) / 2**20 + sum(peak_host_gib(int(child)) for child in children)


def check_answers(daemon: Daemon, options: argparse.Namespace, output: Path) -> None:
    answers = read_answers(options.answers)
    for digits in (digits for digits in answers if options.least <= digits <= options.most):
        seconds = through_run(daemon, digits, output)["run -o"]
        print(
            f"{digits:>13,} digits: {verdict(answers, output, digits)} ({seconds:.3f} s;",
            f"the daemon and its workers have had {peak_host_gib(daemon.process.pid):.2f} GiB)",
            flush=True,
        )
        output.unlink()


def compute_seconds(daemon: Daemon, digits: int) -> float:
    job = daemon.call("submit", kind="pi", digits=digits, durable=False)
    status = daemon.call("wait", **job)
    daemon.call("rm", **job)
    if not status["verified"]:
        raise SystemExit(f"{digits} digits: {status['reason']}")
    return float(status["compute_seconds"])


def find_cliffs(daemon: Daemon, least: int, most: int) -> None:
    """Each count is a tenth above the last, from a random start, so no change of plan is missed."""
    digits, last, steepest = int(least / GROWTH ** random.random()), 0.0, (0.0, 0)
    while digits <= most:
        runs = 3 if digits <= RUNS_UP_TO else 1
        seconds = statistics.median(compute_seconds(daemon, digits) for _ in range(runs))
        rise = seconds / last - 1 if last else 0
        print(f"{digits:>13,} digits: {seconds:.4f} s, {rise:+.0%}", flush=True)
        digits, last, steepest = int(digits * GROWTH), seconds, max(steepest, (rise, digits))
    print(f"The steepest rise is {steepest[0]:.0%}, on the way to {steepest[1]:,} digits")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("least", type=count, help="digits, such as 1e7")
    parser.add_argument("most", type=count)
    parser.add_argument(
        "--answers", metavar="FILE", type=Path, help="check this table's rows, instead of cliffs"
    )
    parser.add_argument("--device-memory", metavar="SIZE", help="as gpud takes it")
    options = parser.parse_args()

    cap = ["--device-memory", options.device_memory] if options.device_memory else []
    with tempfile.TemporaryDirectory() as name, Daemon(Path(name), *cap) as daemon:
        print(f"On {daemon.device_name}", flush=True)
        if options.answers:
            check_answers(daemon, options, Path(name) / "pi.txt")
        else:
            find_cliffs(daemon, options.least, options.most)


if __name__ == "__main__":
    main()
