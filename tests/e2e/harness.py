"""A daemon of a test's own, and ways to talk to it. The programs come from PATH."""

import contextlib
import json
import os
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from reference import pi_text

PATIENCE = 120
COMPILING_PATIENCE = 900
FIXTURES = Path(__file__).parent / "fixtures"
SMALL_BYTES = 16384  # larger inputs and results are files


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


@contextlib.contextmanager
def temporary_folder():
    """Short enough a path for Python's sockets."""
    with tempfile.TemporaryDirectory(prefix="gpud-") as path:
        yield Path(path)


def cache_folder():
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def processes_naming(text):
    """The live processes with `text` in their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if os.fsencode(text) in path.read_bytes():
                found.append(int(path.parent.name))
    return found


def gpuctl(*arguments, status=0, **options):
    done = subprocess.run(
        ["gpuctl", *map(str, arguments)],
        capture_output=True,
        timeout=COMPILING_PATIENCE,
        check=False,
        **options,
    )
    done.stderr = done.stderr.decode(errors="replace")
    assert status in (done.returncode, None), done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr
    return done


def refusal_of(command):
    refused = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert refused.returncode != 0
    return refused.stderr


class Refusal(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Connection:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.stream = self.socket.makefile("rb")
        try:
            self.socket.connect(str(path))
        except OSError:
            self.close()
            raise
        self.socket.settimeout(PATIENCE)  # any sooner, and a full backlog would fail the connect

    def close(self):
        self.stream.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def send(self, method, request_id=1, payload=b"", /, **params):
        request = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n" + payload)

    def receive(self):
        line = self.stream.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the daemon hung up")
        return json.loads(line)

    def call(self, method, payload=b"", /, **params):
        self.send(method, 1, payload, **params)
        reply = self.receive()
        if "error" in reply:
            raise Refusal(reply["error"])
        return reply["result"]


class Client:
    """A user of the daemon at self.socket."""

    def ctl(self, *arguments, **options):
        return gpuctl("--socket", self.socket, *arguments, **options)

    def spawn_ctl(self, *arguments, **options):
        command = ["gpuctl", "--socket", self.socket, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, **(pipes | options))

    def connect(self):
        return Connection(self.socket)

    def call(self, method, /, **params):
        with self.connect() as connection:
            return connection.call(method, **params)

    def submit(self, digits=20_000, **params):
        return self.call("submit", kind="pi", digits=digits, **params)["id"]

    def status(self, job):
        return self.call("status", id=job)

    def wait(self, job):
        return self.call("wait", id=job, timeout=PATIENCE - 10)

    def wait_until(self, job, condition):
        return eventually(lambda: (status := self.status(job)) and condition(status) and status)

    def wait_for_progress(self, job, progress=0.1):
        self.wait_until(job, lambda s: s["state"] == "running" and s["progress"] >= progress)

    def wait_for_checkpoint(self, job, step=3):
        return self.wait_until(job, lambda s: (s["checkpoint_step"] or 0) >= step)

    def events(self, job):
        return "\n".join(event["message"] for event in self.call("log", id=job))

    def result(self, job):
        with self.connect() as connection:
            return connection.stream.read(connection.call("result", id=job)["size"])

    def assert_right(self, job):
        status = self.wait(job)
        assert (status["state"], status["verified"]) == ("done", True), self.events(job)
        params = status["params"]
        assert self.result(job) == pi_text(params["digits"], 16 if params["hex"] else 10)
        return status


class Faults:
    """Steers the library of faults.h."""

    def __init__(self, folder):
        self.faults = folder / "faults"
        self.faults.mkdir()

    def environment(self):
        environment = os.environ.copy()
        if library := os.environ.get("GPUD_TEST_FAULTS"):
            environment |= {
                "LD_PRELOAD": library,
                "GPUD_FAULTS": str(self.faults),
                "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            }
        return environment

    def switch(self, name, value=""):
        (self.faults / "part").write_text(str(value))
        (self.faults / "part").rename(self.faults / name)

    def switch_off(self, name):
        (self.faults / name).unlink(missing_ok=True)

    def countdown(self, name, times):
        self.switch(name, "x" * times)

    def slow_steps(self, seconds=0.05):
        self.switch("slow_steps", int(seconds * 1e6))


class Daemon(Client, Faults):
    def __init__(self, folder):
        super().__init__(folder)
        self.folder = folder
        self.state = folder / "home" / "state"
        self.socket = folder / "socket"
        self.log_path = folder / "log"
        self.state.parent.mkdir()
        self.options = []
        self.variables = {}
        self.launch = {}
        self.process = None

    def command(self):
        return ["gpud", "--state-dir", self.state, "--socket", self.socket, *self.options]

    def start(self, *options, ready=True):
        """Options are kept for later starts."""
        self.options = list(map(str, options)) or self.options
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(),
                stderr=log,
                env=self.environment() | self.variables,
                start_new_session=True,
                **self.launch,
            )
        eventually(self._answers)
        if ready:
            eventually(
                lambda: all(device["health"] != "starting" for device in self.call("devices")),
                COMPILING_PATIENCE,
            )
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log()
        try:
            return self.call("devices")
        except OSError:
            return False

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log()

    def kill(self):
        """Only the daemon: its workers must follow by themselves."""
        workers = self.workers()
        self.process.kill()
        self.process.wait()
        eventually(lambda: not any(map(is_alive, workers)))

    def workers(self):
        return [pid for pid in processes_naming(self.state) if pid != self.process.pid]

    def signal_worker(self, number=signal.SIGKILL):
        os.kill(eventually(self.workers)[0], number)

    def log(self):
        return self.log_path.read_text()

    def hold(self, held=True):
        """Keeps jobs from starting."""
        for device in self.call("devices"):
            self.call("devices", **{"disable" if held else "enable": device["id"]})

    def files(self):
        """Those of jobs, relative to the state folder."""
        return sorted(str(path.relative_to(self.state)) for path in self.state.glob("*/*"))

    def change_database(self, sql, *values):
        """Stops the daemon, which holds the lock."""
        self.stop()
        with contextlib.closing(sqlite3.connect(self.state / "queue.db")) as database, database:
            database.execute(sql, values)

    def checkpoints(self, job):
        found = (self.state / "checkpoints").glob(f"{job}-*.db")
        return sorted(found, key=lambda path: int(path.stem.partition("-")[2]))
