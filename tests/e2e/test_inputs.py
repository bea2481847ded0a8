"""How a job's inputs travel, and what they survive."""

import os
import pty
import resource
import signal
import socket

import numpy as np
import pytest

import arrays
from harness import Refusal, eventually
from power_cut import begin_recording, cut_power

SIGNAL = np.random.default_rng(1).standard_normal(400_000)
SPECTRUM = np.fft.rfft(SIGNAL)


@pytest.fixture
def saved(folder):
    np.save(folder / "x.npy", SIGNAL)
    return folder / "x.npy"


def assert_spectrum(daemon, job):
    with daemon.connect() as connection:
        assert arrays.relative_error(arrays.fetch(connection, job), SPECTRUM) < 1e-14


def test_inline_arrays(compute):
    assert compute("convolve", [[1, 2], [3, 4]], np.array([[2]])).tolist() == [[2, 4], [6, 8]]
    assert compute("convolve", np.array([1, 1]), [0.5, 2]).tolist() == [0.5, 2.5, 2]
    for bad in ([[1, 2], [3]], [1, [2]], [1, "2"], [], [[]], "x.npy", 7):
        with pytest.raises(Refusal):
            compute("fft", bad)


@pytest.mark.parametrize(
    ("description", "words"),
    [
        ({"dtype": "float64", "shape": [3]}, "size is 16, but the inputs take 24 bytes"),
        ({"dtype": "uint8", "shape": [2**62, 4, 16]}, "elements at most"),
        ({"dtype": "complex128", "shape": [2**60 + 1]}, "elements at most"),
        ({"dtype": "uint8", "shape": [-4, -4]}, "whole numbers"),
        ({"dtype": "uint8", "shape": [16] + [1] * 8}, "1 to 8 lengths"),
        ({"dtype": "object", "shape": [2]}, "no dtype"),
        ({"dtype": "uint8", "shape": [16], "rate": -1}, "rate"),
        ({"dtype": "uint8", "shape": [16], "order": "K"}, "order"),
        ({"dtype": "uint8", "shape": [16], "path": "/etc/passwd"}, "no parameter 'path'"),
    ],
)
def test_a_refused_submit_has_its_bytes_skipped(shared, description, words):
    with shared.connect() as connection:
        with pytest.raises(Refusal, match=words):
            connection.call("submit", b"{}\n\n" * 4, kind="fft", inputs=[description], size=16)
        assert connection.call("devices")


def test_submits_with_bytes_can_be_pipelined(shared, random):
    signals = [arrays.noise(random, int(2**bits), "int32") for bits in random.uniform(0, 19.5, 60)]
    with shared.connect() as connection:
        for number, values in enumerate(signals):
            described, payload = arrays.describe(values, np.array([number]))
            mode = "wrong" if number % 7 == 3 else "full"
            connection.send("submit", number, payload, kind="convolve", mode=mode, **described)
        replies = {reply["id"]: reply for reply in (connection.receive() for _ in signals)}
        for number, values in enumerate(signals):
            if number % 7 == 3:
                assert "error" in replies[number]
            else:
                result = arrays.fetch(connection, replies[number]["result"]["id"])
                np.testing.assert_array_equal(result, values * number)


def test_a_flood_of_small_uploads_needs_few_descriptors(daemon):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (100, 100))
    daemon.hold()
    with daemon.connect() as connection:
        for _ in range(1000):
            connection.send("submit", kind="fft", inputs=[[1] * 2100], durable=False)
        assert all("result" in connection.receive() for _ in range(1000))


