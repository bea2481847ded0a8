"""What an administrator uses: the configuration file, systemd, metrics, times and completion."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from harness import eventually, refusal_of

SOURCE = Path(__file__).parents[2]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def test_a_configuration_file_as_people_save_it(unstarted, folder):
    text = "\ufeff[gpud]\r\n# a note\r\nmax-queued-jobs=2\r\n  max_disk = 1M  # each\r\n"
    (folder / "gpud.conf").write_text(text + "device-memory = 1G\r\n;" + "x" * 500)
    daemon = unstarted.start("--device-memory", "64M", "--config", folder / "gpud.conf")
    left = daemon.call("check", kind="pi", digits=1)
    assert (left["jobs_left"], left["disk_left"]) == (2, 1 << 20)
    assert daemon.call("devices")[0]["memory"] == 64 << 20


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"\nmax-disc = 1G", "line 2: there is no key 'max-disc'"),
        (b"max-disk = 1G\nmax_disk = 2G", "line 2: max_disk is set twice"),
        (b"max-disk 1G\nnonsense = 1", "line 1: expected KEY = VALUE"),
        (b"max-disk = lots", "line 1: max-disk must be a size"),
        (b"max-nesting = 2", "must be at least 5"),
        (b"[ann]\nmax-disk = 1G", "line 2: max-disk is under [ann]"),
        (b"# note\rmax-disk = 1G\r", "not in CR alone"),
        (b'state-dir = "/tmp"', "must start with /"),
        (b"socket-group = no such", "there is no group 'no such'"),
        (b"socket = /" + b"x" * 300, "a line may have 198 bytes at most"),
        ("devices = all".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_in_it_is_named(unstarted, folder, text, words):
    (folder / "gpud.conf").write_bytes(text)
    assert words in refusal_of([*unstarted.command(), "--config", folder / "gpud.conf"])
    assert not unstarted.state.exists()


def test_every_option_is_in_the_example_and_the_manual(unstarted, folder):
    help_text = subprocess.check_output(["gpud", "--help"], text=True)
    options = set(re.findall(r"(?m)^  --([a-z-]+) ", help_text)) - {"config"}
    example = dict(
        re.findall(r"(?m)^#?([a-z-]+) = (.*)", (SOURCE / "systemd/gpud.conf").read_text())
    )
    manual = re.findall(r"(?m)^\.It Ic ([a-z-]+)", (SOURCE / "man/gpud.conf.5").read_text())
    assert options == set(example) == set(manual)
    example["socket-group"] = os.getegid()
    (folder / "gpud.conf").write_text("".join(f"{k} = {v}\n" for k, v in example.items()))
    daemon = unstarted.start("--config", folder / "gpud.conf")
    daemon.assert_right(daemon.submit(5))


@needs("systemd-socket-activate")
def test_socket_activation_readiness_and_the_watchdog(unstarted, folder):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(folder / "notify"))
        manager.settimeout(60)
        passed = {"NOTIFY_SOCKET": folder / "notify", "WATCHDOG_USEC": 200_000}
        passed |= {name: os.environ[name] for name in os.environ if re.match("XDG|OCL|.SAN", name)}
        unstarted.command = lambda: [
            *["systemd-socket-activate", "--listen", unstarted.socket],
            *[f"--setenv={name}={value}" for name, value in passed.items()],
            *["gpud", "--state-dir", unstarted.state],
        ]
        daemon = unstarted.start(ready=False)  # it blocks once ten notices are unread
        assert [manager.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        manager.close()
        assert daemon.ctl("run", "pi", 5).stdout == b"3.14159\n"
        daemon.stop()
    assert daemon.socket.exists() and not (daemon.state / "gpud.sock").exists()


@needs("systemd-analyze")
def test_the_units_are_valid(folder):
    programs = str(Path(shutil.which("gpud")).parent)
    for source, manager in [("gpud.service.in", "--system"), ("user/gpud.service.in", "--user")]:
        text = (SOURCE / "systemd" / source).read_text()
        (folder / "gpud.service").write_text(
            text.replace("@bindir@", programs).replace("@sysconfdir@", "/etc")
        )
        shutil.copyfile(SOURCE / "systemd/gpud.socket", folder / "gpud.socket")
        command = ["systemd-analyze", "verify", "--man=no", manager, *folder.glob("gpud.s*")]
        environment = os.environ | {"XDG_RUNTIME_DIR": str(folder)}
        said = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
        assert "gpud" not in said.stderr


def test_the_journal_gets_priorities_and_no_dates(unstarted):
    unstarted.log_path.touch()
    stream = unstarted.log_path.stat()
    unstarted.variables["JOURNAL_STREAM"] = f"{stream.st_dev}:{stream.st_ino}"
    daemon = unstarted.start()
    daemon.signal_worker()
    eventually(lambda: "\n<3>the worker of" in daemon.log())
    assert "\n<6>listening on" in daemon.log()


def test_metrics_follow_the_jobs(daemon):
    def samples():
        text = daemon.ctl("metrics").stdout.decode()
        found = re.findall(r'(?m)^(gpud_\w+)(?:{((?:\w+="[^"]*",?)+)})? (\S+)$', text)
        assert len(found) == sum(line[0] != "#" for line in text.splitlines())
        assert {name for name, _, _ in found} <= set(re.findall(r"# TYPE (\w+)", text))
        return {(name, labels): float(value) for name, labels, value in found}

    user = daemon.wait(daemon.submit(1000))["user"]
    daemon.hold()
    jobs = [daemon.submit(5) for _ in range(3)]
    daemon.call("cancel", id=jobs[0])
    for restarted in (False, True):
        now = samples()
        for state, count in {"done": 1, "queued": 2, "cancelled": 1, "running": 0}.items():
            assert now["gpud_jobs", f'user="{user}",state="{state}"'] == count
        assert now["gpud_disk_bytes", f'user="{user}"'] == 4 * 1024 + 1003 + 3 * 8
        assert now["gpud_jobs_ended_total", 'state="done"'] == (not restarted)
        assert (now["gpud_device_seconds_total", f'user="{user}"'] > 0) == (not restarted)
        daemon.kill()
        daemon.start()


def test_bench_climbs_each_device_and_stats_keeps_the_times(unstarted, folder):
    unstarted.variables["POCL_DEVICES"] = "pthread pthread"
    daemon = unstarted.start("--devices", "cpu0, cpu1", "--device-memory", "4M")
    assert "try 'gpuctl bench'" in daemon.ctl("stats", "-o", folder / "t.svg", status=1).stderr
    timed = json.loads(daemon.ctl("bench", "--devices", "all", "--runs", 2, "--json").stdout)
    assert [(row["device"], row["params"]["digits"], row["runs"]) for row in timed] == [
        (device, digits, 2) for device in ("cpu0", "cpu1") for digits in (10_000, 100_000)
    ]
    assert all(0 < row["best_seconds"] <= row["mean_seconds"] for row in timed)
    assert daemon.call("list", all=True) == []

    daemon.kill()
    kept = json.loads(daemon.start().ctl("stats", "--json").stdout)
    assert [row | {"params": 0} for row in kept] == [
        pytest.approx(row | {"params": 0}) for row in timed
    ]
    assert re.search(rb"\ncpu1 .* pi 100,000 +2 +0\.\d{4} s", daemon.ctl("stats").stdout)
    if shutil.which("gnuplot"):
        daemon.ctl("stats", "-o", folder / "t.svg")
        daemon.ctl("stats", "-o", folder / "t.png")
        assert "cpu1: " in (folder / "t.svg").read_text()
        assert Image.open(folder / "t.png").size == (1200, 675)


def test_bench_times_any_job(daemon):
    device = daemon.call("devices")[0]["id"]
    daemon.ctl("run", "fft", "-", input=b"1 2 3")
    shown = daemon.ctl("bench", "fft", "-", "--n", 8, "--devices", device, input=b"1 2 3").stdout
    assert b"fft (3) int64 axes=[0] n=[8] norm=backward" in shown
    assert [(row["kind"], row["runs"]) for row in daemon.call("stats")] == [("fft", 3)]
    assert "no device 'gpu9'" in daemon.ctl("bench", "--devices", "gpu9", status=1).stderr
    daemon.hold()
    assert "disabled" in daemon.ctl("bench", "pi", 5, status=1).stderr


def test_the_time_of_a_job_that_started_over_is_not_kept(daemon, faults):
    daemon.countdown("wrong_text", 1)
    daemon.assert_right(daemon.submit())
    assert daemon.call("stats") == []


def test_an_interrupted_bench_leaves_no_job(daemon, faults):
    daemon.slow_steps(0.2)
    with daemon.spawn_ctl("bench") as bench:
        eventually(lambda: daemon.call("list"))
        bench.send_signal(signal.SIGTERM)
    assert daemon.call("list", all=True) == []


COMPLETION = Path("/usr/share/bash-completion/bash_completion")


@pytest.mark.skipif(not COMPLETION.exists(), reason="bash-completion is not installed")
def test_bash_completion(daemon, folder):
    def offers(line):
        script = f'. {COMPLETION}; . "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
        script += 'COMP_LINE=$*; COMP_POINT=${#COMP_LINE}; _gpuctl; echo "${COMPREPLY[@]}"'
        command = ["bash", "-c", script, SOURCE / "client/completion.bash", *line.split(" ")]
        environment = os.environ | {"GPUD_SOCKET": str(daemon.socket)}
        return subprocess.check_output(command, env=environment, cwd=folder, text=True).split()

    daemon.wait(daemon.submit(5))
    daemon.hold()
    daemon.submit(5)
    (folder / "x.npy").touch()
    assert offers("gpuctl re") == ["result", "resume", "retry"]
    assert offers("gpuctl --private run --name job i") == ["ifft", "irfft"]
    assert offers("gpuctl run fft x") == offers("gpuctl submit --from x") == ["x.npy"]
    assert offers("gpuctl run fft x.npy --norm o") == ["ortho"]
    assert offers("gpuctl rm --o") == ["--older-than"]
    assert (offers("gpuctl cancel "), offers("gpuctl log ")) == (["2"], ["1", "2"])
    assert offers("gpuctl devices enable ") == [device["id"] for device in daemon.call("devices")]
