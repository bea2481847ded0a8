import contextlib
import functools
import os
from pathlib import Path

import numpy as np
import pytest

import arrays
from harness import Daemon, eventually, processes_naming, temporary_folder
from lab import ANN, BOB, GROUP, User, open_up
from solo import Solo

PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=30, help="how many kill -9s to send")
    parser.addoption("--power-cuts", type=int, default=10, help="how many power cuts to make")
    parser.addoption("--longest", type=int, default=20, help="FFTs of up to 2 to this power")
    parser.addoption("--expressions", type=int, default=40, help="how many random ones to try")
    parser.addoption(
        "--data", type=Path, default=PUBLIC_DATA, help="a folder of public files, by their formats"
    )
    parser.addoption("--needs-slurm", action="store_true", help="fail, not skip, without Slurm")
    parser.addoption("--seed", type=int, default=1, help="for those, and for random arrays")


@contextlib.contextmanager
def daemon_in(folder):
    daemon = Daemon(folder)
    yield daemon
    if not daemon.process:
        return
    try:
        for switch in ("slow_steps", "slow_sync"):
            daemon.switch_off(switch)
        if daemon.process.poll() is None:
            daemon.stop()
        eventually(lambda: not processes_naming(daemon.state))
        assert "Sanitizer" not in daemon.log() and "runtime error" not in daemon.log()
    finally:
        daemon.process.kill()
        print(daemon.log())


@pytest.fixture
def folder():
    with temporary_folder() as path:
        yield path


@pytest.fixture
def unstarted(folder):
    with daemon_in(folder) as daemon:
        yield daemon


@pytest.fixture
def daemon(unstarted):
    return unstarted.start()


@pytest.fixture
def root():
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")


@pytest.fixture
def open_lab(root, unstarted):
    """Starts the daemon for the users of lab.py, with two PoCL devices to choose from."""
    open_up(unstarted.folder)
    unstarted.variables["POCL_DEVICES"] = "pthread pthread"
    return functools.partial(unstarted.start, "--socket-group", GROUP)


@pytest.fixture
def one_cpu(open_lab):
    return open_lab("--devices", "cpu0")


@pytest.fixture
def lab(open_lab):
    return open_lab("--devices", "cpu0,cpu1")


@pytest.fixture
def ann(unstarted):
    return User(unstarted, ANN)


@pytest.fixture
def bob(unstarted):
    return User(unstarted, BOB)


@pytest.fixture(scope="module")
def shared():
    """One daemon for a whole file of tests that do it no harm."""
    with temporary_folder() as path, daemon_in(path) as daemon:
        yield daemon.start()


@pytest.fixture
def ctl(shared, folder, monkeypatch):
    """gpuctl on that daemon, in the test's own folder."""
    monkeypatch.chdir(folder)
    return shared.ctl


@pytest.fixture
def solo(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)  # the tests may be running in a real job
    solo = Solo(folder)
    yield solo
    solo.stop()


@pytest.fixture
def compute(shared):
    with shared.connect() as connection:
        yield functools.partial(arrays.compute, connection)


@pytest.fixture
def random(request):
    return np.random.default_rng([request.config.option.seed, *request.node.name.encode()])


@pytest.fixture
def faults():
    if "GPUD_TEST_FAULTS" not in os.environ:
        pytest.skip("GPUD_TEST_FAULTS does not name faults.so")
