"""A client that keeps a daemon busy through any mishap, and remembers what it was promised."""

import random
import threading
import time

from harness import SMALL_BYTES, Refusal, eventually
from reference import pi_text


class Workload(threading.Thread):
    def __init__(self, daemon, seed):
        super().__init__(daemon=True)
        self.gpud = daemon
        self.random = random.Random(seed)
        self.acknowledged = {}  # id: name
        self.seen_done = set()
        self.complaints = []
        self.submitting = threading.Event()
        self.ending = False
        self.start()

    def run(self):
        number = 0
        while not self.ending:
            digits = self.random.choice([50, 3_000, 20_000, 100_000])
            self.submitting.set()
            self._insist(self._submit, f"job {number}", digits)
            self.submitting.clear()
            while not self.ending and self._insist(self._watch) > 1:
                time.sleep(0.003)
            number += 1

    def _insist(self, action, *arguments):
        while True:
            try:
                return action(*arguments)
            except (OSError, Refusal):
                time.sleep(0.01)

    def _submit(self, name, digits):
        job = self.gpud.submit(digits, name=name, key=name)
        if self.acknowledged.setdefault(job, name) != name:
            self.complaints.append(f"id {job} was given out twice")

    def _watch(self):
        """Returns how many jobs are unfinished."""
        jobs = {job["id"]: job for job in self.gpud.call("list", all=True)}
        for job in self.acknowledged.keys() - jobs.keys():
            self.complaints.append(f"job {job} was lost")
        for job, status in jobs.items():
            if status["state"] == "done":
                self.seen_done.add(job)
            elif job in self.seen_done:
                self.complaints.append(f"job {job} was done and is {status['state']}")
            elif status["state"] == "failed":
                # Three kills of one job's worker look like the job's own doing.
                if "3 times" not in status["reason"]:
                    self.complaints.append(f"job {job} failed: {status['reason']}")
                self.gpud.call("retry", id=job)
        return sum(status["state"] != "done" for status in jobs.values())

    def finish(self):
        """Lets every job end, and checks every promise."""
        self.ending = True
        self.join()
        eventually(lambda: self._watch() == 0 or self.complaints)
        assert self.complaints == []
        jobs = self.gpud.call("list", all=True)
        assert {job["id"]: job["name"] for job in jobs} == self.acknowledged
        for job in jobs:
            assert self.gpud.result(job["id"]) == pi_text(job["params"]["digits"])
            events = self.gpud.events(job["id"])
            assert "check failed" not in events and "damaged" not in events
        assert self.gpud.files() == sorted(
            f"results/{job['id']}" for job in jobs if job["result_size"] > SMALL_BYTES
        )
        return jobs
