"""Long runs of map: their progress, checkpoints and pauses."""

import numpy as np
import pytest

import arrays
from maps import assert_same, submit
from power_cut import begin_recording, cut_power


def counting(daemon, text="p + q", dtype="int32", **options):
    """Enough steps for a few checkpoints, and inputs large enough for files."""
    return submit(daemon, text, p=np.zeros(5000, dtype), q=np.arange(5000), steps=20_000, **options)


@pytest.mark.usefixtures("faults")
def test_steps_show_progress_and_resume_after_a_kill(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0)
    daemon.slow_steps(0.4)
    job = counting(daemon)
    assert 0 < daemon.wait_for_checkpoint(job, 3000)["progress"] < 1
    daemon.kill()
    daemon.start()
    daemon.wait_until(job, lambda status: status["resumed_from_step"])
    assert daemon.call("pause", id=job)["state"] == "paused"
    daemon.switch_off("slow_steps")
    daemon.call("resume", id=job)
    with daemon.connect() as connection:
        assert_same(arrays.fetch(connection, job), np.arange(5000, dtype="int32") * 20_000)
    assert daemon.status(job)["resumed_from_step"] >= 3000 and daemon.checkpoints(job) == []


@pytest.mark.usefixtures("faults")
def test_a_checkpoint_makes_the_inputs_outlast_a_power_cut(unstarted):
    begin_recording(unstarted)
    daemon = unstarted.start("--checkpoint-interval", 0)
    daemon.slow_steps(0.1)
    job = counting(daemon, durable=False)
    daemon.wait_for_checkpoint(job, 1)
    cut_power(daemon)
    daemon.switch_off("slow_steps")
    with daemon.start().connect() as connection:
        assert arrays.fetch(connection, job)[-1] == 4999 * 20_000


@pytest.mark.usefixtures("faults")
def test_a_pause_finishes_a_long_step_so_as_to_keep_it(unstarted):
    daemon = unstarted.start("--devices", "cpu0")
    costly = " + ".join(f"max(p, {-n})" for n in range(50))
    daemon.slow_steps(0.2)
    job = submit(daemon, f"({costly}) // 50 + 1", p=np.zeros(1, "int8"), shape=12_000_000, steps=4)
    daemon.wait_for_progress(job, 0.01)
    paused = daemon.call("pause", id=job)
    assert paused["state"] == "paused" and paused["checkpoint_step"] >= 1
    daemon.switch_off("slow_steps")
    daemon.call("resume", id=job)
    assert daemon.wait(job)["resumed_from_step"] >= 1 and set(daemon.result(job)) == {4}


def test_a_failure_is_not_lost_with_a_checkpoint(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0)
    job = counting(daemon, "p + (q == 7) * 5", "int16")
    for _ in range(2):
        assert daemon.wait(job)["reason"].endswith("int16 at index (7) in step 6,554")
        daemon.call("retry", id=job)
    assert daemon.wait(job)["resumed_from_step"] > 0
