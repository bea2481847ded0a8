"""The seconds that a job takes each way, and the least that it could."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rig import Daemon
from round_trip import round_trip
from rows import Job

PIECE_BYTES = 1 << 19


def timed(action: Callable[[], object], output: Path) -> float:
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def through_run(daemon: Daemon, job: Job, output: Path) -> float:
    return timed(lambda: daemon.ctl("run", *job.words(), "-o", output), output)


def through_queue(daemon: Daemon, job: Job, output: Path) -> float:
    def commands() -> None:
        number = int(daemon.ctl("submit", *job.words()))
        daemon.ctl("wait", number)
        daemon.ctl("result", number, "-o", output)

    seconds = timed(commands, output)
    daemon.call("rm", all=True)
    return seconds


def through_socket(daemon: Daemon, job: Job) -> tuple[float, Any]:
    """With the result's bytes."""
    arrays, start = job.arrays(), time.perf_counter()
    result = round_trip(daemon, job.socket_params(), arrays)
    return time.perf_counter() - start, result


def through_cold_run(job: Job, output: Path) -> float:
    """gpuctl starts a private daemon, whose state is beside the output."""
    environment = os.environ | {"XDG_STATE_HOME": str(output.parent)}

    def ctl(*words: str) -> None:
        done = subprocess.run(["gpuctl", "--private", *words], env=environment, capture_output=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr.decode())

    try:
        return timed(lambda: ctl("run", *job.words(), "-o", str(output)), output)
    finally:
        ctl("shutdown")


def through_script(library: str, expression: str, job: Job, output: Path) -> float:
    script, inputs = Path(__file__).with_name("peer.py"), [one.path for one in job.inputs]
    command: list[str | Path] = [sys.executable, script, library, expression, output, *inputs]
    return timed(lambda: subprocess.run(command, check=True), output)


def ceiling(job: Job, size: int, output: Path) -> float:
    """Reads the inputs and writes `size` bytes, with nothing to start, convert or compute."""
    piece = memoryview(bytearray(PIECE_BYTES))

    def copy() -> None:
        for one in job.inputs:
            with one.path.open("rb", buffering=0) as source:
                while source.readinto(piece):
                    pass
        with output.open("wb", buffering=0) as target:
            for done in range(0, size, PIECE_BYTES):
                target.write(piece[: size - done])

    return timed(copy, output)
