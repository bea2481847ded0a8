#!/usr/bin/env python3
"""Times one user's FFTs while another's long pi runs keep the device busy. Run it as root."""

import argparse
import os
import random
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rig import Connection, Daemon, count
from round_trip import round_trip

HOG, GUEST = 61001, 61002


class Hog:
    """Three threads, each with a run under way, so that the device is never without one."""

    def __init__(self, daemon: Daemon, digits: int, output: str | None) -> None:
        self.digits, self.output, self.path = digits, output, daemon.path
        self.finished = 0
        self.is_wanted = True
        connections = [Connection(daemon.path, HOG) for _ in range(3)]
        self.threads = [threading.Thread(target=self.work, args=[one]) for one in connections]
        for thread in self.threads:
            thread.start()

    def work(self, connection: Connection) -> None:
        while self.is_wanted:
            if self.output:
                gpuctl(self.path, HOG, "run", "pi", str(self.digits), "-o", self.output)
            else:
                job = connection.call("submit", kind="pi", digits=self.digits)["id"]
                if not connection.call("wait", id=job)["verified"]:
                    raise SystemExit("a run of pi failed")
                connection.call("rm", id=job)
            self.finished += 1

    def stop(self) -> None:
        self.is_wanted = False
        for thread in self.threads:
            thread.join()


def gpuctl(socket: Path, uid: int, *arguments: str) -> None:
    command = ["gpuctl", "--socket", str(socket), *arguments]
    subprocess.run(command, cwd=socket.parent, user=uid, check=True, capture_output=True)


def report(what: str, action: Callable[[], object], runs: int) -> None:
    times = []
    for _ in range(runs):
        time.sleep(random.uniform(0, 0.04))
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1e3)
    median, high, longest = np.percentile(times, [50, 99, 100])
    print(f"{what:<28} median {median:5.1f} ms, 99% {high:5.1f} ms, longest {longest:5.1f} ms")


def time_ffts(daemon: Daemon, folder: Path, when: str, points: int, runs: int) -> None:
    signal = np.random.default_rng().standard_normal(2 * points, np.float32).view(np.complex64)
    guest, fft = Connection(daemon.path, GUEST), {"kind": "fft"}
    np.save(folder / "x.npy", signal)
    (folder / "x.npy").chmod(0o644)

    def through_run() -> None:
        gpuctl(daemon.path, GUEST, "run", "fft", "x.npy", "-o", "y.npy")

    report(f"{when}, gpuctl run", through_run, runs)
    report(f"{when}, socket", lambda: round_trip(guest, fft, [signal]), runs)
    report(f"{when}, socket, durable", lambda: round_trip(guest, fft, [signal], True), runs)
    expected = np.fft.fft(signal.astype(np.complex128))
    if np.linalg.norm(np.load(folder / "y.npy") - expected) > 1e-5 * np.linalg.norm(expected):
        raise SystemExit("the FFT is wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--digits", type=count, default=10**9)
    parser.add_argument("--points", type=count, default=2**20)
    parser.add_argument("--runs", type=count, default=300, help="of each way to ask")
    parser.add_argument("--output", help="makes the pi runs `gpuctl run -o` this, not submits")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o1777)
        with Daemon(folder, "--socket-group", str(os.getegid())) as daemon:
            print(daemon.device_name)
            time_ffts(daemon, folder, "idle", options.points, options.runs // 10)
            hog = Hog(daemon, options.digits, options.output)
            try:
                time_ffts(daemon, folder, "busy", options.points, options.runs)
            finally:
                hog.stop()
            seconds = daemon.call("stats")[0]["mean_seconds"]
            print(
                f"meanwhile {hog.finished} runs of pi, with a mean compute_seconds of {seconds:.3f}"
            )


if __name__ == "__main__":
    main()
