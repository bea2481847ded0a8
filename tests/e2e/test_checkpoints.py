"""Checkpoints: when they are made, and what happens when they are damaged."""

import contextlib
import os
import sqlite3

import pytest

from harness import eventually

pytestmark = pytest.mark.usefixtures("faults")


@pytest.fixture
def daemon(unstarted):
    return unstarted.start("--checkpoint-interval", 0)


def paused_job(daemon, **params):
    daemon.slow_steps()
    job = daemon.submit(100_000, **params)
    daemon.wait_for_checkpoint(job)
    daemon.call("pause", id=job)
    daemon.switch_off("slow_steps")
    return job


def test_a_killed_daemon_resumes_from_the_newest_checkpoint(daemon):
    daemon.slow_steps()
    job = daemon.submit(hex=True)
    step = daemon.wait_for_checkpoint(job, 5)["checkpoint_step"]
    daemon.kill()
    daemon.start()
    assert daemon.assert_right(job)["resumed_from_step"] >= step
    assert daemon.files() == [f"results/{job}"]


def test_a_checkpoint_holds_three_numbers_and_only_two_are_kept(daemon):
    previous, newest = daemon.checkpoints(paused_job(daemon))
    assert int(newest.stem[2:]) == int(previous.stem[2:]) + 1
    with contextlib.closing(sqlite3.connect(newest)) as database:
        sizes = database.execute("SELECT sum(length(bytes)) FROM chunks GROUP BY part").fetchall()
    assert len(sizes) == 3 and all(0 < size - 100_000 * 8 / 18 < 100 for (size,) in sizes)


def zero_a_block(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        (chunk,) = database.execute("SELECT bytes FROM chunks WHERE part = 1").fetchone()
    with path.open("r+b") as file:
        file.seek(file.read().index(chunk[20_000:20_064]))
        file.write(bytes(4096))


def change(sql):
    def damage(path):
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute(sql)

    return damage


DAMAGE = {
    "empty": lambda path: os.truncate(path, 0),
    "cut by 1": lambda path: os.truncate(path, path.stat().st_size - 1),
    "cut by 16": lambda path: os.truncate(path, path.stat().st_size - 16),
    "zeroed block": zero_a_block,
    "zeroed header": lambda path: path.write_bytes(bytes(4096) + path.read_bytes()[4096:]),
    "lost chunk": change("DELETE FROM chunks WHERE part = 2"),
    "swapped chunks": change("UPDATE chunks SET rowid = 9 WHERE part = 0"),
    "another job's": change(
        "UPDATE checkpoint SET description = replace(description, '00,', '1,')"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(daemon, damage):
    job = paused_job(daemon)
    step = daemon.status(job)["checkpoint_step"]
    DAMAGE[damage](daemon.checkpoints(job)[-1])
    daemon.call("resume", id=job)
    assert daemon.assert_right(job)["resumed_from_step"] == step - 1
    assert f"the checkpoint of step {step} is damaged" in daemon.events(job)
    assert "check failed" not in daemon.events(job)


def test_a_passing_read_error_costs_no_checkpoint(daemon):
    job = paused_job(daemon)
    step = daemon.status(job)["checkpoint_step"]
    daemon.switch("unreadable", "*/checkpoints/*")
    daemon.countdown("read_errors", 2)
    daemon.call("resume", id=job)
    assert daemon.assert_right(job)["resumed_from_step"] == step
    assert (daemon.faults / "read_errors").read_text() == ""


def test_with_no_sound_checkpoint_the_job_starts_from_scratch(daemon):
    job = paused_job(daemon)
    for path in daemon.checkpoints(job):
        zero_a_block(path)
    daemon.call("resume", id=job)
    assert daemon.assert_right(job)["resumed_from_step"] is None
    assert "from scratch" in daemon.events(job)


def test_an_error_inside_a_checkpoint_leads_to_a_run_from_scratch(daemon):
    daemon.countdown("wrong_sum", 1)
    job = paused_job(daemon)
    daemon.call("resume", id=job)
    assert daemon.assert_right(job)["resumed_from_step"] is None
    events = daemon.events(job)
    assert events.index("resumed from") < events.index("its check failed")


def test_a_checkpoint_from_the_cpu_finishes_on_another_kind_of_device(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0, "--devices", "cpu0")
    job = paused_job(daemon)
    daemon.stop()
    # A GPU if there is one. Otherwise a CPU that seems scalar, and so gets other kernels and plans.
    daemon.switch("scalar_device")
    daemon.start("--checkpoint-interval", 10)
    daemon.call("resume", id=job)
    assert daemon.assert_right(job)["resumed_from_step"] >= 3
    assert "check failed" not in daemon.events(job)


def test_computing_goes_on_while_a_checkpoint_is_written(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0.01)
    daemon.switch("slow_sync", "*/checkpoints*")
    daemon.slow_steps()
    job = daemon.submit()
    status = daemon.wait_until(job, lambda status: status["progress"] > 0.3)
    assert (status["state"], status["checkpoint_step"]) == ("running", None)
    assert eventually(lambda: daemon.files())[0].startswith("checkpoints/")
    daemon.assert_right(job)


def test_a_short_job_makes_no_checkpoint_by_default(unstarted):
    daemon = unstarted.start()
    assert daemon.assert_right(daemon.submit())["checkpoint_step"] is None


def test_a_run_is_durable_only_once_it_has_checkpointed(daemon):
    assert daemon.assert_right(daemon.submit(durable=False))["durable"]
    daemon.stop()
    daemon.start("--checkpoint-interval", 100)
    assert not daemon.assert_right(daemon.submit(durable=False))["durable"]
