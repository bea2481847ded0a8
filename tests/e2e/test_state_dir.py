"""gpuctl run --state-dir: a daemon for one command, and a folder that outlasts it."""

import contextlib
import os
import re
import shutil
import signal
import sqlite3
import stat
import time
from pathlib import Path

import numpy as np
import pytest

from harness import FIXTURES, eventually, gpuctl, processes_naming
from reference import pi_text

PI = ["pi", 20_000, "-o", "pi.txt"]
EVERY_STEP = ["--checkpoint-interval", 0]


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_resumes(solo, step):
    solo.switch_off("slow_steps")
    said = solo.run(*PI).stderr
    assert int(re.search(r"resumed from the checkpoint of step (\d+)", said)[1]) >= step
    assert Path("pi.txt").read_bytes() == pi_text(20_000)


def under_way(solo, *options, **variables):
    """No checkpoint is due, so only --requeue's notes show that there is something to save."""
    solo.slow_steps(1)
    attempt = solo.start(*PI, "--requeue", "--checkpoint-interval", "1h", *options, **variables)
    attempt.wait_for("started on")
    eventually(lambda: solo.docket().get("progress", 0) > 0)
    return attempt


def test_it_needs_no_other_daemon_and_leaves_none(solo, folder, monkeypatch):
    monkeypatch.setenv("GPUD_SOCKET", str(folder / "nothing"))
    assert solo.run("pi", 1000, folder=folder / "a/b").stdout == pi_text(1000)
    assert not processes_naming(folder / "a/b")
    assert stat.S_IMODE((folder / "a/b").stat().st_mode) == 0o700


def test_the_folder_may_be_one_that_is_in_use(solo, folder):
    folder.chmod(0o755)
    Path("results").mkdir()
    Path("results/1").write_text("mine")
    solo.run(*PI, folder=".")
    assert Path("pi.txt").read_bytes() == pi_text(20_000)
    assert Path("results/1").read_text() == "mine"
    assert stat.S_IMODE(folder.stat().st_mode) == 0o755


def test_a_finished_job_is_done_again_only_if_its_file_is_not_as_written(solo):
    np.save("p.npy", np.arange(100_000))
    job = ["map", "p % 7", "p=p.npy", "-o", "dir/q.npy"]
    solo.run(*job)
    assert sum(map(len, files_in("dir/gpud.state").values())) < 200_000
    solo.run(*job[:-2])
    assert "finished already" in solo.run(*job).stderr
    np.save("dir/q.npy", np.zeros(100_000, "int64"))
    assert "started on" in solo.run(*job).stderr
    assert np.array_equal(np.load("dir/q.npy"), np.arange(100_000) % 7)


def test_every_frame_and_the_colours_count_as_the_result(solo):
    np.save("v.npy", np.arange(27.0).reshape(3, 3, 3))
    orbit = ["render", "v.npy", "--size", "8x8", "--frames", 3, "-o", "v.png"]
    solo.run(*orbit)
    assert "finished already" in solo.run(*orbit).stderr
    Path("v-002.png").unlink()
    solo.run(*orbit)
    assert Path("v-002.png").exists()

    picture = ["map", "i+j", "--shape", "4,4", "-o", "p.png"]
    solo.run(*picture, folder="other")
    gray = Path("p.png").read_bytes()
    solo.run(*picture, "--colormap", "viridis", folder="other")
    assert Path("p.png").read_bytes() != gray


@pytest.mark.parametrize("name", ["p.npy", "p.txt"])
def test_a_different_job_is_refused(solo, name):
    save = np.save if name == "p.npy" else np.savetxt
    save(name, [1.0, 2, 3])
    solo.run("fft", name, "-o", "f.npy")
    before = files_in(".")
    for job in [["ifft", name], ["fft", name, "--norm", "ortho"], ["pi", 10]]:
        assert "different job (fft" in solo.run(*job, "-o", "f.npy", status=1).stderr
    assert files_in(".") == before
    solo.run("fft", name, "--name", "another label", "--priority", 3, "--device", "cpu0")
    save(name, [1.0, 2, 4])
    assert "inputs have changed" in solo.run("fft", name, "-o", "f.npy", status=1).stderr


