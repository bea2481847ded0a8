"""Many jobs at once: submit --from, and the filters of rm."""

import json
import time

import numpy as np
import pytest

import arrays
from harness import Refusal, eventually
from reference import pi_text

PI = {"kind": "pi", "digits": 5}


def lines_of(*jobs):
    return "".join(f"{job if isinstance(job, str) else json.dumps(job)}\n" for job in jobs).encode()


def submit_from(daemon, *jobs, options=(), **launch):
    return daemon.ctl("submit", "--from", "-", *options, input=lines_of(*jobs), **launch)


def test_a_file_of_mixed_jobs_is_queued_in_order(daemon, folder):
    large = np.arange(100_000.0)
    np.save(folder / "large.npy", large)
    (folder / "scope.csv").write_text("t;volts\n0;1,5\n1;2,5\n")
    text = lines_of(
        {"kind": "rfft", "inputs": ["large.npy"], "name": "a"},
        "",
        {"kind": "pi", "digits": "1k", "priority": 3.0, "name": None},
        {"kind": "convolve", "inputs": ["scope.csv:volts", [2]], "decimal": "comma"},
    )
    (folder / "jobs").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").rstrip())
    done = daemon.ctl("submit", "--from", "jobs", "--priority", 1, cwd=folder)
    assert done.stdout == b"1\n2\n3\n"
    assert [(job["name"], job["priority"]) for job in map(daemon.wait, [1, 2, 3])] == [
        ("a", 1),
        (None, 3),
        (None, 1),
    ]
    assert daemon.result(2) == pi_text(1000)
    with daemon.connect() as connection:
        assert arrays.relative_error(arrays.fetch(connection, 1), np.fft.rfft(large)) < 1e-14
        assert arrays.fetch(connection, 3).tolist() == [3, 5]
    assert submit_from(daemon, {"kind": "fft", "inputs": ["@3"]}).stdout == b"4\n"


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ('{"kind":"pi",', 2, "bad JSON"),
        ("[1]", 2, "a job is an object"),
        (PI | {"digit": 5}, 2, "no parameter 'digit'"),
        (PI | {"digits": "1e12"}, 1, "too many digits"),
        (PI | {"after": [99999]}, 1, "no job 99999"),
        (PI | {"key": "first"}, 2, "line 1 has the same key"),
        (
            PI | {"name": [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]},
            1,
            "nest",
        ),
        ({"kind": "fft", "inputs": ["missing.npy"]}, 2, "missing.npy: No such file"),
        ({"kind": "fft", "inputs": ["-"]}, 2, "cannot be standard input"),
        ({"kind": "fft", "inputs": [[1]], "axes": [3]}, 2, "no axis 3"),
        ({"kind": "fft", "inputs": [[1]] * 9}, 2, "8 inputs at most"),
    ],
)
def test_one_bad_line_queues_nothing(shared, line, status, words):
    done = submit_from(shared, PI | {"key": "first"}, *[PI] * 600, line, PI, status=status)
    assert "standard input, line 602: " in done.stderr and words in done.stderr
    assert done.stdout == b"" and shared.call("list", all=True) == []


def test_a_file_that_passes_a_limit_queues_nothing(unstarted):
    daemon = unstarted.start("--max-queued-jobs", 5, "--max-disk", "1M")
    assert "may queue 5 more" in submit_from(daemon, *[PI] * 6, status=1).stderr
    assert "1.0 MiB left" in submit_from(daemon, *[PI | {"digits": "600k"}] * 2, status=1).stderr
    assert daemon.call("list", all=True) == []


def test_a_file_with_keys_can_be_sent_again(unstarted):
    daemon = unstarted.start("--max-queued-jobs", 700)
    daemon.hold()
    jobs = [{"kind": "fft", "inputs": [[n]], "key": f"k{n}"} for n in range(700)]
    first = submit_from(daemon, *jobs[:300]).stdout.split()
    second = json.loads(submit_from(daemon, *jobs, options=["--json"]).stdout)
    assert [job["id"] for job in second[:300]] == list(map(int, first))
    assert len(daemon.call("list")) == len(second) == 700


