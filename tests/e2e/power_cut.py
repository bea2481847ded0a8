"""Puts a daemon's folder into a state that a power cut could have left (see fault_disk.c)."""

import os
import shutil
import signal

from harness import eventually, processes_naming


def begin_recording(daemon):
    """Takes all that is on the disk now as durable."""
    disk = daemon.faults / "disk"
    shutil.rmtree(disk, ignore_errors=True)
    disk.mkdir()
    home = daemon.state.parent
    for path in [home, *home.rglob("*")]:
        record = disk / str(path.stat().st_ino)
        if path.is_dir():
            record.write_text("".join(f"{k} {i} {n}\n" for k, i, n in _entries_now(path)))
        else:
            shutil.copy(path, record)
            os.link(path, record.with_suffix(".pin"))
    daemon.switch("durable", f"{home}*")


def _entries_now(folder):
    return [
        ("folder" if path.is_dir() else "file", str(path.stat().st_ino), path.name)
        for path in folder.iterdir()
    ]


def _rebuild(disk, inode, now, target, got_through):
    """`now` is the folder as it is in the page cache."""
    target.mkdir()
    record = disk / inode
    entries = [line.split(" ", 2) for line in _read(record).decode().splitlines()]
    if got_through():
        entries = _entries_now(now)
    for kind, child, name in entries:
        if kind == "folder":
            _rebuild(disk, child, now / name, target / name, got_through)
        elif (kind, child, name) in _entries_now(now) and got_through():
            shutil.copy(now / name, target / name)
        else:
            (target / name).write_bytes(_read(disk / child))


def _read(record):
    return record.read_bytes() if record.exists() else b""


def cut_power(daemon, got_through=lambda: False):
    """Drops what was not synced, except in each file and folder for which `got_through` says so."""
    os.killpg(daemon.process.pid, signal.SIGKILL)
    daemon.process.wait()
    eventually(lambda: not processes_naming(daemon.state))
    home, after = daemon.state.parent, daemon.folder / "after"
    _rebuild(daemon.faults / "disk", str(home.stat().st_ino), home, after, got_through)
    shutil.rmtree(home)
    after.rename(home)
    begin_recording(daemon)
