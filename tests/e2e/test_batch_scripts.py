"""What gpuctl slurm checks and submits. Stand-ins for sbatch and squeue keep what they get."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from harness import gpuctl
from reference import pi_text

STAND_INS = {
    "sbatch": 'cat >script; printf "%s\\0" "$@" >words; eval "$ON_SBATCH"; echo "41;cluster"',
    "squeue": '[ -z "$SQUEUE_STATES" ] && cat queue && eval "$ON_SQUEUE"',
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


def test_it_asks_for_a_gpu_and_requeueing_unless_told_otherwise(slurm, monkeypatch):
    def asked(*words):
        return directives(slurm("--dry-run", *words, "--", "pi", 9))

    assert {"--gres=gpu:1", "--requeue", "--signal=B:USR1@60"} <= set(asked())
    for words in [["--gres=gpu:a100:1"], ["--gres", "none"], ["-G", "1"], ["--gpus-per-node=1"]]:
        assert "--gres=gpu:1" not in asked(*words) and " ".join(words) in asked(*words)
    assert "--gres=gpu:1" in asked("--gres-flags=enforce-binding")
    assert not {"--requeue", "--signal=B:USR1@60"} & set(asked("--no-req", "--signal=TERM"))
    assert "--signal B:USR1@300" in asked("--signal", "B:USR1@300")
    monkeypatch.setenv("SBATCH_GPUS_PER_NODE", "1")
    monkeypatch.setenv("SBATCH_NO_REQUEUE", "1")
    assert not {"--gres=gpu:1", "--requeue"} & set(asked())


def test_variables_make_no_array_and_no_wait(slurm, monkeypatch):
    monkeypatch.setenv("SBATCH_ARRAY_INX", "1-9")
    monkeypatch.setenv("SBATCH_WAIT", "1")
    monkeypatch.setenv("ON_SBATCH", 'echo "$SBATCH_ARRAY_INX$SBATCH_WAIT" >seen')
    slurm("--", "pi", 9)
    assert Path("seen").read_text() == "\n"


def test_a_dry_runs_script_makes_the_folder_for_results(slurm):
    run_script(slurm("--dry-run", "--", "pi", 30).stdout)
    assert Path("dir/results/1.txt").read_bytes() == pi_text(30)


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


def test_a_queued_job_is_known_by_what_it_does_and_not_by_its_spelling(slurm, folder, monkeypatch):
    Path("other").mkdir()
    for path, values in {"p.npy": [1, 2], "other/p.npy": [3, 4]}.items():
        np.save(path, values)
    slurm("--", "fft", "p.npy")
    Path("queue").write_text("41 PENDING Priority\n")
    respelt = slurm("--checkpoint-interval=1m", "--", "fft", folder / "p.npy", folder="./dir/")
    assert "with Slurm already" in respelt.stderr and respelt.stdout == b""
    assert "still has job 41" in slurm("--", "fft", "p.npy", "-o", "f.npy", status=1).stderr
    monkeypatch.chdir("other")
    assert "still has job 41" in slurm("--", "fft", "p.npy", folder="../dir", status=1).stderr


def test_a_shorter_list_does_not_forget_the_jobs_of_a_longer(slurm):
    slurm("--from", "jobs", jobs=[PI] * 3)
    Path("queue").write_text("41_3 PENDING None\n")
    slurm("--from", "jobs", jobs=[PI])
    assert "with Slurm already: 1 of 3" in slurm("--from", "jobs", jobs=[PI] * 3).stderr


def test_commands_at_the_same_time_submit_once(slurm, monkeypatch):
    monkeypatch.setenv("ON_SBATCH", "sleep 0.3; echo 41 PENDING None >>queue")
    with ThreadPoolExecutor() as pool:
        printed = pool.map(lambda _: slurm("--", "pi", 9).stdout, range(3))
    assert sorted(printed) == [b"", b"", b"41\n"]


@pytest.mark.parametrize(("then", "printed"), [("", b"41\n"), ("41 PENDING BeginTime", b"")])
def test_a_job_that_is_stopping_is_submitted_again_unless_requeued(
    slurm, monkeypatch, then, printed
):
    slurm("--", "pi", 9)
    Path("queue").write_text("41 COMPLETING None\n")
    monkeypatch.setenv("ON_SQUEUE", f"echo {then} >queue")
    assert slurm("--", "pi", 9).stdout == printed


@pytest.mark.parametrize(
    ("meanwhile", "status", "words"),
    [
        ("SLURM_JOB_ID=41 bash script", 0, "1 of 1 done"),
        ("bash script", 0, "1 of 1 done"),
        ("gpuctl run --state-dir dir map 5 --shape 1 -o out.npy", 1, "belongs to a different job"),
        ("rm p.txt", 1, "no result: p.txt: No such file"),
    ],
    ids=["its own", "the same by hand", "another job's", "its input is gone"],
)
def test_wait_counts_only_the_jobs_own_result(slurm, monkeypatch, meanwhile, status, words):
    Path("p.txt").write_text("1 2 3")
    monkeypatch.setenv("ON_SBATCH", "echo 41 PENDING JobHeldUser >queue")
    monkeypatch.setenv("ON_SQUEUE", f"[ ! -s queue ] || {{ {meanwhile}; : >queue; }}")
    said = slurm("--wait", "--", "map", "p", "p=p.txt", "-oout.npy", status=status).stderr
    assert "1 waiting (JobHeldUser)" in said and words in said


def test_wait_does_not_tell_an_earlier_jobs_failure(slurm, monkeypatch):
    job = ["--wait", "--output=log", "--", "map", "1 // i", "--shape", 3]
    monkeypatch.setenv("ON_SBATCH", "SLURM_JOB_ID=40 bash script 2>log")
    said = slurm(*job, status=1).stderr
    assert "divides by zero" in Path("log").read_text()
    assert "ended with no result\n" in said and "logs in dir" not in said


def test_no_file_is_both_read_and_written(slurm):
    np.save("a.npy", [1])
    np.save("b.npy", [1])
    Path("link.npy").symlink_to("a.npy")
    reader = {"kind": "fft", "inputs": ["link.npy"]}
    writer = {"kind": "fft", "inputs": ["b.npy"], "output": "./a.npy"}
    for jobs in [[reader, writer], [writer, reader], [reader | {"output": "a.npy"}]]:
        assert "both an input and a result" in slurm("--from", "jobs", jobs=jobs, status=2).stderr


def test_a_line_that_is_no_object_is_named(slurm):
    Path("jobs").write_text(f"# tonight\n{json.dumps(PI)}\n")
    assert "line 1: this is no job" in slurm("--from", "jobs", status=2).stderr


def test_a_refused_long_list_gets_a_hint(slurm, monkeypatch):
    monkeypatch.setenv("ON_SBATCH", "exit 1")
    assert "MaxArraySize" in slurm("--from", "jobs", jobs=[PI] * 1001, status=1).stderr
    assert "MaxArraySize" not in slurm("--from", "jobs", jobs=[PI], status=1).stderr


def test_every_line_is_checked_before_any_is_submitted(slurm):
    mistakes = {
        "no kind of job 'pie'": {"kind": "pie"},
        "digit": {"kind": "pi", "digit": 9},
        "expected a number": {"kind": "map", "expression": "1+*"},
        "missing.npy": {"kind": "fft", "inputs": ["missing.npy"]},
        "standard input": {"kind": "map", "expression": "p", "inputs": ["p=-"]},
        "cannot follow": {"kind": "fft", "inputs": ["@1"]},
        "two results would go": PI | {"output": "dir/./results/1.txt"},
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
        (["--arr=1-9", "--", "pi", 9], "an array comes from --from"),
        (["-Ha1-9", "--", "pi", 9], "an array comes from --from"),
        (["--wra=true", "--", "pi", 9], "--wrap"),
        (["-W", "--", "pi", 9], "give --wait"),
        (["--quiet", "--", "pi", 9], "hide the job's id"),
        (["--signal=USR1@300", "--", "pi", 9], "would not requeue"),
        (["--signal", "B:TERM", "--", "pi", 9], "would not requeue"),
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
