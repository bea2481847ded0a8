"""kill -9 and power cuts at seeded random moments. --kills and --power-cuts set how many."""

import collections
import contextlib
import os
import random
import signal
import time

import pytest

from harness import Refusal
from power_cut import begin_recording, cut_power
from workload import Workload

pytestmark = pytest.mark.usefixtures("faults")


def wait_for_a_moment(daemon, workload, chance):
    """Aims at one part of a job's life, since some are too brief for chance alone to hit."""
    signs = {
        "start-up": lambda: True,
        "submit": lambda: workload.submitting.wait(0.1),
        "iteration": lambda: daemon.call("devices")[0]["load"],
        "checkpoint": lambda: any(daemon.state.glob("checkpoints/*.part")),
        "result": lambda: any(daemon.state.glob("results/*.part")),
    }
    moment = chance.choice(list(signs))
    deadline = time.monotonic() + 20
    while not signs[moment]():
        if time.monotonic() > deadline:
            return "any"
    time.sleep(chance.uniform(0, 0.2 if moment in ("start-up", "iteration") else 0.001))
    return moment


def test_kills_lose_and_double_nothing(unstarted, request):
    chance = random.Random(request.config.getoption("seed"))
    daemon = unstarted.start("--checkpoint-interval", 0)
    workload = Workload(daemon, chance.random())
    kills = collections.Counter()
    while kills.total() < request.config.getoption("kills"):
        workers = daemon.workers()
        moment = wait_for_a_moment(daemon, workload, chance)
        if chance.random() < 0.5:
            daemon.process.kill()
            daemon.process.wait()
            daemon.start(ready=False)
            kills["daemon", moment] += 1
        elif workers:
            with contextlib.suppress(ProcessLookupError):
                os.kill(workers[0], signal.SIGKILL)
                kills["worker", moment] += 1
    jobs = workload.finish()
    assert len(daemon.workers()) <= len(daemon.call("devices"))
    resumed = sum(job["resumed_from_step"] is not None for job in jobs)
    print(f"{kills.total()} kills, {len(jobs)} jobs, {resumed} resumed: {dict(kills)}")
    assert resumed > 0


def test_power_cuts_lose_and_double_nothing(unstarted, request):
    chance = random.Random(request.config.getoption("seed"))
    begin_recording(unstarted)
    daemon = unstarted.start("--checkpoint-interval", 0)
    workload = Workload(daemon, chance.random())
    for cut in range(request.config.getoption("power_cuts")):
        wait_for_a_moment(daemon, workload, chance)
        cut_power(daemon, lambda cut=cut: cut % 2 and chance.random() < 0.5)
        daemon.start(ready=False)
    jobs = workload.finish()
    print(f"{request.config.getoption('power_cuts')} power cuts, {len(jobs)} jobs")


def losses_in_a_power_cut(daemon):
    begin_recording(daemon)
    daemon.start()
    done = daemon.submit()
    daemon.wait(done)
    daemon.slow_steps()
    paused = daemon.submit()
    daemon.wait_for_progress(paused)
    daemon.call("pause", id=paused)
    daemon.switch_off("slow_steps")
    cut_power(daemon)
    daemon.start()

    if [job["state"] for job in daemon.call("list", all=True)] != ["done", "paused"]:
        return {"jobs"}
    losses = set()
    try:
        daemon.assert_right(done)
    except Refusal:
        losses.add("result")
    daemon.call("resume", id=paused)
    if not daemon.assert_right(paused)["resumed_from_step"]:
        losses.add("checkpoint")
    return losses


@pytest.mark.parametrize(
    ("left_out", "losses"),
    [
        ("nothing", set()),
        ("*/home", {"jobs"}),
        ("*/state", {"jobs"}),
        ("*/queue.db-wal", {"jobs"}),
        ("*/results/*", {"result"}),
        ("*/results", {"result"}),
        ("*/checkpoints/*", {"checkpoint"}),
        ("*/checkpoints", {"checkpoint"}),
    ],
)
def test_a_power_cut_shows_each_sync_to_be_needed(unstarted, left_out, losses):
    unstarted.switch("skip_sync", left_out)
    assert losses_in_a_power_cut(unstarted) == losses
