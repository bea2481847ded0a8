"""Users with uids of their own, on a daemon that is open to their group. It takes root."""

import contextlib
import os
import shutil

from harness import Client

GROUP = 61000
ANN, BOB, OUTSIDER = 61001, 61002, 61003


@contextlib.contextmanager
def acting_as(uid, gid):
    """A connection keeps the identity that made it."""
    os.setegid(gid)
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)


def open_up(folder):
    """The programs are copied, since the build may lie where only root can go."""
    folder.chmod(0o755)
    for program in ("gpud", "gpuctl"):
        shutil.copy(shutil.which(program), folder)


class User(Client):
    def __init__(self, daemon, uid, gid=GROUP):
        self.socket = daemon.socket
        self.uid, self.gid, self.name = uid, gid, str(uid)
        self.launch = {
            "executable": daemon.folder / "gpuctl",
            "user": uid,
            "group": uid,
            "extra_groups": [gid],
            "cwd": "/",
            "env": os.environ | {"LSAN_OPTIONS": ""},  # it names a file of the build
        }

    def connect(self):
        with acting_as(self.uid, self.gid):
            return super().connect()

    def ctl(self, *arguments, **options):
        return super().ctl(*arguments, **(self.launch | options))
