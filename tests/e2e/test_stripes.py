"""Large inputs and results that need no sync, which the spool deals out among several files."""

import os
import shutil

import numpy as np
import pytest

import arrays
from harness import FIXTURES, Refusal, eventually

PIECE = 512 << 10
ENDINGS = ["", ".1", ".2", ".3"]


def copy(connection, given, durable=False):
    params = {"expression": "p", "names": ["p"], "dtype": "uint8", "durable": durable}
    return arrays.submit(connection, "map", given, **params)


def noise(size):
    return np.random.default_rng(size).integers(0, 256, size, "uint8")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-7] ^= 1
    path.write_bytes(content)


DAMAGES = [flip_a_bit, lambda path: os.truncate(path, PIECE), os.unlink]


@pytest.mark.parametrize(
    ("size", "durable", "files"),
    [
        (8 * PIECE - 1, False, 1),
        (8 * PIECE, False, 4),
        (16 * PIECE + 1, False, 4),
        (39 * PIECE - 1, False, 4),
        (39 * PIECE - 1, True, 1),
    ],
)
def test_the_bytes_come_back_in_their_order(daemon, size, durable, files):
    given = noise(size)
    with daemon.connect() as connection:
        first = copy(connection, given, durable)
        second = copy(connection, f"@{first}", durable)
        assert np.array_equal(arrays.fetch(connection, second), given)
    assert len(daemon.files()) == 3 * files
    daemon.call("rm", all=True)
    assert daemon.files() == []


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("ending", ["", ".3"])
def test_damage_to_any_file_of_a_result_is_noticed(daemon, folder, ending, damage):
    given = noise(21 * PIECE)
    with daemon.connect() as connection:
        job = copy(connection, given)
        daemon.wait(job)
        damage(daemon.state / "results" / f"{job}{ending}")
        assert "damaged" in daemon.ctl("result", job, "-o", folder / "y.npy", status=1).stderr
        assert not (folder / "y.npy").exists()
        daemon.call("retry", id=job)
        assert np.array_equal(arrays.fetch(connection, job), given)


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_a_later_file_of_an_input_is_noticed(daemon, damage):
    daemon.hold()
    with daemon.connect() as connection:
        job = copy(connection, noise(9 * PIECE))
    damage(daemon.state / daemon.files()[2])
    daemon.hold(False)
    assert daemon.wait(job)["damaged"]


def test_a_full_disk_refuses_the_input_and_keeps_none_of_it(daemon, faults):
    daemon.switch("full", "*/inputs/*.2.part")
    with daemon.connect() as connection, pytest.raises(Refusal, match="No space left"):
        copy(connection, noise(20 * PIECE))
    eventually(lambda: daemon.files() == [])


def test_a_stored_result_opens_and_only_strays_are_swept(unstarted):
    shutil.copytree(FIXTURES / "stripes-1", unstarted.state, copy_function=shutil.copyfile)
    for path in unstarted.state.iterdir():
        path.chmod(0o700)
    for name in ["1.2.part", "7.1", "7.txt"]:
        (unstarted.state / "results" / name).write_text("x")
    daemon = unstarted.start()
    assert daemon.files() == [f"results/1{ending}" for ending in ENDINGS] + ["results/7.txt"]
    with daemon.connect() as connection:
        assert np.array_equal(arrays.fetch(connection, 1), np.arange(4_200_000) // 100_000)
