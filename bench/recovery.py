#!/usr/bin/env python3
"""Times checkpoints, and resumes long runs after a kill and on another device."""

import argparse
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

from rig import Answer, Daemon, count, read_answers, verdict

EVERY_ITERATION = ("--checkpoint-interval", "0")


def plain_file_seconds(folder: Path, size: int) -> float:
    """What the disk itself takes for that many bytes."""
    block = os.urandom(1 << 22)
    start = time.perf_counter()
    with (folder / "plain").open("wb", buffering=0) as file:
        for _ in range(size // len(block)):
            file.write(block)
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    (folder / "plain").unlink()
    return seconds


def time_checkpoints(folder: Path, digits: int) -> None:
    with Daemon(folder, *EVERY_ITERATION) as daemon:
        job, delays = daemon.submit(digits), []
        while True:
            start = time.perf_counter()
            state = daemon.call("status", id=job)["state"]
            delays.append(time.perf_counter() - start)
            if state not in ("queued", "running"):
                break
            time.sleep(0.002)
        log = daemon.ctl("log", job)
        daemon.call("rm", id=job)
    times = [float(text) for text in re.findall(r"checkpointed step \d+ in ([\d.]+) s", log)]
    size = 3 * 8 * digits // 18
    print(
        f"{digits:,} digits on {daemon.device_name}: {len(times)} checkpoints of {size >> 20} MiB, "
        f"median {statistics.median(times):.3f} s, longest {max(times):.3f} s "
        f"(a plain file: {plain_file_seconds(folder, size):.3f} s)\n"
        f"  {len(delays)} status calls meanwhile: median {statistics.median(delays) * 1e3:.2f} ms, "
        f"longest {max(delays) * 1e3:.2f} ms"
    )


def kill_and_resume(folder: Path, digits: int, answers: dict[int, Answer], *first: str) -> None:
    with Daemon(folder, *EVERY_ITERATION, *first) as before:
        job = before.submit(digits)
        while before.call("status", id=job)["progress"] < 0.5:
            time.sleep(0.01)
        before.process.kill()
    with Daemon(folder) as after:
        start = time.perf_counter()
        status = after.call("wait", id=job)
        seconds = time.perf_counter() - start
        after.ctl("result", job, "-o", folder / "pi.txt")
        reruns = after.ctl("log", job).count("check failed")
        after.call("rm", id=job)
    print(
        f"{digits:,} digits, killed half-way on {before.device_name}: resumed from step "
        f"{status['resumed_from_step']} on {after.device_name}, done {seconds:.2f} s later, "
        f"{reruns} reruns, {verdict(answers, folder / 'pi.txt', digits)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoints", metavar="DIGITS", type=count, help="time its checkpoints")
    parser.add_argument("--kill", metavar="DIGITS", type=count, help="kill it half-way")
    parser.add_argument("--move", metavar="DIGITS", type=count, help="start it on the CPU")
    parser.add_argument("--answers", metavar="FILE", type=Path, help="a table of right results")
    options = parser.parse_args()
    answers = read_answers(options.answers)

    with tempfile.TemporaryDirectory() as name:
        if options.checkpoints:
            time_checkpoints(Path(name), options.checkpoints)
        if options.kill:
            kill_and_resume(Path(name), options.kill, answers)
        if options.move:
            kill_and_resume(Path(name), options.move, answers, "--devices", "cpu0")


if __name__ == "__main__":
    main()
