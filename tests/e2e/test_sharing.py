"""How devices are shared among jobs and users. tests/unit/test_policy.c has the finer cases."""

import numpy as np
import pytest

import arrays
from harness import eventually
from lab import ANN, BOB, GROUP, User

pytestmark = pytest.mark.usefixtures("faults")

LONG = 2_100_000  # digits that are a long job on a CPU
LONG_MEMORY = "20M"  # holds one of those, and no BULKY signal beside it
BULKY = np.ones(400_000, "complex64")


@pytest.fixture
def long(one_cpu, ann):
    """Ann's long job, which is running slowly."""
    one_cpu.slow_steps(0.1)
    job = ann.submit(LONG)
    ann.wait_for_progress(job, 0.01)
    return job


def held_seconds(jobs, start, end):
    spans = [(job["started_at"], job["finished_at"] or end) for job in jobs if job["started_at"]]
    return sum(max(0, min(last, end) - max(first, start)) for first, last in spans)


def test_a_second_user_gets_half_of_the_devices(lab, ann, bob):
    lab.slow_steps(0.01)
    with ann.connect() as connection:
        for _ in range(1000):
            connection.send("submit", kind="pi", digits=2000, priority=9)
        flood = [connection.receive()["result"]["id"] for _ in range(1000)]
    ann.wait(flood[10])
    few = [bob.assert_right(job) for job in [bob.submit(2000) for _ in range(10)]]

    start, end = min(job["started_at"] for job in few), max(job["finished_at"] for job in few)
    bobs = held_seconds(few, start, end)
    anns = held_seconds(ann.call("list", all=True, user=ann.name), start, end)
    print(f"the second user's share: {bobs / (anns + bobs):.1%}")
    assert 0.4 < bobs / (anns + bobs) < 0.62
    assert len(ann.call("list")) > 900


def test_only_the_administrators_priority_passes_other_users(one_cpu, ann, bob):
    one_cpu.hold()
    anns = [ann.submit(5, priority=priority) for priority in (5, 9, 7)]
    bobs = [bob.submit(5, priority=-1) for _ in range(3)]
    urgent = [one_cpu.submit(5, priority=1) for _ in range(3)]
    one_cpu.hold(False)
    order = sorted(anns + bobs + urgent, key=lambda job: one_cpu.wait(job)["started_at"])
    assert order[:3] == urgent
    assert [job for job in order if job in anns] == [anns[1], anns[2], anns[0]]
    assert bobs[0] in order[3:5]


def test_a_short_job_runs_beside_a_long_one(one_cpu, ann, bob, long):
    later = ann.submit(LONG)
    for user in (ann, bob):
        with user.connect() as connection:
            assert arrays.compute(connection, "fft", [1, 1]).tolist() == [2, 0]
    assert ann.status(long)["state"] == "running"
    assert ann.status(later)["reason"] == f"cpu0 is busy with job {long} ({ann.name})"
    one_cpu.switch_off("slow_steps")
    assert ann.wait(long)["verified"] and ann.events(long).count("started on") == 1


def test_a_job_that_a_gpu_would_find_short_is_long_on_the_cpu(open_lab):
    daemon = open_lab("--devices", "cpu0")
    daemon.change_database("UPDATE devices SET id = 'gpu-ab00', is_cpu = 0")
    daemon.start("--socket-group", GROUP, "--devices", "gpu-ab00,cpu0").slow_steps(0.1)
    long = daemon.submit(LONG)
    daemon.wait_for_progress(long, 0.01)
    with daemon.connect() as connection:
        assert arrays.compute(connection, "fft", [1, 1]).tolist() == [2, 0]
    assert daemon.status(long)["state"] == "running"


def test_without_room_the_long_job_is_checkpointed_and_goes_on_later(open_lab):
    daemon = open_lab("--devices", "cpu0", "--device-memory", LONG_MEMORY, "--time-slice", 1.5)
    ann, bob = User(daemon, ANN), User(daemon, BOB)
    daemon.slow_steps(0.2)
    long = ann.submit(LONG)
    with bob.connect() as connection:
        short = arrays.submit(connection, "fft", BULKY)
        assert f"too little memory for it beside job {long}" in bob.status(short)["reason"]
        assert arrays.compute(connection, "fft", [1, 1]).tolist() == [2, 0]
        assert bob.status(short)["state"] == "queued"
        assert arrays.fetch(connection, short)[0] == BULKY.size
    assert ann.status(long)["state"] != "done"
    daemon.switch_off("slow_steps")
    status = ann.wait(long)
    assert status["verified"] and status["resumed_from_step"] >= 1
    assert ann.events(long).count("it has had its share") == 1


