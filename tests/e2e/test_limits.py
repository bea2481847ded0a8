"""The limits on each user, and clients that misbehave."""

import contextlib
import json
import os
import resource
import socket
from pathlib import Path

import numpy as np
import pytest

import arrays
from harness import Refusal, eventually
from lab import ANN, BOB, User


def memory_of(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) << 10


def is_sanitized(daemon):
    """ASan holds freed memory back."""
    return "libasan" in Path(f"/proc/{daemon.process.pid}/maps").read_text()


def queue_many(user, count, **params):
    with user.connect() as connection:
        for first in range(0, count, 500):
            batch = range(first, min(first + 500, count))
            for _ in batch:
                connection.send("submit", kind="pi", digits=5, **params)
            assert all("result" in connection.receive() for _ in batch)


def test_the_size_and_nesting_of_a_request(unstarted):
    daemon = unstarted.start("--max-request-size", "4K", "--max-nesting", 5)
    assert daemon.call("submit", kind="fft", inputs=[[[1]]], name='[[[[["{{{{\\')
    with pytest.raises(Refusal, match="nest 5 deep at most"):
        daemon.call("submit", kind="fft", inputs=[[[[1]]]])
    with pytest.raises(Refusal, match="4,096 bytes at most"):
        daemon.call("submit", kind="fft", inputs=[[1] * 2000])
    with daemon.connect() as connection:
        assert arrays.compute(connection, "fft", np.ones(2000))[0] == 2000


def test_connections_are_limited_for_each_user(open_lab):
    daemon = open_lab("--max-connections", 3)
    ann, bob = User(daemon, ANN), User(daemon, BOB)
    with contextlib.ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(ann.connect()).call("list")
        assert "3 connections at once" in ann.ctl("list", status=1).stderr
        bob.ctl("list")
    eventually(lambda: ann.ctl("list", status=None).returncode == 0)


def test_queued_jobs_are_limited_for_each_user(open_lab):
    daemon = open_lab("--max-queued-jobs", 3)
    ann, bob = User(daemon, ANN), User(daemon, BOB)
    daemon.hold()
    with ann.connect() as connection:
        for _ in range(10):
            connection.send("submit", kind="pi", digits=5)
        assert sum("result" in connection.receive() for _ in range(10)) == 3
    assert "3 unfinished jobs" in ann.ctl("submit", "pi", 5, status=1).stderr
    bob.submit(5)

    ann.call("cancel", id=1)
    job = ann.submit(5, key="k")
    assert ann.submit(5, key="k") == job
    daemon.kill()
    daemon.start()
    assert "3 unfinished jobs" in ann.ctl("retry", 1, status=1).stderr
    daemon.hold(False)
    ann.wait(job)
    ann.ctl("retry", 1)


def test_dependents_and_long_lists_of_prerequisites_count_too(unstarted):
    daemon = unstarted.start("--max-queued-jobs", 20)
    daemon.hold()
    first = daemon.submit(5)
    daemon.call("cancel", id=first)
    for _ in range(30):
        daemon.wait(daemon.submit(5, after=[first]))
    daemon.call("retry", id=first)
    assert len(daemon.call("list")) == 20

    daemon.call("cancel", id=first)
    eventually(lambda: not daemon.call("list"))
    daemon.submit(5, after=[daemon.submit(5) for _ in range(16)])
    assert daemon.call("check", kind="pi", digits=1)["jobs_left"] == 2


def test_a_repeated_upload_takes_no_disk(unstarted):
    daemon = unstarted.start("--max-disk", "5M")
    signal = np.ones(300_000, "complex64")
    described, payload = arrays.describe(signal)
    with daemon.connect() as connection:
        job = arrays.submit(connection, "fft", signal, key="k")
        daemon.wait(job)
        files = daemon.files()
        connection.send("submit", 1, payload[:-1], kind="fft", key="k", **described)
        assert daemon.call("list") == [] and daemon.files() == files
        connection.socket.sendall(payload[-1:])
        assert connection.receive()["result"]["id"] == job


def test_a_log_does_not_grow_without_end(daemon):
    daemon.hold()
    job = daemon.submit()
    with daemon.connect() as connection:
        for method in ["pause", "resume"] * 200 + ["cancel"]:
            connection.send(method, id=job)
        assert all("result" in connection.receive() for _ in range(401))
    events = daemon.events(job).splitlines()
    assert len(events) == 256 and events[-1] == "cancelled"


def test_long_lines_are_put_off_but_served_and_none_waits_unchecked(lab, ann):
    with ann.connect() as connection:
        for _ in range(3):
            assert arrays.compute(connection, "fft", [1] * 50_000)[0] == 50_000
        with pytest.raises(Refusal, match="too long"):
            connection.call("result", id=1, junk=[{}] * 50_000)


