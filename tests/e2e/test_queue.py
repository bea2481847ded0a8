"""The order of jobs, and the commands that change their state."""

import pytest

from harness import Refusal

pytestmark = pytest.mark.usefixtures("faults")


def test_jobs_run_by_priority_and_then_by_age(daemon):
    device = daemon.call("devices")[0]["id"]
    daemon.ctl("devices", "disable", device)
    jobs = [daemon.submit(5, priority=priority, device=device) for priority in [0, 5, -1, 5, 0]]
    assert daemon.status(jobs[0])["reason"] == f"{device} is disabled"
    daemon.ctl("devices", "enable", device)
    assert sorted(jobs, key=lambda job: daemon.wait(job)["started_at"]) == [2, 4, 1, 5, 3]


def test_two_devices_work_at_once(unstarted):
    unstarted.variables["POCL_DEVICES"] = "pthread pthread"
    daemon = unstarted.start("--devices", "cpu0,cpu1")
    daemon.slow_steps()
    first, second = (daemon.assert_right(job) for job in [daemon.submit(), daemon.submit()])
    assert {first["device"], second["device"]} == {"cpu0", "cpu1"}
    assert second["started_at"] < first["finished_at"]
    assert daemon.wait(daemon.submit(5, device="cpu1"))["device"] == "cpu1"


def test_cancel_stops_running_and_queued_jobs(daemon):
    daemon.slow_steps()
    jobs = [daemon.submit(), daemon.submit()]
    daemon.wait_for_progress(jobs[0])
    daemon.ctl("cancel", *reversed(jobs))
    assert [daemon.status(job)["state"] for job in jobs] == ["cancelled", "cancelled"]
    assert daemon.files() == []
    done = daemon.submit(5)
    daemon.assert_right(done)
    assert "cannot be cancelled" in daemon.ctl("cancel", done, status=1).stderr


def test_pause_checkpoints_frees_the_device_and_outlasts_a_crash(daemon):
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    daemon.ctl("pause", job)
    paused = daemon.status(job)
    assert paused["state"] == "paused" and paused["checkpoint_step"] >= 1
    daemon.switch_off("slow_steps")
    daemon.assert_right(daemon.submit(5))

    daemon.kill()
    daemon.start()
    assert daemon.status(job)["state"] == "paused"
    daemon.ctl("resume", job)
    done = daemon.assert_right(job)
    assert done["resumed_from_step"] == paused["checkpoint_step"]
    assert done["compute_seconds"] > paused["compute_seconds"]
    assert daemon.checkpoints(job) == []


def test_a_pause_that_cannot_checkpoint_leaves_the_job_running(daemon):
    daemon.slow_steps()
    daemon.switch("full", "*/checkpoints/*")
    job = daemon.submit()
    daemon.wait_for_progress(job)
    assert "goes on" in daemon.ctl("pause", job, status=1).stderr
    daemon.assert_right(job)
    assert "disk is full" in daemon.events(job) and daemon.events(job).count("started on") == 1


def test_a_resume_that_overtakes_a_pause_is_not_lost(daemon):
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    with daemon.connect() as connection:
        connection.send("pause", id=job)
        connection.send("resume", id=job)
        assert daemon.assert_right(job)["resumed_from_step"] >= 1


def test_retry_goes_on_from_a_cancelled_jobs_checkpoint(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0)
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_checkpoint(job)
    daemon.ctl("cancel", job)
    daemon.ctl("retry", job)
    assert daemon.assert_right(job)["resumed_from_step"] >= 3
    with pytest.raises(Refusal, match="cannot be retried"):
        daemon.call("retry", id=job)


def test_rm_takes_a_jobs_checkpoints(daemon):
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    daemon.ctl("pause", job)
    daemon.ctl("cancel", job)
    assert daemon.checkpoints(job)
    daemon.ctl("rm", job)
    assert daemon.files() == []


def test_a_time_limit_fails_the_job_and_retry_grants_it_again(daemon):
    daemon.slow_steps(0.1)
    failed = daemon.ctl("run", "pi", 20_000, "--time-limit", "0.3s", status=1)
    assert "time limit" in failed.stderr
    daemon.ctl("retry", 1)
    again = daemon.wait(1)
    assert again["state"] == "failed"
    assert again["checkpoint_step"] > again["resumed_from_step"] >= 1
    daemon.switch_off("slow_steps")
    daemon.ctl("retry", 1)
    daemon.assert_right(1)
