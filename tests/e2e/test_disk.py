"""A disk that is full, failing, or has damaged a result."""

import os
import random
import subprocess
import time

import pytest

import arrays
from harness import Refusal
from reference import pi_text
from workload import Workload

pytestmark = pytest.mark.usefixtures("faults")


def submit_until_refused(daemon):
    """The database may have a little room left."""
    accepted = []
    while (done := daemon.ctl("submit", "pi", 5, "--name", "x" * 999, status=None)).returncode == 0:
        accepted.append(int(done.stdout))
        assert len(accepted) < 1000
    assert done.returncode == 1 and done.stdout == b""
    return accepted, done.stderr


@pytest.mark.parametrize(("trouble", "cause"), [("full", "disk is full"), ("broken", "I/O error")])
def test_new_work_is_refused_and_old_work_finishes_later(daemon, trouble, cause):
    done = daemon.submit(5)
    daemon.wait(done)
    daemon.slow_steps()
    running = daemon.submit()
    daemon.switch(trouble, f"{daemon.state}/*")
    accepted, message = submit_until_refused(daemon)
    assert "the job is refused" in message and cause in message
    daemon.assert_right(done)
    daemon.wait_until(running, lambda status: "cannot write the result" in (status["reason"] or ""))

    daemon.switch_off("slow_steps")
    daemon.switch_off(trouble)
    jobs = [done, running, *accepted]
    for job in jobs:
        daemon.assert_right(job)
    daemon.kill()
    daemon.start()
    assert [(j["id"], j["state"]) for j in daemon.call("list", all=True)] == [
        (job, "done") for job in jobs
    ]
    assert daemon.files() == [f"results/{running}"]


def test_on_a_full_disk_the_daemon_starts_and_rm_frees_space(daemon):
    job = daemon.submit()
    daemon.wait(job)
    daemon.stop()
    daemon.switch("full", f"{daemon.state}/*")
    daemon.start()
    daemon.assert_right(job)
    daemon.ctl("rm", job, status=None)
    assert daemon.files() == []


def test_on_a_full_disk_cancel_and_rm_free_a_paused_jobs_checkpoints(daemon):
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    daemon.call("pause", id=job)
    daemon.switch("full", f"{daemon.state}/*")
    daemon.ctl("cancel", job, status=1)
    daemon.ctl("rm", job, status=1)
    assert daemon.files() == []
    daemon.switch_off("full")
    daemon.ctl("rm", job)
    daemon.stop()
    assert daemon.start().call("list", all=True) == []


def test_a_job_is_not_done_until_that_is_on_the_disk(daemon):
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    daemon.switch("broken", "*/queue.db*")
    status = daemon.wait_until(job, lambda status: status["reason"])
    assert status["state"] == "running" and "cannot be written" in status["reason"]
    daemon.switch_off("broken")
    daemon.assert_right(job)


def test_a_checkpoint_that_cannot_be_written_is_only_logged(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0)
    daemon.switch("full", "*/checkpoints/*")
    job = daemon.submit()
    assert daemon.assert_right(job)["checkpoint_step"] is None
    assert "no checkpoint at step 1: cannot write it: the disk is full" in daemon.events(job)
    assert daemon.files() == [f"results/{job}"]


def test_a_disk_that_fills_at_random_moments_loses_nothing(unstarted, request):
    chance = random.Random(request.config.getoption("seed"))
    daemon = unstarted.start("--checkpoint-interval", 0)
    workload = Workload(daemon, chance.random())
    for spell in range(request.config.getoption("power_cuts")):
        time.sleep(chance.uniform(0, 0.5))
        daemon.switch("full", f"{daemon.state}/*")
        time.sleep(chance.uniform(0, 0.2))
        if spell % 3 == 0:
            daemon.kill()
            daemon.start()
        daemon.switch_off("full")
    assert workload.finish()


@pytest.fixture
def small_disk(folder):
    """A real one, where this user may mount it."""
    path = folder / "small"
    path.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=7m", "tmpfs", path]
    if subprocess.run(mount, capture_output=True, check=False).returncode != 0:
        pytest.skip("cannot mount a tmpfs")
    yield path
    subprocess.run(["umount", "--lazy", path], check=True)


def test_a_jobs_checkpoints_make_way_for_its_result(small_disk, unstarted):
    unstarted.state = small_disk / "state"
    daemon = unstarted.start("--checkpoint-interval", 0)
    job = daemon.submit(2_000_000)
    assert daemon.wait(job)["state"] == "done"
    assert "checkpointed step 3" in daemon.events(job)
    assert "queued again" not in daemon.events(job)
    assert daemon.result(job).startswith(pi_text(1000)[:-1])


def test_a_really_full_disk_loses_nothing(small_disk, unstarted):
    unstarted.state = small_disk / "state"
    daemon = unstarted.start("--checkpoint-interval", 0)
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_checkpoint(job)
    daemon.call("pause", id=job)
    with pytest.raises(OSError), (small_disk / "filler").open("wb") as filler:
        filler.write(bytes(8 << 20))
    accepted, message = submit_until_refused(daemon)
    assert "disk is full" in message
    daemon.kill()
    daemon.switch_off("slow_steps")
    daemon.start()
    (small_disk / "filler").unlink()
    daemon.call("resume", id=job)
    assert daemon.assert_right(job)["resumed_from_step"] >= 3
    assert [daemon.assert_right(other)["id"] for other in accepted] == accepted


@pytest.mark.parametrize("other_holder", [None, "link", "reader"])
def test_a_large_result_is_cut_down_only_if_nobody_else_has_it(daemon, folder, other_holder):
    size = 200_000_000
    with daemon.connect() as connection:
        job = arrays.submit(connection, "convolve", [[1]] * 5000, [[1] * 5000])
        daemon.wait(job)
        path = daemon.state / "results" / str(job)
        if other_holder == "link":
            os.link(path, folder / "backup")
        elif other_holder == "reader":
            connection.call("result", id=job)
        with path.open("rb") as watched:
            daemon.call("rm", id=job)
            assert (watched.seek(0, os.SEEK_END) == size) == bool(other_holder)
        assert daemon.files() == []
        if other_holder == "reader":
            assert len(connection.stream.read(size)) == size


def flip_a_byte(path):
    text = bytearray(path.read_bytes())
    text[len(text) // 3] ^= 1
    path.write_bytes(text)


@pytest.mark.parametrize("digits", [20_000, 4_500_000])
@pytest.mark.parametrize("damage", [flip_a_byte, lambda path: os.truncate(path, 100), os.unlink])
def test_a_damaged_result_is_never_delivered(daemon, folder, digits, damage):
    job = daemon.submit(digits)
    daemon.wait(job)
    right = daemon.result(job)
    damage(daemon.state / "results" / str(job))
    assert "damaged" in daemon.ctl("result", job, "-o", folder / "pi.txt", status=1).stderr
    assert not (folder / "pi.txt").exists()
    with pytest.raises(Refusal, match="damaged"):
        daemon.result(job)
    daemon.ctl("retry", job)
    daemon.wait(job)
    assert daemon.result(job) == right
