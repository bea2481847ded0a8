"""Starting, stopping and restarting the daemon."""

import os
import shutil
import signal
import stat

import pytest

from harness import FIXTURES, eventually, refusal_of
from meshes import from_ply
from reference import pi_text


def test_the_socket_and_the_state_are_private(unstarted):
    unstarted.state.mkdir(mode=0o755)
    daemon = unstarted.start()
    daemon.wait(daemon.submit(5))
    for path in [daemon.socket, daemon.state, *daemon.state.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_bad_options_are_explained(unstarted):
    for options, message in [
        (["--device-memory", "lots"], "--device-memory must be a size"),
        (["--checkpoint-interval", "-1"], "--checkpoint-interval must be a time"),
        (["--devices", "gpu9"], "there is no device 'gpu9'; these exist:"),
        (["pi"], "jobs are given with gpuctl"),
    ]:
        assert message in refusal_of(unstarted.command() + options)


def test_a_second_daemon_is_refused_and_the_first_unharmed(daemon, folder):
    assert "another gpud is using" in refusal_of(daemon.command())
    other = ["gpud", "--state-dir", folder / "other", "--socket"]
    assert "another program is listening" in refusal_of([*other, daemon.socket])
    assert "not a socket" in refusal_of([*other, daemon.log_path])
    daemon.assert_right(daemon.submit(5))


@pytest.mark.usefixtures("faults")
def test_acknowledged_jobs_survive_kill_9(daemon):
    done = daemon.submit(5)
    daemon.wait(done)
    daemon.slow_steps()
    jobs = [done, daemon.submit(), daemon.submit(hex=True)]
    daemon.wait_for_progress(jobs[1])
    daemon.kill()
    daemon.switch_off("slow_steps")
    daemon.start()
    assert [job["id"] for job in daemon.call("list", all=True)] == jobs
    for job in jobs:
        daemon.assert_right(job)
    assert "the daemon was restarted" in daemon.events(jobs[1])


@pytest.mark.usefixtures("faults")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_to_every_process_checkpoints_and_exits(daemon, number):
    daemon.slow_steps()
    job = daemon.submit()
    daemon.wait_for_progress(job)
    os.killpg(daemon.process.pid, number)
    assert daemon.process.wait(60) == 0
    assert daemon.workers() == [] and not daemon.socket.exists()
    daemon.start()
    assert daemon.assert_right(job)["resumed_from_step"] >= 1


@pytest.mark.usefixtures("faults")
def test_run_and_wait_ride_out_restarts(daemon):
    daemon.slow_steps(0.2)
    run = daemon.spawn_ctl("run", "pi", 20_000)
    eventually(lambda: daemon.call("list"))
    other = daemon.submit(5)
    wait = daemon.spawn_ctl("wait", other)
    daemon.wait_for_progress(1)
    daemon.kill()
    daemon.start()
    daemon.stop()
    daemon.switch_off("slow_steps")
    daemon.start()
    assert run.communicate()[0] == pi_text(20_000)
    wait.communicate()
    assert (run.returncode, wait.returncode) == (0, 0)
    assert daemon.submit(5) == other + 1


def test_run_rides_out_a_restart_in_the_middle_of_its_result(daemon):
    whole = daemon.ctl("run", "pi", "3M").stdout
    run = daemon.spawn_ctl("run", "pi", "3M", bufsize=0)
    start = run.stdout.read(1000)
    daemon.kill()
    daemon.start()
    assert start + run.communicate()[0] == whole
    assert daemon.call("list", all=True) == []


def test_start_up_sweeps_half_written_and_orphaned_files(daemon):
    job = daemon.submit()
    daemon.wait(job)
    daemon.stop()
    for name in ["1.part", "7", "notes.txt"]:
        (daemon.state / "results" / name).write_text("x")
    for name in ["1-3.db", "7-2.db", "7-3.db.part"]:
        (daemon.state / "checkpoints" / name).write_text("x")
    daemon.start()
    assert daemon.files() == ["results/1", "results/notes.txt"]
    daemon.assert_right(job)


def test_a_folder_with_somebody_elses_results_is_refused(unstarted):
    (unstarted.state / "results").mkdir(parents=True)
    (unstarted.state / "results" / "2024").write_text("a year's work")
    assert "a folder of its own" in refusal_of(unstarted.command())
    assert [path.name for path in unstarted.state.rglob("*")] == ["results", "2024"]


def test_a_folder_from_a_newer_version_is_refused_untouched(daemon):
    daemon.submit(5)
    daemon.change_database("PRAGMA user_version = 999")
    (daemon.state / "results" / "9.part").write_text("x")

    def contents():
        return {
            path: (path.stat().st_ctime_ns, path.is_file() and path.read_bytes())
            for path in [daemon.state, *daemon.state.rglob("*")]
        }

    before = contents()
    assert "from a newer gpud" in refusal_of(daemon.command())
    assert contents() == before


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
def test_every_released_state_folder_opens_and_finishes(unstarted, fixture):
    shutil.copytree(fixture, unstarted.state, copy_function=shutil.copyfile)
    for path in unstarted.state.iterdir():
        path.chmod(0o700)
    daemon = unstarted.start()
    jobs = {job["name"]: job["id"] for job in daemon.call("list", all=True)}
    if fixture.name != "format-1":
        for name, numbers in {"array": b"1 3 5 3", "dependent": b"1 2 2 -2 -3"}.items():
            daemon.wait(jobs[name])
            assert daemon.ctl("result", jobs.pop(name)).stdout.split() == numbers.split()
    if fixture.name >= "format-3":
        assert daemon.ctl("result", jobs.pop("large")).stdout.split() == [b"2"] * 3000
        assert [row["params"]["digits"] for row in daemon.call("stats")][0] == 1000
    if fixture.name >= "format-4":
        for job in jobs.values():
            daemon.wait(job)
        assert daemon.status(jobs["steps"])["resumed_from_step"] > 0
        assert daemon.ctl("result", jobs.pop("steps")).stdout == b"20000\n40000\n"
        assert daemon.ctl("result", jobs.pop("render")).stdout == b"7.0\n"
        assert from_ply(daemon.result(jobs.pop("mesh"))).bounds().tolist() == [
            [9, 18, 27],
            [11, 22, 33],
        ]
    assert jobs.keys() == {"finished", "checkpointed", "queued"}
    statuses = {name: daemon.assert_right(job) for name, job in jobs.items()}
    assert statuses["checkpointed"]["resumed_from_step"] >= 1
    assert "check failed" not in daemon.events(jobs["checkpointed"])
    assert daemon.events(jobs["finished"]).count("started on") == 1
