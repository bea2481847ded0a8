"""gpuctl: its output, its files, its signals and how it finds a daemon."""

import concurrent.futures
import json
import os
import pty
import resource
import signal
import stat
from pathlib import Path

import pytest

from harness import eventually, gpuctl, processes_naming
from reference import pi_text


def test_submit_wait_result_rm(daemon, folder):
    assert daemon.ctl("submit", "pi", "1k", "--name", "first").stdout == b"1\n"
    assert daemon.ctl("wait", 1).stdout == b""
    status = json.loads(daemon.ctl("status", 1, "--json").stdout)
    assert status["name"] == "first" and status["verified"] and status["progress"] == 1
    assert status["compute_seconds"] > 0
    assert b"done, verified" in daemon.ctl("status", 1).stdout
    assert b"started on" in daemon.ctl("log", 1).stdout
    assert json.loads(daemon.ctl("list", "--json").stdout) == []
    assert b"pi 1,000" in daemon.ctl("list", "--all").stdout
    assert json.loads(daemon.ctl("devices", "--json").stdout)[0]["id"] == status["device"]

    daemon.ctl("result", 1, "-o", folder / "pi.txt")
    assert (folder / "pi.txt").read_bytes() == daemon.ctl("result", 1).stdout == pi_text(1000)
    daemon.ctl("rm", 1)
    assert daemon.files() == []
    assert "there is no job 1" in daemon.ctl("status", 1, status=1).stderr
    assert daemon.submit() == 2


def test_help_and_wrong_usage_need_no_daemon():
    overview = gpuctl("--help").stdout.decode()
    for command in ["run", "submit", "status", "list", "wait", "result", "log", "cancel", "rm"]:
        assert f"\n  {command} " in overview
        assert gpuctl(command, "--help").stdout.startswith(f"Usage: gpuctl {command}".encode())
    for words, message in [
        (["frobnicate"], "no command 'frobnicate'"),
        (["status"], "usage: gpuctl status ID"),
        (["status", "x"], "id must be a whole number"),
        (["list", "--hex"], "list does not take --hex"),
        (["list", "--bogus"], "no option --bogus"),
        (["run", "pi", "5", "-o"], "-o needs a value"),
        (["run", "tau", "5"], "no kind of job 'tau'"),
        (["run", "pi", "270", "000"], "one number of digits"),
        (["wait", "1", "--timeout", "soon"], "--timeout must be a time"),
        (["submit", "pi", "5", "--name", os.fsdecode(b"\xff")], "not valid UTF-8"),
    ]:
        assert message in gpuctl("--socket", "/nonexistent", *words, status=2).stderr


def test_run_checks_its_output_before_it_submits(daemon, folder):
    for path in [folder / "missing" / "pi.txt", folder, ""]:
        assert "cannot write" in daemon.ctl("run", "pi", 5, "-o", path, status=2).stderr
    assert daemon.call("list", all=True) == []


def test_run_replaces_a_file_through_its_link_and_keeps_its_mode(daemon, folder):
    (folder / "real").write_text("old")
    (folder / "real").chmod(0o640)
    (folder / "link").symlink_to("real")
    daemon.ctl("run", "pi", 5, "-o", folder / "link")
    assert (folder / "link").is_symlink()
    assert (folder / "real").read_bytes() == pi_text(5)
    assert stat.S_IMODE((folder / "real").stat().st_mode) == 0o640
    assert (daemon.call("list", all=True), daemon.files()) == ([], [])


def test_a_failed_write_keeps_the_old_file_and_the_job(daemon, folder):
    out = folder / "out"
    out.mkdir()
    (out / "pi.txt").write_text("old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    failed = daemon.ctl("run", "pi", 5000, "-o", out / "pi.txt", status=1, preexec_fn=limit)
    assert "job 1 is kept" in failed.stderr
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("pi.txt", "old")]
    daemon.assert_right(1)


def test_a_closed_standard_output_is_an_error(daemon):
    failed = daemon.ctl("run", "pi", 5, status=1, preexec_fn=lambda: os.close(1))
    assert "job 1 is kept" in failed.stderr


