"""gpuctl slurm on a real cluster. scripts/test-slurm installs Slurm and runs these."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cluster import NODES, Cluster, missing_programs
from harness import PATIENCE, eventually, gpuctl, temporary_folder
from meshes import from_ply
from reference import SHA256_OF_A_MILLION, pi_text


@pytest.fixture
def cluster(request, solo, monkeypatch):
    if missing := missing_programs():
        give_up = pytest.fail if request.config.option.needs_slurm else pytest.skip
        give_up(f"Slurm is not installed (no {missing[0]}); scripts/test-slurm installs it")
    solo.run("pi", 10, folder="warm")  # so that no job waits for the compiler
    with temporary_folder() as path:
        cluster = Cluster(path)
        try:
            cluster.start()
            monkeypatch.setenv("SLURM_CONF", str(cluster.configuration))
            yield cluster
        finally:
            cluster.stop()
            for log in Path().rglob("slurm*.log"):
                print(log, log.read_text(errors="replace"), sep="\n")


@pytest.fixture
def slurm(solo, cluster):
    def run(*words, folder="dir", **options):
        return gpuctl("slurm", "--dir", folder, *words, env=solo.environment(), **options)

    return run


def write_jobs(*jobs):
    Path("jobs").write_text("".join(json.dumps(job) + "\n" for job in jobs))


def is_a_million_digits(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() == SHA256_OF_A_MILLION


def log_has(pattern, name="slurm.log", times=1):
    path = Path("dir", name)
    return path.exists() and len(re.findall(pattern, path.read_text())) >= times


def test_the_cluster_listens_on_this_host_alone(cluster):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1].split(":") for row in rows if row[3] == "0A"]
    ours = [address for address, port in listening if int(port, 16) in cluster.ports]
    assert len(ours) == 3 and all(address.endswith("7F") for address in ours)


def test_an_array_of_mixed_jobs_spreads_over_both_nodes(cluster, slurm, random):
    signal, counts = random.standard_normal(50_001), random.integers(-999, 999, 4000)
    ball = 9 - np.linalg.norm(np.mgrid[-12:13, -12:13, -12:13], axis=0).astype("float32")
    np.save("signal.npy", signal)
    np.savetxt("counts.csv", counts, "%d")
    np.save("ball.npy", ball)
    write_jobs(
        {"kind": "pi", "digits": "1M", "name": "million"},
        {"kind": "rfft", "inputs": ["signal.npy"]},
        {"kind": "convolve", "inputs": ["counts.csv", [1, -2, 1]], "output": "bends.csv"},
        {"kind": "map", "expression": "p*p + i", "inputs": ["p=counts.csv"]},
        {"kind": "render", "inputs": ["ball.npy"], "size": "64x48"},
        {"kind": "mesh", "inputs": ["ball.npy"], "level": 0},
        {"kind": "pi", "digits": 5000, "hex": True},
    )
    done = slurm("--from", "jobs", "--wait")
    assert "7 of 7 done" in done.stderr
    nodes = cluster.jobs("NodeList")
    assert nodes.keys() == {f"{int(done.stdout)}_{number}" for number in range(1, 8)}
    assert set(nodes.values()) == set(NODES)
    assert all("gpu:1" in asked for asked in cluster.jobs("tres-per-node").values())

    results = Path("dir/results")
    assert is_a_million_digits(results / "million.txt")
    np.testing.assert_allclose(np.load(results / "2.npy"), np.fft.rfft(signal), atol=1e-9)
    assert np.array_equal(np.loadtxt("bends.csv"), np.convolve(counts, [1, -2, 1]))
    assert np.array_equal(np.load(results / "4.npy"), counts**2 + np.arange(4000))
    picture = np.asarray(Image.open(results / "5.png"))
    assert picture.shape == (48, 64, 3) and picture[24, 32].any() and not picture[0, 0].any()
    np.testing.assert_allclose(
        from_ply((results / "6.ply").read_bytes()).bounds(), [[3] * 3, [21] * 3], atol=0.1
    )
    assert (results / "7.txt").read_bytes() == pi_text(5000, 16)

    (results / "2.npy").unlink()
    again = slurm("--from", "jobs", "--wait")
    assert "finished already: 6 of 7" in again.stderr and (results / "2.npy").exists()
    assert cluster.jobs("State").keys() - nodes.keys() == {f"{int(again.stdout)}_2"}
    assert slurm("--from", "jobs", "--wait").stdout == b""


@pytest.mark.parametrize("crashes", [False, True], ids=["with SIGTERM", "with no warning"])
def test_pi_moves_to_the_other_node_when_its_own_goes_down(faults, cluster, slurm, solo, crashes):
    solo.slow_steps(1)
    interval = ["--checkpoint-interval", 0 if crashes else "1h"]
    job = ["--", "pi", "1M", "-o", "pi.txt", *interval]
    number = slurm(*job).stdout.decode().strip()
    if crashes:
        eventually(lambda: log_has("checkpointed step 3"))
    else:
        eventually(lambda: solo.docket("dir").get("progress", 0) > 0.02)
    first = cluster.jobs("NodeList")[number]
    if crashes:
        cluster.crash(first)
    cluster.take_down(first)
    eventually(lambda: log_has("resumed from"))
    solo.switch_off("slow_steps")

    slurm("--wait", *job)
    assert is_a_million_digits("pi.txt")
    assert cluster.jobs("NodeList") == {number: NODES[first == NODES[0]]}
    before, _, after = Path("dir/slurm.log").read_text().partition("resumed from the checkpoint")
    saved = max(map(int, re.findall(r"checkpointed step (\d+)", before)))
    assert int(after.split()[2]) >= saved >= 1
    assert "verified" in after and "check failed" not in after


def test_a_job_requeues_itself_at_its_time_limit(faults, cluster, slurm, solo):
    solo.slow_steps(3)
    job = ["--time=1", "--", "pi", "1M", "-o", "pi.txt"]
    slurm(*job)
    eventually(lambda: log_has("the time limit is near"))
    solo.switch_off("slow_steps")
    slurm("--wait", *job)
    assert is_a_million_digits("pi.txt")
    assert [*cluster.jobs("State").values()] == ["COMPLETED"]
    assert int(*cluster.jobs("RestartCnt").values()) >= 1


def test_a_warning_checkpoints_and_requeues_its_own_task_alone(faults, cluster, slurm, solo):
    solo.slow_steps(1)
    write_jobs({"kind": "pi", "digits": "1M"}, {"kind": "pi", "digits": "1M"})
    jobs = ["--from", "jobs", "--checkpoint-interval", "1h"]
    array = int(slurm(*jobs).stdout)
    eventually(lambda: solo.docket("dir/2").get("progress", 0) > 0.02)
    cluster.ask("scancel", "--batch", "--signal=USR1", f"{array}_2")  # it has the array's own id
    eventually(lambda: log_has("resumed from", "slurm-2.log"))
    solo.switch_off("slow_steps")
    slurm("--wait", *jobs)
    assert cluster.jobs("RestartCnt") == {f"{array}_1": "0", f"{array}_2": "1"}
    assert is_a_million_digits("dir/results/1.txt") and is_a_million_digits("dir/results/2.txt")


def test_failed_and_cancelled_jobs_are_told_and_not_requeued(cluster, slurm, solo):
    write_jobs(
        {"kind": "pi", "digits": 100},
        {"kind": "map", "expression": "1 // i", "shape": [3]},
        {"kind": "pi", "digits": 200},
    )
    array = int(slurm("--hold", "--from", "jobs").stdout)
    command = ["gpuctl", "slurm", "--dir", "dir", "--from", "jobs", "--wait"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as waiting:
        assert "with Slurm already: 3 of 3" in waiting.stderr.readline()
        cluster.ask("scancel", f"{array}_3")
        cluster.ask("scontrol", "release", f"{array}_1,{array}_2")
        said = waiting.stderr.read()
        assert waiting.wait(PATIENCE) == 1
    assert re.search("line 2: .* divides by zero", said) and "line 3: " in said
    assert "1 of 3 done, 0 running, 0 waiting, 2 failed" in said
    assert set(cluster.jobs("RestartCnt").values()) == {"0"}


@pytest.mark.parametrize("name", ['it\'s 100%j "$(x)" {id} #é', "back\\slash%a\r\n\udcff"])
def test_any_name_reaches_the_node(cluster, slurm, name):
    Path(f"{name}.txt").write_text("1 2 3")
    job = ["--", "map", "-p * 2", f"p={name}.txt"]
    slurm("--wait", "--comment", 'it\'s \\ "so" #1', *job, folder=name)
    assert np.load(Path(name, "results/1.npy")).tolist() == [-2, -4, -6]
    assert "done after" in Path(name, "slurm.log").read_text(errors="replace")


def test_the_printed_script_can_be_submitted_by_hand(cluster, slurm):
    comment = 'it\'s \\ "so" #1'
    Path("dir").mkdir()
    script = slurm("--dry-run", "--comment", comment, "--", "pi", 60).stdout
    Path("script").write_bytes(script)
    number = cluster.ask("sbatch", "--parsable", "script")
    eventually(lambda: cluster.jobs("State")[number] == "COMPLETED")
    assert cluster.jobs("Comment")[number] == comment
    assert Path("dir/results/1.txt").read_bytes() == pi_text(60)


def test_the_same_command_goes_on_right_after_scancel(faults, cluster, slurm, solo):
    solo.slow_steps(1)
    job = ["--", "pi", "1M", "-o", "pi.txt"]
    first = int(slurm(*job).stdout)
    eventually(lambda: solo.docket("dir").get("progress", 0) > 0.02)
    cluster.ask("scancel", str(first))
    assert int(slurm(*job).stdout) > first
    eventually(lambda: log_has("resumed from"))
    solo.switch_off("slow_steps")
    slurm("--wait", *job)
    assert is_a_million_digits("pi.txt")


def test_slurms_answers_are_passed_on(cluster, slurm):
    assert "to start at" in slurm("--test-only", "--wait", "--", "pi", 100).stderr
    assert cluster.jobs("State") == {}
    refused = slurm("--partition=none", "--", "pi", 100, status=1)
    assert "invalid partition" in refused.stderr.lower() and refused.stdout == b""