def test_a_job_that_was_never_accepted_does_not_hold_the_folder(solo):
    assert "^" in solo.run("map", "1 +", status=2).stderr
    assert "device memory" in solo.run("pi", "10M", "--device-memory", "1M", status=1).stderr
    assert "no device 'gpu9'" in solo.run("pi", 10, "--device", "gpu9", status=3).stderr
    assert solo.run('{"kind": "pi", "digits": 20}', "--hex").stdout == pi_text(20, 16)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--state-dir", "dir", "pi", 5, "--after", 1], "cannot follow"),
        (["--state-dir", "dir", "fft", "@1"], "cannot follow"),
        (["--state-dir", "dir", "pi", 5, "--private"], "does not take --private"),
        (["--state-dir", "dir", "pi", 5, "--checkpoint-interval", "x"], "--checkpoint-interval"),
        (["--state-dir", "dir", '{"digits": 5}'], "kind"),
        (["--state-dir", "dir", '{"kind": "pi", "digits": 5, "time_limit": 0}'], "time_limit"),
        (["--state-dir", "dir", "pi", 5, "-o", "dir/gpud.lock"], "gpud's own"),
        (["--state-dir", "", "pi", 5], "needs a folder"),
        (["pi", 5, "--checkpoint-interval", 1], "without --state-dir"),
    ],
)
def test_wrong_usage(solo, words, complaint):
    assert complaint in gpuctl("run", *words, status=2).stderr
    assert not Path("dir").exists()


@pytest.mark.parametrize(
    ("docket", "complaint"), [('{"format": 2}', "newer gpud"), ('{"form', "damaged")]
)
def test_a_docket_that_cannot_be_read_is_left_alone(solo, docket, complaint):
    Path("dir").mkdir()
    Path("dir/gpud-job.json").write_text(docket)
    assert complaint in solo.run(*PI, status=1).stderr
    assert files_in("dir") == {Path("dir/gpud-job.json"): docket.encode()}


