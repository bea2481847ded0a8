"""The socket, as a script meets it."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from harness import Refusal, eventually
from reference import pi_text

FIELDS = {"id", "kind", "name", "user", "priority", "device", "state", "reason", "progress"}
FIELDS |= {"checkpoint_step", "resumed_from_step", "compute_seconds", "verified"}


def test_the_examples_in_the_docs_run(daemon):
    page = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text()
    scripts = [rest.partition("```")[0] for rest in page.split("```python")[1:]]
    environment = os.environ | {"GPUD_SOCKET": str(daemon.socket)}
    printed = [subprocess.check_output([sys.executable, "-c", s], env=environment) for s in scripts]
    assert printed == [pi_text(50), b"50\n"]


def test_a_job_object_has_the_promised_fields(daemon):
    assert daemon.wait(daemon.submit(5)).keys() >= FIELDS


def test_digits_may_be_a_real_or_a_string(daemon):
    for digits in [2000, 2e3, "2k"]:
        assert daemon.status(daemon.submit(digits))["params"]["digits"] == 2000


def test_a_half_closed_client_gets_every_answer(daemon):
    job = daemon.submit(1000)
    with daemon.connect() as connection:
        connection.send("wait", "a", id=job)
        connection.send("result", "b", id=job)
        connection.socket.sendall(b'\r\n{"jsonrpc":"2.0","id":"c","method":"list"}')
        connection.socket.shutdown(socket.SHUT_WR)
        assert connection.receive()["result"]["state"] == "done"
        assert connection.stream.read(connection.receive()["result"]["size"]) == pi_text(1000)
        assert connection.receive() == {"jsonrpc": "2.0", "id": "c", "result": []}
        assert connection.stream.read() == b""


def test_pipelined_submits_get_their_own_ids(daemon):
    daemon.call("devices", disable=daemon.call("devices")[0]["id"])
    with daemon.connect() as connection:
        for first in range(0, 3000, 100):
            for number in range(first, first + 100):
                connection.send("submit", number, kind="pi", digits=1)
        replies = [connection.receive() for _ in range(3000)]
    assert [(reply["id"], reply["result"]["id"]) for reply in replies] == [
        (number, number + 1) for number in range(3000)
    ]


def test_a_notification_is_carried_out_and_not_answered(daemon):
    with daemon.connect() as connection:
        notification = {"jsonrpc": "2.0", "method": "submit", "params": {"kind": "pi", "digits": 5}}
        connection.socket.sendall(json.dumps(notification).encode() + b"\n")
        assert len(connection.call("list", all=True)) == 1


def test_bad_lines_are_answered_and_the_connection_goes_on(daemon):
    with daemon.connect() as connection:
        for line, code in [
            (b"{", -32700),
            (b"\xff\xfe", -32700),
            (b'"\\u0000"', -32700),
            (b"[" * 100_000, -32700),
            (b'{"jsonrpc":"2.0","id":1,"id":2,"method":"list"}', -32700),
            (b"[]", -32600),
            (b"7", -32600),
            (b'{"id":1,"method":"list"}', -32600),
            (b'{"jsonrpc":"2.0","id":{},"method":"list"}', -32600),
            (b'{"jsonrpc":"2.0","id":1,"method":"%s"}' % ("é" * 999).encode(), -32601),
            (b'{"jsonrpc":"2.0","id":1,"method":"list","params":[]}', -32602),
        ]:
            connection.socket.sendall(line + b"\n")
            assert connection.receive()["error"]["code"] == code
        assert connection.call("list") == []


def test_bad_parameters_are_named(daemon):
    pi = {"kind": "pi", "digits": 5}
    for method, params, message in [
        ("submit", {}, "kind is missing"),
        ("submit", {"kind": "tau"}, "no kind of job 'tau'"),
        ("submit", {"kind": "pi"}, "digits is missing"),
        ("submit", pi | {"digits": 0}, "digits must be"),
        ("submit", pi | {"digits": 1.5}, "digits must be"),
        ("submit", pi | {"digits": True}, "digits must be"),
        ("submit", pi | {"digits": 1e300}, "too many digits"),
        ("submit", pi | {"hex": 1}, "hex must be"),
        ("submit", pi | {"digit": 5}, "no parameter 'digit'"),
        ("submit", pi | {"name": "x" * 2000}, "name is longer"),
        ("submit", pi | {"device": "gpu9"}, "no device 'gpu9'"),
        ("submit", pi | {"time_limit": 0}, "time_limit must be"),
        ("status", {"id": "1"}, "id must be"),
        ("status", {"id": 1}, "no job 1"),
    ]:
        with pytest.raises(Refusal, match=message):
            daemon.call(method, **params)
    assert daemon.call("list", all=True) == []


def test_an_endless_line_is_refused(daemon):
    with daemon.connect() as connection:
        with contextlib.suppress(OSError):
            connection.socket.sendall(b" " * (2 << 20))
        assert "bytes at most" in connection.receive()["error"]["message"]
    assert daemon.call("list") == []


def test_a_key_gives_the_same_job_or_a_refusal(daemon):
    job = daemon.submit(100, key="k")
    daemon.kill()
    daemon.start()
    assert daemon.submit("100", key="k") == job
    with pytest.raises(Refusal, match="differs"):
        daemon.submit(101, key="k")
    assert len(daemon.call("list", all=True)) == 1


def test_clients_that_hang_up_leave_nothing_open(daemon):
    large, never = daemon.submit(3_000_000), daemon.submit(5, priority=-1)
    daemon.call("pause", id=never)
    daemon.wait(large)

    def descriptors():
        return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))

    before = descriptors()
    for number in range(400):
        with daemon.connect() as connection:
            way = number % 6
            if way == 0:
                connection.socket.sendall(b'{"jsonrpc":"2.0","id":1,"meth')
            if way in (1, 2, 3):
                connection.send("wait", id=never)
            if way == 2:
                connection.socket.shutdown(socket.SHUT_WR)
                daemon.call("list")
            if way in (3, 4):
                connection.send("result", id=large)
            if way == 5:
                connection.call("result", id=large)
    eventually(lambda: descriptors() <= before)
    assert daemon.status(large)["state"] == "done"


def test_a_client_that_never_reads_holds_nobody_up(daemon):
    with daemon.connect() as flood:
        flood.socket.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(1_000_000):
                flood.send("devices")
        daemon.assert_right(daemon.submit(5))