def test_disk_is_limited_for_each_user_and_rm_gives_it_back(open_lab):
    daemon = open_lab("--max-disk", "1M")
    ann, bob = User(daemon, ANN), User(daemon, BOB)
    job = ann.submit(600_000)
    refused = ann.ctl("submit", "pi", 600_000, status=1).stderr
    assert "586.9 KiB of disk" in refused and "1.0 MiB (max-disk)" in refused
    bob.wait(bob.submit(600_000))
    ann.wait(job)
    daemon.kill()
    daemon.start()
    with ann.connect() as connection, pytest.raises(Refusal, match="max-disk"):
        connection.call(
            "submit", kind="fft", inputs=[{"dtype": "int8", "shape": [10**5]}], size=10**5
        )
    ann.ctl("rm", job)
    assert f"results/{job}" not in daemon.files()
    ann.submit(600_000)


def test_a_stalled_upload_counts_until_it_is_given_up(open_lab):
    ann = User(daemon := open_lab("--max-disk", "1M"), ANN)
    described, payload = arrays.describe(np.ones(50_000, "complex64"))
    with ann.connect() as stalled:
        stalled.send("submit", 1, payload[:-1], kind="fft", **described)
        eventually(lambda: ann.call("check", kind="pi", digits=1)["disk_left"] < 300_000)
    eventually(lambda: ann.call("check", kind="pi", digits=1)["disk_left"] == 1 << 20)
    eventually(lambda: daemon.files() == [])


def test_checkpoints_count_until_the_job_is_done(unstarted, faults):
    daemon = unstarted.start("--max-disk", "1M")

    def held():
        return (1 << 20) - daemon.call("check", kind="pi", digits=1)["disk_left"]

    daemon.slow_steps()
    job = daemon.submit(50_000)
    daemon.wait_for_progress(job)
    daemon.call("pause", id=job)
    assert held() > 150_000
    daemon.switch_off("slow_steps")
    daemon.call("resume", id=job)
    daemon.wait(job)
    assert held() == 50_003 + 1024


def test_by_default_no_user_can_fill_the_disk(lab, ann):
    disk = os.statvfs(lab.state)
    left = ann.call("check", kind="pi", digits=1)["disk_left"]
    assert left == pytest.approx(disk.f_bavail * disk.f_frsize / 2, rel=0.2)
    assert lab.call("check", kind="pi", digits=1)["disk_left"] > disk.f_blocks * disk.f_frsize


def test_ten_thousand_clients_hang_up_in_mid_request(lab, ann):
    def hang_up(times):
        for number in range(times):
            with ann.connect() as connection:
                line = b'{"jsonrpc":"2.0","id":1,"method":"submit","params":{"kind":"fft",'
                line += b'"inputs":[{"dtype":"int8","shape":[9]}],"size":9}}\nbytes'
                connection.socket.sendall(line[: 1 + number % len(line)])

    def descriptors():
        return len(os.listdir(f"/proc/{lab.process.pid}/fd"))

    before = descriptors()
    hang_up(10_000)
    eventually(lambda: "\ngpud_connections 1\n" in lab.call("metrics")["text"])
    eventually(lambda: descriptors() <= before)
    assert ann.call("list", all=True) == []
    assert ann.call("check", kind="pi", digits=1)["jobs_left"] == 250_000
    ann.assert_right(ann.submit(5))


def test_the_daemon_outlasts_running_out_of_descriptors(daemon):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (40, 40))
    with daemon.connect() as earlier, contextlib.ExitStack() as stack:
        earlier.call("list")
        for _ in range(100):
            stack.enter_context(daemon.connect())
        assert earlier.call("wait", id=earlier.call("submit", kind="pi", digits=5)["id"])[
            "verified"
        ]
    eventually(lambda: daemon.ctl("list", status=None).returncode == 0)


def test_a_long_queue_is_listed_whole_and_an_unread_list_costs_little(daemon):
    daemon.hold()
    queue_many(daemon, 20_000, name="x" * 200)
    before = memory_of(daemon)
    with contextlib.ExitStack() as stack:
        deaf = [stack.enter_context(daemon.connect()) for _ in range(20)]
        for connection in deaf:
            for _ in range(50):
                connection.send("list")
        for connection in deaf:
            connection.socket.recv(1, socket.MSG_PEEK)
        assert daemon.status(20_000)["state"] == "queued"
        assert is_sanitized(daemon) or memory_of(daemon) - before < 16 << 20
        assert [job["id"] for job in deaf[0].receive()["result"]] == list(range(1, 20_001))


def test_a_hundred_thousand_waiting_jobs_are_in_nobodys_way(lab, ann, bob):
    lab.call("devices", disable="cpu0")
    queue_many(ann, 100_000, device="cpu0")
    assert ann.status(100_000)["reason"] == "cpu0 is disabled"
    for user in (ann, bob):
        assert user.assert_right(user.submit(5))["device"] == "cpu1"
    assert is_sanitized(lab) or memory_of(lab) < 100 << 20


def test_other_answers_wait_for_the_end_of_a_list(daemon):
    daemon.hold()
    queue_many(daemon, 2000)
    with daemon.connect() as connection:
        connection.send("wait", "early", id=1)
        connection.send("list", "long")
        connection.socket.recv(1, socket.MSG_PEEK)
        daemon.call("cancel", id=1)
        replies = [json.loads(connection.stream.readline()) for _ in range(2)]
    assert [reply["id"] for reply in replies] == ["long", "early"]
