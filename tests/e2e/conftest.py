import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import Daemon, eventually, processes_naming


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=30, help="how many kill -9s to send")
    parser.addoption("--power-cuts", type=int, default=10, help="how many power cuts to make")
    parser.addoption("--seed", type=int, default=1, help="for the moments of both")


@pytest.fixture
def folder():
    """Short enough a path for Python's sockets."""
    path = Path(tempfile.mkdtemp(prefix="gpud-"))
    yield path
    shutil.rmtree(path)


@pytest.fixture
def unstarted(folder):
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
def daemon(unstarted):
    return unstarted.start()


@pytest.fixture
def faults():
    if "GPUD_TEST_FAULTS" not in os.environ:
        pytest.skip("GPUD_TEST_FAULTS does not name faults.so")
