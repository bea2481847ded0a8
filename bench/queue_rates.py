#!/usr/bin/env python3
"""Times the queue itself: rates of submits and of tiny jobs, and what a long queue costs."""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rig import Daemon, count

COMMANDS = 300  # task-spooler holds about 1,000 jobs


def tiny_ffts(jobs: int) -> list[dict[str, object]]:
    return [{"kind": "fft", "inputs": [[random.random() for _ in range(16)]]} for _ in range(jobs)]


def small_pis(jobs: int) -> list[dict[str, object]]:
    return [{"kind": "pi", "digits": random.randrange(1, 10**5)} for _ in range(jobs)]


@contextlib.contextmanager
def fresh_daemon(held: bool) -> Iterator[Daemon]:
    """If `held`, its jobs stay queued."""
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder)) as daemon:
        if held:
            daemon.call("devices", disable=daemon.device_id)
        yield daemon


@contextlib.contextmanager
def rate_of(what: str, jobs: int) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what:<58} {jobs / (time.perf_counter() - start):9,.0f} a second", flush=True)


def median_ms(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def time_submits(jobs: int) -> None:
    for name, make in [("pi", small_pis), ("inline FFT", tiny_ffts)]:
        for held in (True, False):
            params = make(jobs)
            what = f"{name} submits, pipelined, device {'disabled' if held else 'working'}"
            with fresh_daemon(held) as daemon, rate_of(what, jobs):
                daemon.call_many("submit", params)
    with fresh_daemon(True) as daemon:
        path = daemon.path.with_name("jobs")
        path.write_text("".join(json.dumps(job) + "\n" for job in tiny_ffts(jobs)))
        with rate_of("gpuctl submit --from, inline FFTs", jobs):
            daemon.ctl("submit", "--from", path)
        with rate_of("gpuctl submit, a command for each", COMMANDS):
            for _ in range(COMMANDS):
                daemon.ctl("submit", "pi", 1000)


def time_tiny_jobs(jobs: int) -> None:
    params = tiny_ffts(jobs)
    with fresh_daemon(False) as daemon:
        print(f"on {daemon.device_name}:")
        with rate_of("16-point FFTs from submit to done, pipelined", jobs):
            daemon.call("wait", id=daemon.call_many("submit", params)[-1]["id"])
        with rate_of("16-point FFTs from submit to done, one at a time", COMMANDS):
            for one in params[:COMMANDS]:
                daemon.call("wait", id=daemon.call("submit", b"", **one)["id"])
        if {job["state"] for job in daemon.call("list", all=True)} != {"done"}:
            raise SystemExit("not every job is done")


def time_long_queue(jobs: int) -> None:
    """The two daemons take turns, so that a slow spell of the disk falls on both."""
    with fresh_daemon(True) as empty, fresh_daemon(True) as full:
        full.call_many("submit", tiny_ffts(jobs))
        empty.submit(1000)
        actions: dict[str, Callable[[Daemon, int], object]] = {
            "submit": lambda daemon, _: daemon.submit(1000),
            "status": lambda daemon, job: daemon.call("status", id=job),
            "gpuctl submit": lambda daemon, _: daemon.ctl("submit", "pi", 1000),
            "gpuctl status": lambda daemon, job: daemon.ctl("status", job),
        }
        for name, action in actions.items():
            pairs = [
                (median_ms(partial(action, empty, 1), 1), median_ms(partial(action, full, job), 1))
                for job in random.sample(range(1, jobs + 1), COMMANDS)
            ]
            short = statistics.median(pair[0] for pair in pairs)
            long = statistics.median(pair[1] for pair in pairs)
            print(f"{name:<14} {short:.3f} ms; {jobs:,} queued: {long:.3f} ms, {long / short:.2f}x")
        print(f"gpuctl list    {median_ms(lambda: full.ctl('list'), 1):.0f} ms")
        status = Path(f"/proc/{full.process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0])
        print(f"the daemon's peak memory: {peak / 1024:.1f} MiB")


def time_task_spooler(program: str) -> None:
    """It keeps its queue in memory alone, and its job is /bin/true."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TS_SOCKET": f"{folder}/socket", "TMPDIR": folder}

        def tsp(*arguments: str) -> None:
            quiet = subprocess.DEVNULL
            subprocess.run([program, *arguments], env=environment, stdout=quiet, check=True)

        with rate_of("task-spooler: /bin/true from submit to done", COMMANDS):
            for _ in range(COMMANDS):
                tsp("-n", "/bin/true")
            tsp("-w")
        tsp("-n", "sleep", "5")
        with rate_of("task-spooler: submits, a command for each", COMMANDS):
            for _ in range(COMMANDS):
                tsp("-n", "/bin/true")
        print(f"task-spooler: status {median_ms(lambda: tsp('-s'), COMMANDS):.3f} ms")
        tsp("-w")
        tsp("-K")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=count, default=20_000, help="for each rate")
    parser.add_argument("--queued", type=count, default=100_000, help="in the long queue")
    parser.add_argument("--tsp", help="task-spooler's program, to time beside gpud")
    options = parser.parse_args()
    time_submits(options.jobs)
    time_tiny_jobs(options.jobs)
    time_long_queue(options.queued)
    if options.tsp:
        time_task_spooler(options.tsp)


if __name__ == "__main__":
    main()