def test_two_users_long_jobs_take_turns(open_lab):
    daemon = open_lab("--devices", "cpu0", "--time-slice", 0.5)
    users = [User(daemon, ANN), User(daemon, BOB)]
    daemon.slow_steps(0.08)
    first, second = (daemon.wait(job) for job in [user.submit(LONG) for user in users])
    assert first["verified"] and second["verified"]
    assert second["started_at"] < first["finished_at"]
    assert 1 <= daemon.events(first["id"]).count("it has had its share") <= 4
    assert daemon.result(first["id"]) == daemon.result(second["id"])


def test_a_job_that_cannot_checkpoint_keeps_its_device(open_lab):
    daemon = open_lab("--devices", "cpu0", "--time-slice", 0.3)
    daemon.switch("full", "*/checkpoints/*")
    daemon.slow_steps(0.05)
    first, second = User(daemon, ANN).submit(LONG), User(daemon, BOB).submit(LONG)
    assert daemon.wait(first)["verified"]
    assert "its work would be lost" in daemon.events(first)
    assert daemon.events(first).count("started on") == 1
    daemon.call("cancel", id=second)


def test_the_first_in_line_holds_up_no_other_device_and_is_not_starved(lab, ann):
    lab.slow_steps(0.05)
    blocker = ann.submit(device="cpu0")
    choosy = ann.submit(5, device="cpu0")
    others = [ann.submit(5) for _ in range(50)]
    assert f"cpu0 is busy with job {blocker}" in ann.status(choosy)["reason"]
    assert ann.wait(others[0])["device"] == "cpu1"
    started_at = ann.wait(choosy)["started_at"]
    assert ann.status(others[0])["started_at"] < ann.status(blocker)["finished_at"]
    on_cpu0 = [job for job in ann.call("list", all=True) if job["device"] == "cpu0"]
    assert [job["id"] for job in on_cpu0 if (job["started_at"] or 1e99) < started_at] == [blocker]


def test_a_job_moves_on_from_a_device_whose_memory_is_taken(lab, ann):
    lab.countdown("no_memory", 1)
    job = ann.submit()
    assert ann.assert_right(job)["device"] == "cpu1"
    assert "started on cpu0" in ann.events(job)


def test_a_short_job_that_finds_no_memory_does_not_harm_the_long_one(one_cpu, ann, bob, long):
    one_cpu.countdown("no_memory_for_fft", 1)
    with bob.connect() as connection:
        short = arrays.submit(connection, "fft", [1, 1])
        assert arrays.fetch(connection, short).tolist() == [2, 0]
    one_cpu.switch_off("slow_steps")
    assert "out of memory" in bob.events(short)
    assert ann.wait(long)["verified"] and ann.events(long).count("started on") == 1


def test_a_job_that_kills_the_worker_does_not_take_its_neighbour_down(one_cpu, ann, bob, long):
    one_cpu.countdown("crash_for_fft", 100)
    with bob.connect() as connection:
        killer = arrays.submit(connection, "fft", [1, 1])
    eventually(lambda: "died" in ann.events(long))
    one_cpu.switch_off("slow_steps")
    assert "3 times" in bob.wait(killer)["reason"]
    assert ann.wait(long)["verified"] and ann.events(long).count("died") == 1


def test_a_stop_checkpoints_both_lanes(one_cpu, ann):
    one_cpu.slow_steps(0.1)
    jobs = [ann.submit(LONG), ann.submit()]
    for job in jobs:
        ann.wait_for_progress(job)
    assert one_cpu.call("devices")[0]["jobs"] == jobs
    assert f"jobs {jobs[0]} and {jobs[1]}, ".encode() in ann.ctl("devices").stdout
    one_cpu.stop()
    one_cpu.switch_off("slow_steps")
    one_cpu.start()
    assert all(s["verified"] and s["resumed_from_step"] for s in map(ann.wait, jobs))