def test_a_stalled_upload_holds_up_nobody_and_leaves_nothing(daemon):
    described, payload = arrays.describe(SIGNAL, SIGNAL)
    for ending in ("close", "half close", "shutdown"):
        with daemon.connect() as stalled, daemon.connect() as other:
            stalled.send("submit", 1, payload[:-1000], kind="convolve", **described)
            eventually(lambda: len(daemon.files()) == 2)
            assert arrays.compute(other, "fft", [1, 1]).tolist() == [2, 0]
            if ending == "half close":
                stalled.socket.shutdown(socket.SHUT_WR)
                assert "fewer bytes" in stalled.receive()["error"]["message"]
            elif ending == "shutdown":
                daemon.stop()
        eventually(lambda: daemon.files() == [])
    assert daemon.start().call("list", all=True) == []


def test_too_large_a_job_is_refused_before_it_is_sent(unstarted, folder):
    daemon = unstarted.start("--device-memory", "1G")
    (folder / "huge.raw").touch()
    os.truncate(folder / "huge.raw", 16 * 10**9)
    done = daemon.ctl("run", "fft", f"{folder}/huge.raw:complex128:1G", status=1)
    assert "of device memory, and there are 1.0 GiB" in done.stderr and daemon.files() == []


def test_a_submitted_input_outlasts_its_file_and_a_power_cut(daemon, saved, faults):
    daemon.hold()
    begin_recording(daemon)
    job = int(daemon.ctl("submit", "rfft", saved).stdout)
    with saved.open("r+b") as file:
        file.write(bytes(100_000))
    cut_power(daemon)
    daemon.start().hold(False)
    assert_spectrum(daemon, job)
    daemon.call("rm", id=job)
    assert daemon.files() == []


@pytest.mark.parametrize("left_out", ["*/inputs", "*/inputs/*"])
def test_each_sync_of_an_input_is_needed(daemon, saved, faults, left_out):
    daemon.hold()
    begin_recording(daemon)
    daemon.switch("skip_sync", left_out)
    job = int(daemon.ctl("submit", "rfft", saved).stdout)
    cut_power(daemon)
    daemon.start().hold(False)
    status = daemon.wait(job)
    assert status["damaged"] and "stored input is damaged" in status["reason"]


@pytest.mark.parametrize("changed", [False, True])
def test_run_sends_again_what_a_power_cut_lost(daemon, saved, folder, faults, changed):
    daemon.hold()
    begin_recording(daemon)
    with daemon.spawn_ctl("run", "rfft", saved, "-o", folder / "y.npy") as run:
        eventually(lambda: daemon.call("list"))
        cut_power(daemon)
        if changed:
            np.save(saved, -SIGNAL)
        daemon.start().hold(False)
        messages = run.communicate()[1].decode()
    assert "sending the job again" in messages
    if changed:
        assert run.returncode == 2 and "x.npy: it changed" in messages
    else:
        assert arrays.relative_error(np.load(folder / "y.npy"), SPECTRUM) < 1e-14
    assert daemon.call("list", all=True) == []
    eventually(lambda: daemon.files() == [])


def test_one_wrong_bit_in_a_stored_input_is_noticed(daemon, saved):
    daemon.hold()
    job = int(daemon.ctl("submit", "rfft", saved).stdout)
    stored = daemon.state / daemon.files()[0]
    good = stored.read_bytes()
    stored.write_bytes(good[:-9] + bytes([good[-9] ^ 1]) + good[-8:])
    daemon.hold(False)
    assert daemon.wait(job)["damaged"]
    stored.write_bytes(good)
    daemon.call("retry", id=job)
    assert_spectrum(daemon, job)


def test_damage_to_a_small_input_or_result_is_noticed(daemon):
    with daemon.connect() as connection:
        done = arrays.submit(connection, "fft", [1, 2])
        daemon.wait(done)
        daemon.hold()
        queued = arrays.submit(connection, "fft", [1, 2])
    daemon.change_database("UPDATE small_inputs SET bytes = zeroblob(16) WHERE job = ?", queued)
    daemon.start().change_database("UPDATE small_results SET bytes = zeroblob(32)")
    daemon.start().hold(False)
    assert daemon.wait(queued)["damaged"]
    assert "damaged" in daemon.ctl("result", done, status=1).stderr
    daemon.call("retry", id=done)
    with daemon.connect() as connection:
        assert arrays.fetch(connection, done).tolist() == [3, -1]