def test_a_keyed_line_whose_input_has_changed_queues_nothing(daemon):
    submit_from(daemon, {"kind": "fft", "inputs": [[1]], "key": "k"})
    done = submit_from(daemon, PI, {"kind": "fft", "inputs": [[2]], "key": "k"}, status=1)
    assert "line 2: that key belongs to job 1" in done.stderr
    assert len(daemon.call("list", all=True)) == 1


def test_ids_follow_the_order_of_the_lines(daemon):
    daemon.wait(daemon.submit(5))
    jobs = [PI | [{}, {"key": str(n)}, {"after": [1]}][n % 3] for n in range(60)]
    assert submit_from(daemon, *jobs).stdout.split() == [b"%d" % n for n in range(2, 62)]


def test_null_does_not_make_a_table_a_matrix(shared, folder):
    (folder / "two.csv").write_text("0,1.5\n1,2.5\n")
    job = {"kind": "rfft", "inputs": ["two.csv"], "axes": None}
    assert "2 columns" in submit_from(shared, job, cwd=folder, status=2).stderr


def test_an_interrupted_file_tells_what_was_queued(daemon, folder, faults):
    daemon.hold()
    daemon.switch("slow_sync", "*/queue.db*")
    (folder / "jobs").write_bytes(lines_of(*[PI] * 20_000))
    with daemon.spawn_ctl("submit", "--from", folder / "jobs") as submit:
        eventually(lambda: "queued" in daemon.call("metrics")["text"])
        submit.terminate()
        ids, messages = submit.communicate()
    assert b"of the 20000 jobs are known to be queued" in messages
    assert list(map(int, ids.split())) == [job["id"] for job in daemon.call("list")]


def test_small_inputs_outlast_a_crash_however_many_wait(daemon, random):
    daemon.hold()
    signals = [arrays.noise(random, 2000, "int64") for _ in range(300)]
    with daemon.connect() as connection:
        jobs = [arrays.submit(connection, "convolve", signal, [3]) for signal in signals]
    assert daemon.files() == []
    daemon.hold(False)
    daemon.wait(jobs[280])
    daemon.kill()
    with daemon.start().connect() as connection:
        for job, signal in zip(jobs, signals, strict=True):
            np.testing.assert_array_equal(arrays.fetch(connection, job), 3 * signal)


def test_rm_filters_by_state_and_age(daemon):
    def remaining():
        return [job["id"] for job in daemon.call("list", all=True)]

    old = daemon.submit()
    daemon.wait(old)
    time.sleep(1.5)
    with daemon.connect() as connection:
        failed = arrays.submit(connection, "convolve", [2**32], [2**31])
    needed, done = daemon.submit(5), daemon.submit(5)
    daemon.wait(done)
    daemon.hold()
    cancelled, waiting = daemon.submit(), daemon.submit(after=[needed])
    daemon.call("cancel", id=cancelled)

    age = time.time() - daemon.status(old)["finished_at"] - 0.75
    assert "removed 1 job, 20.5 KiB" in daemon.ctl("rm", "--older-than", f"{age:.3f}s").stderr
    assert remaining() == [failed, needed, done, cancelled, waiting] and daemon.files() == []
    assert "kept 1 that unfinished jobs need" in daemon.ctl("rm", "--done").stderr
    assert remaining() == [failed, needed, cancelled, waiting]
    daemon.ctl("rm", "--failed", "--older-than", "1d")
    daemon.ctl("rm", "--cancelled")
    assert remaining() == [failed, needed, waiting]
    daemon.ctl("rm", "--all")
    assert remaining() == [needed, waiting]


def test_rm_goes_through_a_long_history(daemon):
    submit_from(daemon, *[{"kind": "fft", "inputs": [[1, 2]]}] * 1000)
    daemon.wait(1000)
    assert json.loads(daemon.ctl("rm", "--done", "--json").stdout)["removed"] == 1000
    assert daemon.call("list", all=True) == []


def test_rm_removes_nothing_without_ids_or_a_filter(daemon):
    daemon.wait(daemon.submit(5))
    for words in ([], [1, "--done"], ["--user", "root"], ["--older-than", "3M"]):
        daemon.ctl("rm", *words, status=2)
    for params in ({}, {"done": False}, {"id": None}):
        with pytest.raises(Refusal, match="id is missing"):
            daemon.call("rm", **params)
    assert len(daemon.call("list", all=True)) == 1
