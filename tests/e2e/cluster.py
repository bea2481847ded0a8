"""A real Slurm of two nodes on this host, for one test. Each node has a GPU only in name."""

import contextlib
import getpass
import ipaddress
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from harness import eventually, processes_naming

PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "scancel", "scontrol", "sinfo", "squeue"]
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
NODES = ["n1", "n2"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A MUNGE of its own, in a private folder, keeps other users out. With the short expiry a requeued
# job starts again after seconds, not minutes.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
SchedulerParameters=sched_interval=1,bf_interval=1,batch_sched_delay=0
KillWait=30
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=n1 NodeHostname=localhost NodeAddr={address} Port={ports[1]} CPUs=2 Gres=gpu:1
NodeName=n2 NodeHostname=localhost NodeAddr={address} Port={ports[2]} CPUs=2 Gres=gpu:1
PartitionName=all Nodes=n1,n2 Default=YES
"""
GPUS = "NodeName=n1 Name=gpu File=/dev/null\nNodeName=n2 Name=gpu File=/dev/zero\n"


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name, path=SEARCH_PATH)]


def loopback_address_of_host():
    """Slurm's daemons listen on the address of the host's name."""
    with contextlib.suppress(OSError):
        address = socket.gethostbyname(socket.gethostname())
        if ipaddress.ip_address(address).is_loopback:
            return address
    return None


def free_ports(address, count):
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((address, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def descendants(parent):
    for path in Path(f"/proc/{parent}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, path.read_text().split()):
                yield child
                yield from descendants(child)


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.address = loopback_address_of_host() or "127.0.0.1"
        self.ports = free_ports(self.address, 3)
        self.configuration = folder / "slurm.conf"
        self.environment = os.environ | {"SLURM_CONF": str(self.configuration), "PATH": SEARCH_PATH}
        self.daemons = {}

    def start(self):
        folder = self.folder
        self.configuration.write_text(CONFIGURATION.format(**vars(self), user=getpass.getuser()))
        (folder / "gres.conf").write_text(GPUS)
        for name in ["state", *NODES]:
            (folder / name).mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{name}-file={folder}/munge.{name}" for name in ["key", "pid", "seed"]]
        self._spawn("munge", "munged", "-F", "--force", f"--socket={folder}/munge.socket", *files)
        eventually((folder / "munge.socket").exists)
        self._spawn("controller", "slurmctld", "-D", "-c")
        for node in NODES:
            self._spawn(node, "slurmd", "-D", "-N", node)
        eventually(lambda: self.ask("sinfo", "-hN", "-o%T", check=False).split() == ["idle"] * 2)

    def _spawn(self, name, *command):
        if not loopback_address_of_host():  # then only root can keep them off the network
            rename = 'hostname localhost && exec "$@"'
            command = ["unshare", "--uts", "sh", "-c", rename, "sh", *command]
        with (self.folder / f"{name}.log").open("wb") as log:
            self.daemons[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self.environment
            )

    def stop(self):
        for name in [*NODES, "controller", "munge"]:
            if name in self.daemons:
                self.crash(name)
                print((self.folder / f"{name}.log").read_text(errors="replace")[-3000:])

    def _steps_on(self, node):
        """A slurmstepd leaves its slurmd, but keeps a socket in its folder."""
        sockets = {
            f"socket:[{line.split()[6]}]"
            for line in Path("/proc/net/unix").read_text(errors="replace").splitlines()
            if f" {self.folder / node}/" in line
        }
        for step in processes_naming("slurmstepd"):
            with contextlib.suppress(OSError):
                if sockets & set(map(os.readlink, Path(f"/proc/{step}/fd").iterdir())):
                    yield step

    def crash(self, name):
        """All that runs on a node dies at once, with no warning."""
        self.daemons[name].kill()
        self.daemons[name].wait()
        for step in list(self._steps_on(name)):
            for process in [step, *descendants(step)]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)

    def ask(self, *command, check=True):
        done = subprocess.run(command, capture_output=True, env=self.environment, check=False)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def jobs(self, field):
        """That field of squeue's, by id, for ended jobs too."""
        lines = self.ask("squeue", "-hr", "-tall", f"-OJobArrayID:20,{field}:200").splitlines()
        return {line[:20].strip(): line[20:].strip() for line in lines}

    def take_down(self, node):
        self.ask("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=test")