def test_a_read_error_on_a_result_is_no_damage(daemon, saved, faults):
    job = int(daemon.ctl("submit", "rfft", saved).stdout)
    daemon.wait(job)
    daemon.switch("unreadable", "*/results/*")
    daemon.countdown("read_errors", 1)
    assert "Input/output error" in daemon.ctl("result", job, status=1).stderr
    assert_spectrum(daemon, job)


def test_a_full_or_failing_disk_refuses_an_input(daemon, saved, faults):
    for fault, pattern in [("full", "*/inputs/*"), ("broken", "*/queue.db*")]:
        daemon.switch(fault, pattern)
        assert "the job is refused" in daemon.ctl("submit", "rfft", saved, status=1).stderr
        eventually(lambda: daemon.files() == [])
        daemon.switch_off(fault)
    assert_spectrum(daemon, int(daemon.ctl("submit", "rfft", saved).stdout))


def test_a_key_goes_with_the_bytes(daemon):
    with daemon.connect() as connection:
        job = arrays.submit(connection, "rfft", SIGNAL, key="k")
        assert arrays.submit(connection, "rfft", SIGNAL, key="k") == job
        with pytest.raises(Refusal, match="differs"):
            arrays.submit(connection, "rfft", -SIGNAL, key="k")
    assert_spectrum(daemon, job)
    eventually(lambda: len(daemon.files()) == 2)


@pytest.mark.parametrize("fault", ["crash", "fault", "no_memory"])
def test_an_array_job_starts_again_after_trouble(daemon, saved, faults, fault):
    daemon.countdown(fault, 1)
    job = int(daemon.ctl("submit", "rfft", saved).stdout)
    assert_spectrum(daemon, job)
    assert "queued again" in daemon.events(job)


def test_an_array_job_can_be_paused(daemon, faults):
    daemon.slow_steps(0.4)
    with daemon.connect() as connection:
        cube = np.ones((17,) * 4)
        job = arrays.submit(connection, "fft", cube, axes=[0, 1, 2, 3])
        daemon.wait_for_progress(job, 0)
        assert daemon.call("pause", id=job)["state"] == "paused"
        daemon.switch_off("slow_steps")
        daemon.call("resume", id=job)
        assert arrays.relative_error(arrays.fetch(connection, job), np.fft.fftn(cube)) < 1e-14


def test_double_precision_is_never_narrowed(unstarted, faults):
    unstarted.switch("no_doubles")
    daemon = unstarted.start()
    assert not daemon.call("devices")[0]["double_precision"]
    with daemon.connect() as connection:
        for dtype in ("float64", "int16"):
            with pytest.raises(Refusal, match="double precision"):
                arrays.compute(connection, "fft", np.ones(2, dtype))
        assert arrays.compute(connection, "fft", np.ones(2, "float32")).tolist() == [2, 0]
        assert arrays.compute(connection, "convolve", [2**31], [2**31]).tolist() == [2**62]


def test_a_long_upload_shows_progress_and_can_be_interrupted(daemon, folder):
    np.save(folder / "x.npy", np.ones(2_000_000))
    ours, terminal = pty.openpty()
    daemon.process.send_signal(signal.SIGSTOP)
    environment = os.environ | {"TERM": "xterm"}
    with daemon.spawn_ctl("run", "fft", folder / "x.npy", stderr=terminal, env=environment) as run:
        os.close(terminal)
        shown = b""
        while b"of 15.3 MiB" not in shown:
            shown += os.read(ours, 1000)
        run.send_signal(signal.SIGTERM)
    daemon.process.send_signal(signal.SIGCONT)
    assert b"sending [" in shown and b"interrupted before the job was queued" in os.read(ours, 9999)
    os.close(ours)
    assert daemon.call("list", all=True) == []
