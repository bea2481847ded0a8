"""The digits, through the daemon and the client, and what happens when they are wrong."""

import hashlib
import re

import pytest

from harness import cache_folder
from reference import SHA256_OF_A_MILLION, pi_text


def test_results_are_truncated_prefixes_of_pi(daemon):
    for digits in [1, 2, 3, 50, 761, 762, 767, 768, 4095, 4096, 4097, 65536, 100_000]:
        assert daemon.ctl("run", "pi", digits).stdout == pi_text(digits)
        assert daemon.ctl("run", "pi", digits, "--hex").stdout == pi_text(digits, 16)
    assert daemon.ctl("run", "pi", 3).stdout == b"3.141\n"


def test_a_million_digits_have_the_known_hash(daemon):
    assert hashlib.sha256(daemon.ctl("run", "pi", "1M").stdout).hexdigest() == SHA256_OF_A_MILLION


def test_a_result_of_many_chunks_arrives_whole(daemon):
    text = daemon.ctl("run", "pi", "10M").stdout
    assert hashlib.sha256(text[:1_000_002] + b"\n").hexdigest() == SHA256_OF_A_MILLION
    assert (len(text), text[-11:]) == (10_000_003, b"5348955897\n")


def test_bad_counts_get_a_clear_error(daemon):
    for count in ["0", "-5", "-270M", "1.5", "1,5M", "27O", ""]:
        assert "the number of digits must be" in daemon.ctl("submit", "pi", count, status=2).stderr
    assert daemon.call("list", all=True) == []


def test_too_many_digits_are_refused_with_the_number_that_fits(unstarted):
    daemon = unstarted.start("--device-memory", "16M")
    messages = {daemon.ctl("submit", "pi", n, status=1).stderr for n in ["1G", "1e30"]}
    assert len(messages) == 1
    most = int(re.search(r"at most ([\d,]+) fit", messages.pop())[1].replace(",", ""))
    daemon.ctl("submit", "pi", most + 1, status=1)
    assert len(daemon.ctl("run", "pi", most).stdout) == most + 3


def test_a_new_count_compiles_nothing(daemon):
    """PoCL has a cache of its own, beside ours, for what it compiles at a launch."""

    def programs():
        return {*cache_folder().glob("gpud/*.program"), *cache_folder().glob("pocl/**/*.so")}

    before = programs()
    daemon.ctl("run", "pi", 7_654_321, "--hex")
    assert before and programs() == before


def test_a_second_start_compiles_nothing(daemon):
    daemon.stop()
    daemon.start()
    assert re.findall(r"compiled (\d+)", daemon.log())[-1] == "0"


@pytest.mark.usefixtures("faults")
@pytest.mark.parametrize("error", ["wrong_sum", "wrong_text", "wrong_download"])
def test_a_failed_check_runs_the_job_again(daemon, error):
    daemon.countdown(error, 1)
    job = daemon.submit()
    daemon.assert_right(job)
    assert daemon.events(job).count("its check failed") == 1
    assert daemon.call("devices")[0]["health"] == "ok"


@pytest.mark.usefixtures("faults")
def test_a_second_failed_check_fails_the_job_and_marks_the_device(daemon):
    daemon.countdown("wrong_text", 2)
    failed = daemon.ctl("run", "pi", 20_000, status=1)
    assert failed.stdout == b""
    assert "check failed twice" in failed.stderr
    assert not daemon.status(1)["verified"]
    assert daemon.files() == []

    daemon.stop()
    daemon.start()
    (device,) = [device for device in daemon.call("devices") if device["health"] == "suspect"]
    daemon.assert_right(daemon.submit())
    daemon.ctl("devices", "enable", device["id"])
    assert {device["health"] for device in daemon.call("devices")} == {"ok"}