def test_a_timeout_holds_even_if_the_daemon_is_stopped(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert "no answer" in daemon.ctl("wait", 1, "--timeout", 0.1, status=3).stderr
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_several_results_need_names_of_their_own(daemon, folder):
    jobs = [daemon.submit(5, name="../up"), daemon.submit(6)]
    daemon.ctl("wait", *jobs)
    out = folder / "out"
    out.mkdir()
    assert "{id}" in daemon.ctl("result", *jobs, "-o", out / "same", status=2).stderr
    daemon.ctl("result", *jobs, "-o", out / "{name}.txt")
    written = {path.name: path.read_bytes() for path in out.iterdir()}
    assert written == {".._up.txt": pi_text(5), "2.txt": pi_text(6)}


def test_a_name_is_shown_as_plain_text(daemon):
    name = "é'); DROP TABLE jobs; --\x1b[2J\x9b\n"
    job = daemon.submit(5, name=name)
    for words in [["status", job], ["list", "--all"], ["status", job, "--json"]]:
        text = daemon.ctl(*words).stdout.decode()
        assert "DROP TABLE" in text and "\x1b" not in text and "\x9b" not in text
    assert daemon.status(job)["name"] == name


@pytest.mark.usefixtures("faults")
def test_unfinished_jobs_give_status_4(daemon):
    daemon.slow_steps(0.2)
    job = daemon.submit()
    daemon.ctl("wait", job, "--timeout", 0.1, status=4)
    daemon.ctl("result", job, status=4)
    daemon.ctl("rm", job, status=1)
    daemon.ctl("wait", job, 99, status=1)
    daemon.ctl("cancel", job)
    assert "was cancelled" in daemon.ctl("wait", job, status=1).stderr


@pytest.mark.usefixtures("faults")
@pytest.mark.parametrize(
    ("words", "number", "state"),
    [
        (["run", "pi", 20_000], signal.SIGINT, "cancelled"),
        (["run", "pi", 20_000], signal.SIGHUP, "done"),
        (["wait", 1], signal.SIGINT, "done"),
    ],
)
def test_only_ctrl_c_in_run_cancels(daemon, words, number, state):
    daemon.slow_steps()
    if words[0] == "wait":
        daemon.submit()
    client = daemon.spawn_ctl(*words, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    eventually(lambda: daemon.call("list"))
    daemon.wait_for_progress(1)
    client.send_signal(number)
    assert client.communicate()[0] == b""
    assert client.returncode != 0
    assert daemon.wait(1)["state"] == state


def _terminal_output(daemon, environment, job=("pi", 20_000), result=None):
    ours, theirs = pty.openpty()
    client = daemon.spawn_ctl("run", *job, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:
        os.close(ours)
    assert client.communicate()[0] == (result or pi_text(20_000))
    return shown


@pytest.mark.usefixtures("faults")
def test_the_bar_is_for_terminals_and_honours_no_color(daemon):
    daemon.slow_steps()
    terminal = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    shown = _terminal_output(daemon, terminal)
    assert b"ETA" in shown and b"###" in shown and b"\x1b[32m" in shown
    assert b"\x1b[32m" not in _terminal_output(daemon, terminal | {"NO_COLOR": "1"})
    assert daemon.ctl("run", "pi", 20_000).stderr == ""


@pytest.mark.usefixtures("faults")
def test_the_bar_of_an_expression_of_several_lines_stays_on_one(daemon):
    daemon.slow_steps(0.2)
    shown = _terminal_output(daemon, os.environ | {"TERM": "xterm"}, ["map", "1 +\n2"], b"3\n")
    assert b"map '1 +" in shown and b"\n" not in shown


@pytest.fixture
def home(folder):
    """The environment of a user whose state folder is too long for a socket's address."""
    state = folder / ("long" * 30)
    environment = os.environ | {"XDG_STATE_HOME": str(state), "GPUD_SOCKET": ""}
    yield environment
    gpuctl("--private", "shutdown", env=environment)
    assert processes_naming(state) == []


def test_a_private_daemon_starts_once_on_demand(home):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda n: gpuctl("--private", "run", "pi", n, env=home), [5, 6, 7]))
    assert [run.stdout for run in runs] == [pi_text(5), pi_text(6), pi_text(7)]
    assert sum("started your private daemon" in run.stderr for run in runs) == 1


def test_a_private_daemon_resumes_at_the_next_command(home):
    gpuctl("--private", "run", "pi", 5, env=home)
    job = int(gpuctl("--private", "submit", "pi", 100_000, env=home).stdout)
    (worker,) = processes_naming(home["XDG_STATE_HOME"])
    parent = Path(f"/proc/{worker}/stat").read_text().split()[3]
    os.kill(int(parent), signal.SIGKILL)
    gpuctl("--private", "wait", job, env=home)
    assert gpuctl("--private", "result", job, env=home).stdout == pi_text(100_000)


def test_a_named_daemon_that_is_down_is_an_error(home, folder):
    gpuctl("--socket", folder / "none", "run", "pi", 5, env=home, status=3)
    gpuctl("list", env=home | {"GPUD_SOCKET": str(folder / "none")}, status=3)
    assert not Path(home["XDG_STATE_HOME"]).exists()


def test_a_private_daemon_that_cannot_start_says_why(home, folder):
    no_drivers = {"OCL_ICD_VENDORS": str(folder), "OCL_ICD_FILENAMES": ""}
    assert "no OpenCL device" in gpuctl("--private", "list", env=home | no_drivers, status=3).stderr
