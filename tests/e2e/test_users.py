"""What users may see of each other, and do to each other."""

import json
import os
import shutil
import stat

import numpy as np
import pytest

import arrays
from harness import Refusal, cache_folder
from lab import ANN, GROUP, OUTSIDER, User, open_up
from reference import pi_text

PUBLIC = {"id", "user", "kind", "state", "progress", "device", "eta_seconds"}
PUBLIC |= {"submitted_at", "started_at", "finished_at"}


def test_the_socket_is_open_to_the_group_alone(lab, ann):
    assert stat.S_IMODE(lab.socket.stat().st_mode) == 0o660
    assert ann.ctl("run", "pi", 5).stdout == b"3.14159\n"
    outsider = User(lab, OUTSIDER, OUTSIDER)
    assert "socket" in outsider.ctl("list", status=3).stderr
    with pytest.raises(PermissionError):
        outsider.connect()


def test_a_private_socket_is_its_owners_alone(root, daemon):
    open_up(daemon.folder)
    assert "Permission denied" in User(daemon, ANN, 0).ctl("list", status=3).stderr


def test_everyone_sees_who_holds_a_device_and_no_more(lab, ann, bob, faults):
    lab.slow_steps()
    with ann.connect() as connection:
        failed = arrays.submit(connection, "convolve", [2**32], [2**31], name="secret")
    ann.wait(failed)
    running = ann.submit(54_321, name="secret", priority=7)
    ann.wait_for_progress(running)

    listed = bob.call("list", all=True)
    assert [(job["id"], job["user"], job["kind"], job["state"]) for job in listed] == [
        (failed, ann.name, "convolve", "failed"),
        (running, ann.name, "pi", "running"),
    ]
    assert listed[1]["progress"] > 0
    for job in [*listed, bob.status(running), bob.wait(failed), bob.wait(running)]:
        assert {key for key, value in job.items() if value is not None} <= PUBLIC
    shown = [bob.ctl(*words).stdout for words in (["list", "--all"], ["status", running])]
    shown += [bob.ctl(command).stdout for command in ("stats", "metrics", "devices")]
    assert not any(word in text for text in shown for word in (b"secret", b"54,321"))
    assert "only its owner" in bob.ctl("wait", failed, status=1).stderr
    for entitled in (ann, lab):
        assert entitled.status(running)["name"] == "secret"
        assert b"54,321" in entitled.ctl("stats").stdout


def test_anothers_job_cannot_be_changed_fetched_or_used(lab, ann, bob):
    with ann.connect() as connection:
        done = arrays.submit(connection, "fft", [1, 2])
    ann.wait(done)
    lab.hold()
    queued, cancelled = ann.submit(), ann.submit()
    ann.call("cancel", id=cancelled)
    before = lab.call("list", all=True)

    for job in (done, queued, cancelled):
        for method in ("cancel", "pause", "resume", "retry", "rm", "result", "log"):
            with pytest.raises(Refusal, match=f"job {job} belongs to {ann.name}"):
                bob.call(method, id=job)
            assert "belongs to" in bob.ctl(method, job, status=1).stderr
        for method in ("submit", "check"):
            for params in ({"inputs": [f"@{job}"]}, {"inputs": [[1]], "after": [job]}):
                with pytest.raises(Refusal, match="belongs to"):
                    bob.call(method, kind="fft", **params)
    assert "only the administrator" in bob.ctl("rm", "--all", "--user", ann.name, status=1).stderr
    assert bob.call("rm", all=True)["removed"] == 0
    assert lab.call("list", all=True) == before


def test_only_the_administrator_switches_devices_or_stops_the_daemon(lab, ann):
    device = ann.call("devices")[0]["id"]
    for words in (["devices", "disable", device], ["devices", "enable", device], ["shutdown"]):
        assert "only the administrator" in ann.ctl(*words, status=1).stderr
    assert {device["health"] for device in ann.call("devices")} == {"ok"}


def test_the_administrator_manages_everyones_jobs(lab, ann):
    job = ann.submit(100)
    lab.assert_right(job)
    assert "started on" in lab.events(job)
    assert lab.call("rm", all=True)["removed"] == 0
    assert lab.call("rm", all=True, user=ann.name)["removed"] == 1


def test_the_daemons_own_user_is_an_administrator_too(root, unstarted, folder):
    service = 61010
    open_up(folder)
    shutil.copytree(cache_folder(), folder / "cache")
    for path in [folder, *folder.rglob("*")]:
        os.chown(path, service, GROUP)
    unstarted.variables = {
        "XDG_CACHE_HOME": str(folder / "cache"),
        "LD_PRELOAD": "",
        "LSAN_OPTIONS": "detect_leaks=0",
    }
    unstarted.launch = {"executable": folder / "gpud", "user": service, "group": GROUP, "cwd": "/"}
    daemon = unstarted.start("--socket-group", GROUP)
    job = User(daemon, ANN).submit(50)
    for administrator in (daemon, User(daemon, service)):
        administrator.assert_right(job)


def test_each_user_has_keys_of_their_own(lab, ann, bob):
    jobs = [ann.submit(5, key="k"), bob.submit(6, key="k"), ann.submit(5, key="k")]
    assert jobs[0] == jobs[2] != jobs[1]


def test_owners_outlast_a_crash(lab, ann, bob):
    job = ann.submit(30)
    lab.kill()
    lab.start()
    ann.wait(job)
    assert ann.result(job) == pi_text(30)
    assert "belongs to" in bob.ctl("result", job, status=1).stderr


def test_reused_device_memory_is_cleared(lab, ann, faults):
    """With the kernels left out, a result is whatever its buffer held."""
    lab.switch("dirty_memory")
    lab.switch("no_kernels")
    for points in (15, 100_003):
        leftovers = []
        for user in (lab, ann):
            with user.connect() as connection:
                result = arrays.compute(connection, "fft", np.zeros(points, "uint8"))
            leftovers.append(any(result.tobytes()))
        assert leftovers == [True, False]


def test_a_name_reaches_no_terminal_as_an_escape(lab, ann):
    name = "\x1b]0;title\x07\x9b2J\r\nx"
    job = ann.submit(5, name=name)
    for words in (["list", "--all"], ["status", job], ["status", job, "--json"]):
        shown = lab.ctl(*words).stdout.decode()
        assert "title" in shown and not set(shown) & set("\x1b\x07\x9b\r")
    assert json.loads(shown)["name"] == name