def test_it_resumes_after_kill_9_from_a_folder_of_plain_files(faults, solo):
    solo.slow_steps()
    attempt = solo.start(*PI, *EVERY_STEP).wait_for("checkpointed step 3")
    attempt.signal_all(signal.SIGKILL)
    for path in Path("dir").rglob("*"):
        assert not path.is_socket() and not path.name.endswith("-shm")
    assert "different job" in solo.run("pi", 20_001, status=1).stderr
    assert_resumes(solo, 3)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_to_every_process_makes_a_checkpoint(faults, solo, number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    attempt = under_way(solo)
    for _ in range(1 if number == signal.SIGINT else 2):
        attempt.signal_all(number)
        time.sleep(0.05)
    assert attempt.wait() in ([4] if number == signal.SIGUSR1 else [-number])
    assert "the same command goes on" in attempt.log()
    assert_resumes(solo, 1)


def test_the_daemon_checkpoints_and_leaves_when_gpuctl_is_killed(faults, solo):
    under_way(solo).process.kill()
    assert_resumes(solo, 1)


def test_a_job_that_gets_nowhere_is_requeued_only_twice(faults, solo, folder):
    (folder / "scontrol").write_text('#!/bin/sh\necho "$@" >>requests\n')
    (folder / "scontrol").chmod(0o755)
    variables = {"PATH": f"{folder}:{os.environ['PATH']}", "SLURM_JOB_ID": "77"}
    solo.switch("full", "*/checkpoints/*")
    solo.slow_steps(0.2)
    for status in [4, 4, 0]:
        attempt = solo.start(*PI, "--requeue", **variables).wait_for("started on")
        attempt.process.send_signal(signal.SIGUSR1)
        assert attempt.wait() == status
    assert Path("requests").read_text() == "requeue 77\n" * 2


def test_a_new_attempt_waits_for_the_old_ones_lock(faults, solo):
    solo.slow_steps(0.3)
    old = solo.start(*PI, *EVERY_STEP).wait_for("checkpointed step 2")
    old.signal_all(signal.SIGSTOP)
    new = solo.start(*PI).wait_for("waiting for it")
    time.sleep(1)
    assert "gpud:" not in new.log()
    solo.switch_off("slow_steps")
    old.signal_all(signal.SIGKILL)
    assert new.wait() == 0 and "resumed from" in new.log()
    assert Path("pi.txt").read_bytes() == pi_text(20_000)


def test_an_attempt_that_has_waited_does_not_repeat_the_other(faults, solo):
    solo.slow_steps(0.5)
    old = solo.start(*PI).wait_for("started on")
    new = solo.start(*PI).wait_for("waiting for it")
    solo.switch_off("slow_steps")
    assert (old.wait(), new.wait()) == (0, 0)
    assert "finished already" in new.log() and "started on" not in new.log()


@pytest.mark.parametrize("how", ["as on NFS", "its file is removed"])
def test_an_attempt_that_has_lost_its_lock_writes_no_more(faults, solo, how):
    """The steps are so slow that it is stopped in one, and not between a check and its write."""
    solo.slow_steps(1)
    old = solo.start(*PI, *EVERY_STEP).wait_for("checkpointed step 2")
    time.sleep(0.3)
    old.signal_all(signal.SIGSTOP)
    if how == "as on NFS":
        solo.countdown("read_errors", 1000)
        solo.switch("unreadable", "*/gpud.lock")
    else:
        Path("dir/gpud.lock").unlink()
    before = files_in("dir")
    solo.switch_off("slow_steps")
    old.signal_all(signal.SIGCONT)
    assert old.wait() != 0 and "lost its lock" in old.log()
    assert files_in("dir") == before and not Path("pi.txt").exists()
    solo.switch_off("unreadable")
    assert_resumes(solo, 2)


def test_another_hosts_gpu_is_not_waited_for(faults, solo):
    solo.slow_steps()
    attempt = solo.start(*PI, *EVERY_STEP).wait_for("checkpointed step 2")
    attempt.process.terminate()
    attempt.wait()
    with contextlib.closing(sqlite3.connect("dir/gpud.state/queue.db")) as database, database:
        database.execute("UPDATE devices SET id = 'gpu-4100', is_cpu = 0")
        database.execute("UPDATE jobs SET device = 'gpu-4100'")
    assert_resumes(solo, 2)


def test_a_job_that_failed_gets_another_try(faults, solo):
    solo.countdown("fault", 3)
    assert "3 times without progress" in solo.run(*PI, status=1).stderr
    assert "3 times without progress" in solo.docket()["failure"]
    solo.run(*PI)
    assert Path("pi.txt").read_bytes() == pi_text(20_000)


def test_a_damaged_input_is_sent_again(faults, solo):
    np.save("p.npy", np.arange(10_000))
    job = ["map", "p + 1", "p=p.npy", "--steps", 50_000, "-o", "q.npy"]
    solo.slow_steps(1)
    attempt = solo.start(*job).wait_for("started on")
    attempt.signal_all(signal.SIGKILL)
    solo.switch_off("slow_steps")
    (stored,) = Path("dir/gpud.state/inputs").iterdir()
    stored.write_bytes(bytes(80_000))
    solo.run(*job)
    assert np.array_equal(np.load("q.npy"), np.arange(10_000) + 50_000)


def test_it_gives_up_where_no_device_works(faults, solo):
    solo.slow_steps(1)
    attempt = solo.start(*PI).wait_for("started on")
    solo.switch("no_driver")
    solo.countdown("crash", 1)
    assert attempt.wait() == 1 and re.search("giving up.*cpu0 is", attempt.log())


@pytest.mark.parametrize("files", ["results/*", "*"])
def test_it_gives_up_on_a_disk_that_stays_full(faults, solo, files):
    solo.slow_steps(0.3)
    attempt = solo.start(*PI).wait_for("started on")
    solo.switch("full", f"*/gpud.state/{files}")
    solo.switch_off("slow_steps")
    assert attempt.wait() == 1 and re.search("giving up.*(space|full)", attempt.log())
    solo.switch_off("full")
    solo.run(*PI)
    assert Path("pi.txt").read_bytes() == pi_text(20_000)


def test_resuming_takes_no_room_for_the_inputs_again(faults, solo):
    np.save("p.npy", np.arange(10_000))
    job = ["map", "p + 1", "p=p.npy", "--steps", 50_000, "-o", "q.npy"]
    solo.slow_steps(1)
    solo.start(*job).wait_for("started on").signal_all(signal.SIGKILL)
    solo.switch_off("slow_steps")
    solo.switch("full", "*/gpud.state/inputs/*")
    solo.run(*job)
    assert np.array_equal(np.load("q.npy"), np.arange(10_000) + 50_000)


def test_a_job_goes_on_under_a_longer_time_limit(faults, solo):
    solo.slow_steps(0.3)
    assert "time limit of 1" in solo.run(*PI, "--time-limit", 1, status=1).stderr
    solo.switch_off("slow_steps")
    line = '{"kind": "pi", "digits": 20000, "time_limit": "1h"}'
    assert "resumed from" in solo.run(line, "-o", "pi.txt").stderr
    assert Path("pi.txt").read_bytes() == pi_text(20_000)


def test_what_a_killed_attempt_was_writing_is_removed(solo):
    job = ["map", "i/7", "--shape", 3_000_000, "-o", "p.txt"]
    Path(".gpuctl-1.2-others").touch()
    attempt = solo.start(*job).wait_for("done after")
    left = eventually(lambda: [path for path in Path().glob(".gpuctl-*") if path.stat().st_size])
    attempt.signal_all(signal.SIGKILL)
    attempt.wait()
    assert left[0].exists()
    solo.run(*job[:-1], "p.npy")
    assert list(Path().rglob(".gpuctl-*")) == [Path(".gpuctl-1.2-others")]


def test_a_second_sigterm_ends_a_write_that_blocks(solo):
    os.mkfifo("pi.txt")
    attempt = solo.start(*PI).wait_for("done and verified")
    eventually(lambda: attempt.process.terminate() or attempt.process.poll())
    assert attempt.wait() == -signal.SIGTERM


def test_it_says_how_its_daemon_died(faults, solo, folder):
    solo.slow_steps(1)
    attempt = solo.start(*PI).wait_for("started on")
    daemon = Path(f"/proc/{attempt.process.pid}/task/{attempt.process.pid}/children").read_text()
    os.kill(int(daemon), signal.SIGKILL)
    assert attempt.wait() == 3 and "daemon died of signal 9" in attempt.log()


def test_a_folder_without_its_docket_still_knows_its_job(faults, solo):
    solo.slow_steps()
    solo.start(*PI, *EVERY_STEP).wait_for("checkpointed step 2").signal_all(signal.SIGKILL)
    Path("dir/gpud-job.json").unlink()
    assert "different job (pi" in solo.run("pi", 7, status=1).stderr
    assert_resumes(solo, 2)


def test_a_folders_name_is_no_uri(solo):
    assert solo.run("pi", 20, folder="file:a?mode=ro").stdout == pi_text(20)


def test_a_released_folder_is_resumed(solo):
    shutil.copytree(FIXTURES / "job-folder-1", "dir", copy_function=shutil.copyfile)
    for path in [Path("dir"), *Path("dir").rglob("*")]:
        path.chmod(0o700)
    Path("p.txt").write_text("1 2")
    done = solo.run(
        "map", "p + 0.5*q", "p=p.txt", "q=p.txt", "--steps", 20_000, "--dtype", "float64"
    )
    assert done.stdout.split() == [b"10001.0", b"20002.0"]
    assert "resumed from" in done.stderr
