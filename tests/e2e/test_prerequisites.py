"""Jobs that wait for others: `after` and @ID."""

import time

import pytest

import arrays
from harness import Refusal, eventually
from power_cut import begin_recording, cut_power


@pytest.fixture
def held(daemon):
    """A connection, and a paused job that gives [1, 2]."""
    device = daemon.call("devices")[0]["id"]
    daemon.call("devices", disable=device)
    with daemon.connect() as connection:
        first = arrays.submit(connection, "convolve", [1, 2], [1])
        daemon.call("pause", id=first)
        daemon.call("devices", enable=device)
        yield connection, first


def square(connection, job):
    return arrays.submit(connection, "convolve", f"@{job}", f"@{job}")


def test_a_chain_waits_over_a_restart(daemon, held):
    connection, first = held
    second = square(connection, first)
    third = int(daemon.ctl("submit", "convolve", f"@{second}", "-", input=b"1 1").stdout)
    last = int(
        daemon.ctl("submit", "pi", 10, "--after", f"{first},{third}", "--priority", 9).stdout
    )
    daemon.assert_right(daemon.submit(10))
    assert daemon.status(third)["array"] == {"dtype": "int64", "shape": [4]}
    daemon.kill()
    daemon.start()
    assert daemon.status(third)["reason"] == f"job {second} must finish first"
    assert daemon.status(last)["after"] == [first, third]

    daemon.call("resume", id=first)
    assert daemon.assert_right(last)["started_at"] >= daemon.status(third)["finished_at"]
    assert daemon.ctl("result", third).stdout == b"1\n5\n8\n4\n"


def test_a_job_that_is_needed_cannot_be_removed(daemon, held):
    connection, first = held
    done = arrays.submit(connection, "convolve", [3], [1])
    daemon.wait(done)
    waiting = arrays.submit(connection, "convolve", f"@{first}", f"@{done}")
    assert "needed by 1 unfinished job" in daemon.ctl("rm", done, status=1).stderr
    daemon.stop()
    assert "needed by" in daemon.start().ctl("rm", done, status=1).stderr

    daemon.call("cancel", id=waiting)
    daemon.call("rm", id=done)
    daemon.call("retry", id=waiting)
    assert daemon.wait(waiting)["reason"] == f"job {done}, which it needs, was removed"


def test_a_failure_spreads_and_a_retry_follows_it(daemon, held):
    connection, first = held
    second = square(connection, first)
    third = square(connection, second)
    unwanted = square(connection, second)
    daemon.call("cancel", id=unwanted)
    daemon.call("cancel", id=first)
    late = daemon.submit(10, after=[third])
    assert daemon.wait(second)["reason"] == f"job {first}, which it needs, was cancelled"
    assert daemon.wait(late)["reason"] == f"job {third}, which it needs, failed"
    daemon.call("retry", id=third)
    assert daemon.wait(third)["state"] == "failed"

    daemon.stop()
    daemon.start().call("retry", id=first)
    daemon.assert_right(late)
    assert daemon.ctl("result", third).stdout.split() == b"1 8 24 32 16".split()
    assert daemon.status(unwanted)["state"] == "cancelled"


def test_a_retry_at_any_moment_of_the_spreading_reaches_them_all(daemon, held, random):
    connection, first = held
    chain = [first]
    for _ in range(12):
        chain.append(daemon.submit(10, after=[chain[-1]]))
    daemon.call("devices", disable=daemon.call("devices")[0]["id"])
    for _ in range(40):
        connection.call("cancel", id=first)
        time.sleep(random.uniform(0, 0.004))
        connection.call("retry", id=first)
        eventually(lambda: len(daemon.call("list")) == len(chain), 10)
    daemon.call("devices", enable=daemon.call("devices")[0]["id"])
    daemon.assert_right(chain[-1])


def test_a_damaged_result_fails_its_job_and_those_that_need_it(daemon):
    with daemon.connect() as connection:
        first = arrays.submit(connection, "convolve", [1, 2], [1])
        daemon.wait(first)
    daemon.change_database("UPDATE small_results SET bytes = zeroblob(16)")
    with daemon.start().connect() as connection:
        second = square(connection, first)
        assert daemon.wait(second)["reason"] == f"job {first}, which it needs, failed"
        assert daemon.status(first)["damaged"]
        daemon.call("retry", id=first)
        assert arrays.fetch(connection, second).tolist() == [1, 4, 4]


def test_a_paused_job_stays_paused(daemon, held):
    connection, first = held
    second = square(connection, first)
    for method, job in [("pause", second), ("cancel", first), ("retry", first)]:
        daemon.call(method, id=job)
    daemon.wait(first)
    assert daemon.status(second)["state"] == "paused"
    daemon.call("resume", id=second)
    assert arrays.fetch(connection, second).tolist() == [1, 4, 4]


@pytest.mark.parametrize("source_ends", ["before", "after"])
def test_a_submit_lasts_though_its_source_was_not_synced(daemon, held, faults, source_ends):
    connection, gate = held
    begin_recording(daemon)
    source = arrays.submit(connection, "convolve", [1, 3] * 2000, [1], durable=False, after=[gate])
    if source_ends == "before":
        daemon.call("resume", id=gate)
        daemon.wait(source)
    job = arrays.submit(connection, "convolve", f"@{source}", [2], priority=-1)
    if source_ends == "after":
        daemon.call("pause", id=job)
        daemon.call("resume", id=gate)
        daemon.wait(source)
    cut_power(daemon)
    daemon.start()
    if source_ends == "after":
        daemon.call("resume", id=job)
    with daemon.connect() as connection:
        assert arrays.fetch(connection, job).tolist() == [2, 6] * 2000


def test_a_key_outlasts_the_prerequisites(daemon):
    with daemon.connect() as connection:
        first = arrays.submit(connection, "convolve", [1, 2], [1])
        second = arrays.submit(connection, "convolve", f"@{first}", [3], key="k")
        daemon.wait(second)
        daemon.call("rm", id=first)
        assert arrays.submit(connection, "convolve", f"@{first}", [3], key="k") == second
        for inputs in ([f"@{first}", [4]], [f"@{second}", [3]]):
            with pytest.raises(Refusal, match="differs"):
                arrays.submit(connection, "convolve", *inputs, key="k")


def test_refusals(daemon):
    pi = daemon.submit(10)
    daemon.wait(pi)
    assert "there is no job 99" in daemon.ctl("submit", "fft", "@99", status=1).stderr
    assert (
        "there is no job 99"
        in daemon.ctl("submit", "pi", 1, "--after", f"{pi},99", status=1).stderr
    )
    assert "is no array" in daemon.ctl("submit", "fft", f"@{pi}", status=2).stderr
    with pytest.raises(Refusal, match="1 to 1024"):
        daemon.submit(10, after=[pi] * 1025)
    daemon.call("rm", id=pi)
    assert daemon.call("list", all=True) == []
