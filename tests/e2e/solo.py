"""Attempts at `gpuctl run --state-dir`, in the test's working folder."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

from harness import COMPILING_PATIENCE, PATIENCE, Faults, eventually, gpuctl


class Attempt:
    def __init__(self, command, log_path, environment):
        self.log_path = log_path
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(
                command, stderr=log, env=environment, start_new_session=True
            )

    def log(self):
        return self.log_path.read_text()

    def wait_for(self, words):
        eventually(lambda: words in self.log(), COMPILING_PATIENCE)
        return self

    def signal_all(self, number):
        """As a terminal does, and Slurm."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def wait(self):
        return self.process.wait(PATIENCE)


class Solo(Faults):
    def __init__(self, folder):
        super().__init__(folder)
        self.attempts = []

    def run(self, *job, folder="dir", **options):
        return gpuctl("run", "--state-dir", folder, *job, env=self.environment(), **options)

    def start(self, *job, **variables):
        command = ["gpuctl", "run", "--state-dir", "dir", *map(str, job)]
        log_path = Path(f"attempt-{len(self.attempts)}.log").absolute()
        self.attempts.append(Attempt(command, log_path, self.environment() | variables))
        return self.attempts[-1]

    def docket(self, folder="dir"):
        path = Path(folder, "gpud-job.json")
        return json.loads(path.read_text()) if path.exists() else {}

    def stop(self):
        for attempt in self.attempts:
            attempt.signal_all(signal.SIGKILL)
            attempt.wait()
            print(attempt.log())
            assert "Sanitizer" not in attempt.log() and "runtime error" not in attempt.log()
