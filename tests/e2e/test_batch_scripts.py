"""What gpuctl slurm checks and submits. Stand-ins for sbatch and squeue keep what they get."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import gpuctl
from reference import pi_text

STAND_INS = {
    "sbatch": 'cat >script; printf "%s\\0" "$@" >words; echo "41;cluster"',
    "squeue": '[ -z "$SQUEUE_STATES" ] && cat queue',
}
PI = {"kind": "pi", "digits": 30}


@pytest.fixture
def slurm(solo, folder, monkeypatch):
    for name, text in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/sh\ncd '{folder}'\n{text}\n")
        (folder / name).chmod(0o755)
    Path("queue").touch()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def run(*words, jobs=None, folder="dir", **options):
        if jobs:
            Path("jobs").write_text("".join(json.dumps(job) + "\n" for job in jobs))
        return gpuctl("slurm", "--dir", folder, *words, **options)

    return run


def run_script(script, task=""):
    """From another folder, as Slurm may."""
    environment = os.environ | {"SLURM_ARRAY_TASK_ID": str(task)}
    subprocess.run(["bash", "-c", script], cwd="/", env=environment, check=True)


def sbatch_words():
    return Path("words").read_text().split("\0")[:-1]


def directives(done):
    lines = done.stdout.decode().splitlines()
    return [line.removeprefix("#SBATCH ") for line in lines if line.startswith("#SBATCH")]


@pytest.mark.parametrize(
    "name",
    [
        "a b\t'c' \"d\"",
        "$(touch x);`touch x` $HOME * ~ !! & | > # \\",
        "line\n#SBATCH --exclusive\r\n\x1b[31m",
        "-é{id}{name}{{}%j",
        "\udcff\udc9b",
    ],
)
def test_names_reach_the_job_as_typed(slurm, folder, monkeypatch, name):
    (folder / name).mkdir()
    monkeypatch.chdir(folder / name)
    Path(f"{name}.txt").write_text("1 2 3")
    job = ["--", "map", "-p*2", f"p={name}.txt"]
    script = slurm("--dry-run", *job, folder=name).stdout
    assert os.listdir() == [f"{name}.txt"]
    assert all(line.isprintable() for line in script.decode().split("\n"))
    assert slurm(*job, folder=name).stdout == b"41\n"
    assert (folder / "script").read_bytes() == script
    run_script(script)
    assert np.load(Path(name, "results/1.npy")).tolist() == [-2, -4, -6]
    assert sorted(os.listdir()) == [name, f"{name}.txt"]


def test_it_asks_for_a_gpu_and_requeueing_unless_told_otherwise(slurm):
    def asked(*words):
        return directives(slurm("--dry-run", *words, "--", "pi", 9))

    assert {"--gres=gpu:1", "--requeue", "--signal=B:USR1@60"} <= set(asked())
    for words in [["--gres=gpu:a100:1"], ["--gres", "none"], ["-G", "1"], ["--gpus-per-node=1"]]:
        assert "--gres=gpu:1" not in asked(*words) and " ".join(words) in asked(*words)
    assert "--gres=gpu:1" in asked("--gres-flags=enforce-binding")
    assert not {"--requeue", "--signal=B:USR1@60"} & set(asked("--no-requeue"))


def test_sbatch_gets_its_options_and_the_job_its_own(slurm):
    theirs = ["-p", "gpu", "--time=1:00", "--comment", "a\nb", "--wait-all-nodes=1", "--output=log"]
    slurm(*theirs, "--checkpoint-interval=1m", "--", "pi", 30, "--hex", "-o", "{id}.txt")
    assert sbatch_words()[2:] == theirs
    run_script(Path("script").read_bytes())
    assert Path("1.txt").read_bytes() == pi_text(30, 16)


def test_a_list_names_its_results_and_shares_options(slurm):
    jobs = [PI | {"name": "a/b"}, PI | {"hex": False}, PI | {"output": "own-{id}.txt"}]
    slurm("--array=%2", "--from", "jobs", "-o", "{name}.txt", "--", "--hex", jobs=jobs)
    assert sbatch_words()[-1] == "--array=1-3%2"
    Path("jobs").unlink()
    for task in [1, 2, 3]:
        run_script(Path("script").read_bytes(), task)
    assert Path("a_b.txt").read_bytes() == Path("own-3.txt").read_bytes() == pi_text(30, 16)
    assert Path("2.txt").read_bytes() == pi_text(30)


def test_what_is_finished_or_queued_is_skipped(slurm, monkeypatch):
    monkeypatch.setenv("SQUEUE_STATES", "RUNNING")
    slurm("--from", "jobs", jobs=[PI] * 7)
    run_script(Path("script").read_bytes(), 2)
    Path("queue").write_text("41_5 PENDING\n40_1 RUNNING\n")
    said = slurm("--from", "jobs").stderr
    assert "finished already: 1 of 7" in said and "with Slurm already: 1 of 7" in said
    assert sbatch_words()[-1] == "--array=1,3-4,6-7"

    other = {"kind": "pi", "digits": 31}
    refusal = slurm("--from", "jobs", jobs=[PI, other], status=1).stderr
    assert "line 2: dir/2 belongs to a different job" in refusal
    assert "still has job 41_5" in slurm("--from", "jobs", jobs=[PI] * 4 + [other], status=1).stderr
    assert "belongs to a list" in slurm("--", "pi", 30, status=1).stderr


def test_every_line_is_checked_before_any_is_submitted(slurm):
    mistakes = {
        "no kind of job 'pie'": {"kind": "pie"},
        "digit": {"kind": "pi", "digit": 9},
        "expected a number": {"kind": "map", "expression": "1+*"},
        "missing.npy": {"kind": "fft", "inputs": ["missing.npy"]},
        "standard input": {"kind": "map", "expression": "p", "inputs": ["p=-"]},
        "cannot follow": {"kind": "fft", "inputs": ["@1"]},
        "two results would go": PI | {"name": "1"},
        "cannot write no/pi.txt": PI | {"output": "no/pi.txt"},
        "cannot write an array as .stl": {"kind": "fft", "inputs": [[1]], "output": "a.stl"},
        "put its arrays in files": {"kind": "fft", "inputs": [[1] * 40_000]},
    }
    said = slurm("--from", "jobs", jobs=[PI, *mistakes.values()], status=2).stderr
    for number, words in enumerate(mistakes, 2):
        assert words in said.partition(f"jobs, line {number}: ")[2].partition("\n")[0]
    assert "line 1:" not in said and not Path("script").exists()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["pi", 9], "usage"),
        (["--from", "jobs", "--", "pi", 9], "usage"),
        (["--time=1", "job.sh", "--", "pi", 9], "no option of sbatch"),
        (["--array=1-9", "--from", "jobs"], "an array comes from --from"),
        (["--wrap=true", "--", "pi", 9], "--wrap"),
        (["--output={name}.npy", "--from", "jobs"], "-o names the results"),
        (["-o", "log", "--", "pi", 9, "-o", "pi.txt"], "-o is given twice"),
        (["--", "pi", 9, "-o", "-"], "must go to a file"),
        (["--", "fft", "-"], "standard input"),
        (["--from", "queue"], "holds no job"),
    ],
)
def test_wrong_usage(slurm, words, complaint):
    assert complaint in slurm(*words, status=2, stdin=subprocess.DEVNULL).stderr
    assert not Path("script").exists()


def test_without_slurm_it_says_what_is_missing(slurm):
    Path("bin").mkdir()
    Path("bin/gpuctl").symlink_to(shutil.which("gpuctl"))
    refused = slurm("--", "pi", 9, status=1, env=os.environ | {"PATH": "bin"})
    assert "cannot run sbatch" in refused.stderr
