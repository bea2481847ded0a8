#!/usr/bin/env python3
"""Times pi through each interface of a warm daemon, beside its peers: medians, in seconds."""

import argparse
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig import Daemon, count
from round_trip import round_trip

Times = dict[str, float]


def through_run(daemon: Daemon, digits: int, output: Path) -> Times:
    start = time.perf_counter()
    daemon.ctl("run", "pi", digits, "-o", output)
    return {"run -o": time.perf_counter() - start}


def through_state_folder(digits: int, output: Path) -> Times:
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        command = ["gpuctl", "run", "--state-dir", folder, "pi", str(digits), "-o", str(output)]
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        return {"run --state-dir": time.perf_counter() - start}


def through_submit(daemon: Daemon, digits: int, output: Path) -> Times:
    start = time.perf_counter()
    job = int(daemon.ctl("submit", "pi", digits))
    daemon.ctl("wait", job)
    daemon.ctl("result", job, "-o", output)
    seconds = time.perf_counter() - start
    computed = daemon.call("status", id=job)["compute_seconds"]
    daemon.call("rm", id=job)
    return {"compute_seconds": computed, "submit, wait, result": seconds}


def through_socket(daemon: Daemon, digits: int) -> Times:
    start = time.perf_counter()
    round_trip(daemon, {"kind": "pi", "digits": digits}, [])
    return {"socket": time.perf_counter() - start}


def add_peer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gpupi", metavar="PATH", help="gpupi's pi_bs_gpu")
    parser.add_argument("--cln", metavar="PATH", help="the pi program of Debian's package pi")


def peer_commands(options: argparse.Namespace, digits: int) -> dict[str, list[str]]:
    """CLN counts the 3 as a digit."""
    commands = {"gpupi": [options.gpupi, str(digits)], "CLN": [options.cln, str(digits + 1)]}
    return {name: command for name, command in commands.items() if command[0]}


def through_peer(name: str, command: list[str], output: Path) -> Times:
    start = time.perf_counter()
    with output.open("wb") as file:
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, check=True)
    times = {f"{name} to a file": time.perf_counter() - start}
    if timer := re.search(r"elapsed_ms=([\d.]+)", done.stderr):
        times[f"{name}'s timer"] = float(timer[1]) / 1000
    return times


def peak_gpu_memory(daemon: Daemon, digits: int) -> Times:
    """All that the card has in use, the driver's context included."""
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "-lms=20"]
    with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as monitor:
        time.sleep(0.5)
        daemon.ctl("run", "pi", digits, "-o", "/dev/null")
        monitor.terminate()
        return {"GPU GiB": max(map(int, monitor.communicate()[0].split())) / 1024}


def measure(daemon: Daemon, digits: int, output: Path, options: argparse.Namespace) -> Times:
    trials: list[Callable[[], Times]] = [
        lambda: through_submit(daemon, digits, output),
        lambda: through_run(daemon, digits, output),
        lambda: through_socket(daemon, digits),
        lambda: through_state_folder(digits, output),
    ]
    for name, command in peer_commands(options, digits).items():
        trials.append(partial(through_peer, name, command, output))

    samples = defaultdict(list)
    for trial in trials:
        for _ in range(options.runs):
            output.unlink(missing_ok=True)
            for name, seconds in trial().items():
                samples[name].append(seconds)
    times = {name: statistics.median(values) for name, values in samples.items()}
    return times | (peak_gpu_memory(daemon, digits) if shutil.which("nvidia-smi") else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", nargs="+", type=count, help="such as 1e6 270e6")
    parser.add_argument("--runs", type=int, default=3)
    add_peer_options(parser)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name, Daemon(Path(name)) as daemon:
        output = Path(name) / "pi.txt"
        print(f"On {daemon.device_name}", flush=True)
        for row, digits in enumerate(options.digits):
            times = measure(daemon, digits, output, options)
            if row == 0:
                print("| Digits |", " | ".join(times), "|\n|" + "---|" * (len(times) + 1))
            cells = " | ".join(f"{value:.3g}" for value in times.values())
            print(f"| {digits:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
