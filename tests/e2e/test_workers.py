"""Workers that die, stall or lose their device."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import cache_folder, eventually, is_alive

pytestmark = pytest.mark.usefixtures("faults")


@pytest.mark.parametrize(("number", "how"), [(signal.SIGKILL, "died"), (signal.SIGSTOP, "stalled")])
def test_a_lost_worker_is_replaced_and_its_job_resumes(unstarted, number, how):
    daemon = unstarted.start("--checkpoint-interval", 0, "--stall-timeout", 2)
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_checkpoint(job, 4)
    (worker,) = daemon.workers()
    daemon.signal_worker(number)
    assert daemon.assert_right(job)["resumed_from_step"] >= 4
    assert f"its worker {how}" in daemon.events(job)
    assert not is_alive(worker)


def test_a_step_that_hangs_is_noticed(unstarted):
    daemon = unstarted.start("--stall-timeout", 2)
    daemon.countdown("hang", 1)
    job = daemon.submit()
    daemon.assert_right(job)
    assert "stalled" in daemon.events(job)


def test_a_write_that_hangs_is_noticed(unstarted):
    daemon = unstarted.start("--stall-timeout", 1)
    pipe = daemon.state / "results" / "1.part"
    os.mkfifo(pipe)
    job = daemon.submit()
    eventually(lambda: "stalled" in daemon.events(job))
    pipe.unlink()
    daemon.assert_right(job)


def test_a_daemon_that_was_suspended_blames_no_worker(unstarted):
    daemon = unstarted.start("--stall-timeout", 2)
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(3)
    daemon.process.send_signal(signal.SIGCONT)
    daemon.assert_right(job)
    assert "stalled" not in daemon.events(job)


@pytest.mark.parametrize(("error", "reason"), [("crash", "signal 9"), ("fault", "device faulted")])
def test_a_job_that_kills_its_worker_three_times_fails_alone(daemon, error, reason):
    daemon.countdown(error, 3)
    killer, innocent = daemon.submit(), daemon.submit()
    status = daemon.wait(killer)
    assert status["state"] == "failed"
    assert reason in status["reason"] and "3 times" in status["reason"]
    daemon.assert_right(innocent)
    daemon.ctl("retry", killer)
    daemon.assert_right(killer)


def test_deaths_with_progress_between_them_do_not_add_up(unstarted):
    daemon = unstarted.start("--checkpoint-interval", 0)
    daemon.slow_steps(0.1)
    job, step = daemon.submit(100_000), 0
    for _ in range(4):
        step = daemon.wait_for_checkpoint(job, step + 2)["checkpoint_step"]
        daemon.signal_worker()
    daemon.assert_right(job)


def test_the_death_of_the_daemon_is_charged_to_no_job(daemon):
    daemon.slow_steps(0.2)
    job = daemon.submit()
    for _ in range(4):
        daemon.wait_for_progress(job, 0.01)
        daemon.kill()
        daemon.start()
    daemon.switch_off("slow_steps")
    daemon.assert_right(job)


def test_a_job_waits_while_another_program_holds_the_memory(daemon):
    daemon.countdown("no_memory", 1000)
    job = daemon.submit()
    daemon.wait_until(job, lambda status: "out of memory" in (status["reason"] or ""))
    daemon.switch_off("no_memory")
    daemon.assert_right(job)


def remember_a_gpu(daemon, device):
    daemon.change_database("UPDATE devices SET id = ?, is_cpu = 0", device)


def test_a_missing_gpu_is_not_silently_replaced_by_the_cpu(daemon):
    if daemon.call("devices")[0]["type"] == "gpu":
        pytest.skip("this machine has a GPU")
    remember_a_gpu(daemon, "gpu-ab00")
    daemon.start()
    assert [(d["id"], d["health"]) for d in daemon.call("devices")] == [("gpu-ab00", "missing")]
    job = daemon.submit(5)
    assert "gpu-ab00 is missing" in daemon.status(job)["reason"]

    daemon.ctl("devices", "disable", "gpu-ab00")
    daemon.stop()
    daemon.start()
    assert daemon.assert_right(job)["device"] == "cpu0"


def test_a_device_is_taken_up_when_its_driver_appears(daemon):
    remember_a_gpu(daemon, daemon.call("devices")[0]["id"])
    daemon.switch("no_driver")
    daemon.start()
    job = daemon.submit(5)
    assert "is missing" in daemon.status(job)["reason"]
    daemon.switch_off("no_driver")
    daemon.assert_right(job)


def test_damaged_programs_are_compiled_again(daemon, folder):
    daemon.stop()
    shutil.copytree(cache_folder() / "gpud", folder / "cache" / "gpud")
    for path in (folder / "cache" / "gpud").iterdir():
        path.write_bytes(path.read_bytes()[:-9] + b"!")
    daemon.variables["XDG_CACHE_HOME"] = str(folder / "cache")
    daemon.start()
    daemon.assert_right(daemon.submit(5))
    assert "compiled 0" not in daemon.log().splitlines()[-1]


def test_no_core_spins_while_a_gpu_works(daemon):
    if daemon.call("devices")[0]["type"] != "gpu":
        pytest.skip("needs a GPU")

    def processor_seconds():
        fields = Path(f"/proc/{daemon.workers()[0]}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / 100

    job = daemon.submit(1_000_000_000)
    daemon.wait_for_progress(job)
    used, start = processor_seconds(), time.monotonic()
    eventually(lambda: time.sleep(0.05) or daemon.status(job)["progress"] > 0.8)
    assert processor_seconds() - used < 0.3 * (time.monotonic() - start)
