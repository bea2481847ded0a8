"""What the benchmarks share: a daemon of their own, from PATH, and a table of right answers."""

import contextlib
import hashlib
import json
import os
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class Connection:
    def __init__(self, path: Path, uid: int | None = None) -> None:
        """Only root may give a uid, which is then the user of its requests."""
        own = os.geteuid()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 << 20)
        self.stream = self.socket.makefile("rb")
        os.seteuid(own if uid is None else uid)
        try:
            self.socket.connect(str(path))
        finally:
            os.seteuid(own)

    def call(self, method: str, *payload: bytes | memoryview, **params: object) -> Any:
        self.socket.sendall(request_line(method, params))
        for part in payload:
            self.socket.sendall(part)
        return result_in(self.stream.readline())

    def call_many(self, method: str, each_params: list[dict[str, object]]) -> list[Any]:
        """Pipelined. The results are in the order of their arrival."""
        lines = b"".join(request_line(method, params) for params in each_params)
        sender = threading.Thread(target=self.socket.sendall, args=[lines])
        sender.start()
        replies = [self.stream.readline() for _ in each_params]
        sender.join()
        return [result_in(reply) for reply in replies]


def request_line(method: str, params: dict[str, object]) -> bytes:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(request).encode() + b"\n"


def result_in(line: bytes) -> Any:
    reply = json.loads(line)
    if "error" in reply:
        raise SystemExit(reply["error"]["message"])
    return reply["result"]


class Daemon(Connection):
    def __init__(self, folder: Path, *options: str) -> None:
        self.path = folder / "socket"
        command = ["gpud", "--state-dir", str(folder / "state"), "--socket", str(self.path)]
        with (folder / "log").open("ab") as log:
            self.process = subprocess.Popen([*command, *options], stderr=log)
        while True:
            with contextlib.suppress(OSError):
                super().__init__(self.path)
                break
            if self.process.poll() is not None:
                raise SystemExit((folder / "log").read_text())
            time.sleep(0.01)
        while (device := self.call("devices")[0])["health"] == "starting":
            time.sleep(0.05)
        self.device_id: str = device["id"]
        self.device_name: str = device["name"]

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()
        self.socket.close()
        self.process.terminate()
        self.process.wait()

    def submit(self, digits: int) -> int:
        return int(self.call("submit", kind="pi", digits=digits)["id"])

    def ctl(self, *arguments: object) -> str:
        command = ["gpuctl", "--socket", str(self.path), *map(str, arguments)]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@dataclass
class Answer:
    last_ten: str
    sha256: str | None = None

    def matches(self, path: Path, digits: int) -> bool:
        with path.open("rb") as file:
            if file.seek(0, os.SEEK_END) != digits + 3:
                return False
            file.seek(-1 - len(self.last_ten), os.SEEK_END)
            if file.read() != f"{self.last_ten}\n".encode():
                return False
            file.seek(0)
            digest = hashlib.sha256()
            while self.sha256 and (chunk := file.read(1 << 20)):
                digest.update(chunk)
        return self.sha256 in (None, digest.hexdigest())


def read_answers(path: Path | None) -> dict[int, Answer]:
    """Lines of a count, its last ten digits, and perhaps the SHA-256 of the whole result."""
    lines = path.read_text().splitlines() if path else []
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return {int(row[0]): Answer(*row[1:]) for row in rows}


def verdict(answers: dict[int, Answer], path: Path, digits: int) -> str:
    if digits not in answers:
        return "not in the table"
    if not answers[digits].matches(path, digits):
        raise SystemExit(f"{digits} digits do not match the table")
    return "matches"


def count(text: str) -> int:
    return int(float(text))
