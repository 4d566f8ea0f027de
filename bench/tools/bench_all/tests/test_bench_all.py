"""bench_all as users run it. Nothing here depends on how fast the machine is."""

import csv
import io
import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[4]
PROGRAM = os.environ["SPLITLINE_BENCH_ALL"]
SCHEMA = json.loads((ROOT / "scripts/bench_report/result.schema.json").read_text())
FEW = ["--benchmark_filter=^load_throughput/width:8/offset:(0|60)$"]
LONG = ["--benchmark_filter=^store_forward", "--thorough"]
# The sanitizers reserve terabytes of addresses, need /proc and root's files, and take half a minute
# to name two million points.
plain_build = pytest.mark.skipif(
    b"__asan_init" in Path(PROGRAM).read_bytes(), reason="not under the sanitizers"
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [PROGRAM, *arguments], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == status, done.stderr
    return done


def strict(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def saved():
    (path,) = Path("results").iterdir()
    return strict(path.read_text())


def start_measuring(*arguments):
    """Returns once the program catches SIGTERM, which it does from just before it measures."""
    process = subprocess.Popen(
        [PROGRAM, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        if int(status.split("SigCgt:")[1].split()[0], 16) >> (signal.SIGTERM - 1) & 1:
            return process
        time.sleep(0.002)
    raise AssertionError(process.stderr.read())


def test_a_quick_run_saves_a_valid_result_of_every_experiment():
    done = run(
        "--quick",
        "--max-memory=24M",
        "--axis=store_offset=0",
        f"--results-dir={Path.cwd()}/results",
    )
    result = saved()
    experiments = {point["experiment"]: point for point in result["benchmarks"]}
    jsonschema.validate({**result, "benchmarks": list(experiments.values())}, SCHEMA)
    assert {"load_latency", "store_forward", "chase_latency", "struct_array"} <= set(experiments)
    own = result["context"]["splitline"]
    assert own["complete"]
    assert own["skipped"], "the budget is too small for the largest points"
    assert not own["emulated"], "these tests run on a real CPU"
    assert bool(result["findings"]) == own["optimised"]
    assert str(Path.cwd()) not in json.dumps(result["context"])
    assert "\r" not in done.stderr, "no progress bar in a pipe"
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize("engine", ["paired", "google"])
def test_both_engines_write_the_one_format(engine):
    result = strict(run(*FEW, f"--engine={engine}", "--benchmark_format=json").stdout)
    jsonschema.validate(result, SCHEMA)
    assert result == saved()
    aligned, split = result["benchmarks"]
    assert split["axes"] == {"width": 8, "offset": 60}
    assert split["versus"]["baseline"] == aligned["name"]
    ns = split["metrics"]["ns"]
    assert 0 < ns["low"] <= ns["value"] == split["real_time"] <= ns["high"]
    lines = 2 if result["context"]["splitline"]["line_bytes"] == 64 else 1
    assert split["metrics"]["lines_touched"] == {"value": lines, "source": "modelled"}


def test_google_takes_its_timing_flags():
    run(
        *FEW,
        "--engine=google",
        "--benchmark_repetitions=2",
        "--benchmark_min_time=0.0001s",
    )
    point = saved()["benchmarks"][0]
    assert point["rounds"] == 2
    assert "low" not in point["metrics"]["ns"]


def test_a_label_stays_text_everywhere():
    label = '=1+1,"../x\x1b[2J\n'
    done = run(*FEW, "--label", label, "--benchmark_format=csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["label"] for row in rows] == ["'" + label] * 2
    assert [row["offset"] for row in rows] == ["0", "60"]
    assert saved()["context"]["splitline"]["label"] == label
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    "typed",
    [
        "size=4096,8192",
        "SIZE = 4k, 8 KiB",
        "size=4K;8K",
        "size=0x1000,8kb,4K",
        "size=4K..8K:4K",
    ],
)
def test_an_axis_reads_the_same_however_it_is_typed(typed):
    names = run(
        "--benchmark_list_tests",
        "--benchmark_filter=^chase.*offset:0$",
        "--axis",
        typed,
    )
    assert names.stdout.split() == [f"chase_latency/size:{size}/offset:0" for size in (4096, 8192)]
    assert not Path("results").exists()


def test_ranges_and_negated_filters():
    def listed(*arguments):
        return run("--benchmark_list_tests", *arguments).stdout.split()

    assert len(listed("--benchmark_filter=^load_latency/width:4/", "--axis=offset=0..63")) == 64
    assert len(listed("--benchmark_filter=^chase.*offset:0$", "--axis=size=2K..8K")) == 5

    # Not whole names: their sizes follow the measured caches, which other load can change.
    def experiments(*arguments):
        return {name.split("/")[0] for name in listed(*arguments)}

    assert experiments() ^ experiments("--benchmark_filter=-^store_forward") == {"store_forward"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--quik"], "Did you mean --quick"),
        (["--axis", "ofset=1"], "unknown axis 'ofset'"),
        (["--axis", "offset"], "gives no values"),
        (["--axis", "offset=1 2"], "not '1 2'"),
        (["--axis", "offset=9..1"], "not a rising range"),
        (["--axis", "offset=0..99999999"], "limit of 65536"),
        pytest.param(
            ["--axis=store_offset=0..60000", "--axis=load_offset=0..60000", *FEW],
            "the limit",
            marks=plain_build,
        ),
        (["--benchmark_filter=(a"], "not a regular expression"),
        (["--benchmark_filter=nothing"], "matches no point"),
        (["--cpu=99999"], "CPU 99999 is not allowed"),
        (["--axis=size=1G", "--max-memory=64M"], "over the memory budget of 64 MiB"),
        (["--max-memory=lots"], "takes a size"),
        (
            ["--benchmark_out=missing/a.json"],
            "cannot write missing/a.json: No such file",
        ),
        (["--benchmark_out=."], "it is a folder"),
        (["--engine=other"], "--engine"),
        (["--benchmark_repetitions=3", *FEW], "needs --engine=google"),
        (["--quick", "--thorough"], "excludes"),
    ],
)
def test_bad_input_is_refused_before_anything_is_saved(arguments, message):
    done = run(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert not list(Path().rglob("*.json"))


@pytest.mark.parametrize(
    ("stop", "engine"), [(signal.SIGINT, "google"), (signal.SIGTERM, "paired")]
)
def test_an_interrupted_run_saves_a_valid_incomplete_result(stop, engine):
    process = start_measuring(*LONG, "--axis=store_offset=0..15", f"--engine={engine}")
    time.sleep(0.1)
    process.send_signal(stop)
    process.send_signal(stop)
    assert "Interrupted" in process.communicate()[1]
    assert process.returncode == 130
    result = saved()
    assert not result["context"]["splitline"]["complete"]
    jsonschema.validate({**result, "benchmarks": result["benchmarks"][:5]}, SCHEMA)


def test_an_interrupted_run_replaces_no_earlier_result():
    Path("a.json").write_text("complete")
    process = start_measuring(*LONG, "--benchmark_out=a.json")
    process.send_signal(signal.SIGINT)
    assert "Saved a.incomplete.json" in process.communicate()[1]
    assert process.returncode == 130
    assert Path("a.json").read_text() == "complete"
    assert not strict(Path("a.incomplete.json").read_text())["context"]["splitline"]["complete"]


def test_a_budget_over_the_available_memory_is_lowered_with_a_warning():
    assert "--max-memory 1000T was lowered to" in run(*FEW, "--max-memory=1000T").stderr
    assert "lowered" not in run(*FEW, "--max-memory=8M").stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_a_point_is_saved_with_its_threads():
    run("--quick", "--benchmark_filter=^false_sharing.*distance:8(/|$)")
    assert {point["threads"] for point in saved()["benchmarks"]} == {2}


def test_a_stop_and_continue_loses_nothing():
    process = start_measuring(*LONG, "--axis=store_offset=0")
    process.send_signal(signal.SIGSTOP)
    time.sleep(0.2)
    process.send_signal(signal.SIGCONT)
    process.communicate()
    assert process.returncode == 0
    assert len(saved()["benchmarks"]) == 3 * 64


def test_runs_at_once_never_overwrite_each_other():
    processes = [subprocess.Popen([PROGRAM, *FEW], stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    results = [strict(path.read_text()) for path in Path("results").iterdir()]
    assert [len(result["benchmarks"]) for result in results] == [2] * 4


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def test_a_full_disk_keeps_the_old_file_and_hands_over_the_result():
    Path("a.json").write_text("old")
    done = run(
        *FEW,
        "--benchmark_out=a.json",
        status=1,
        preexec_fn=limit(resource.RLIMIT_FSIZE, 100),
    )
    assert "cannot write a.json" in done.stderr
    assert len(strict(done.stdout)["benchmarks"]) == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.json", "old")]


@plain_build
def test_a_kill_during_the_save_keeps_the_old_file():
    source = "#include <signal.h>\nint fdatasync(int file) { (void)file; return raise(SIGKILL); }"
    subprocess.run(
        ["cc", "-shared", "-xc", "-", "-o", "kill.so"],
        input=source,
        text=True,
        check=True,
    )
    Path("a.json").write_text("old")
    preloaded = {**os.environ, "LD_PRELOAD": str(Path("kill.so").resolve())}
    run(*FEW, "--benchmark_out=a.json", status=-signal.SIGKILL, env=preloaded)
    assert Path("a.json").read_text() == "old"


def test_a_closed_pipe_still_saves():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM, *FEW], stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert done.returncode == 0
    assert len(saved()["benchmarks"]) == 2


def test_saving_goes_through_links_and_into_devices():
    Path("link.json").symlink_to("real.json")
    run(*FEW, "--benchmark_out=link.json")
    assert Path("link.json").is_symlink()
    assert len(strict(Path("real.json").read_text())["benchmarks"]) == 2
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    run(*FEW, "--benchmark_out=pipe", "--benchmark_out_format=csv")
    assert os.read(reader, 5) == b"name,"
    os.close(reader)
    assert Path("pipe").is_fifo()


def test_saving_to_standard_output_keeps_what_its_file_held():
    Path("log").write_text("old\n")
    with Path("log").open("a") as log:
        subprocess.run([PROGRAM, *FEW, "--benchmark_out=/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text().startswith('old\n{\n"context"')


def test_one_allowed_cpu_skips_only_what_needs_two():
    cpu = min(os.sched_getaffinity(0))
    done = run(
        "--benchmark_filter=^false_sharing|^store_aliasing/distance:2048",
        preexec_fn=lambda: os.sched_setaffinity(0, {cpu}),
    )
    assert "only one CPU is allowed" in done.stderr
    assert saved()["context"]["splitline"]["core"] == cpu


@plain_build
def test_an_address_space_limit_skips_the_largest_points_by_name():
    done = run(
        "--thorough",
        "--benchmark_filter=^chase_latency/size:(2048|134217728)/offset:[1-9][0-9]*$",
        preexec_fn=limit(resource.RLIMIT_AS, 448 << 20),
    )
    own = saved()["context"]["splitline"]
    assert own["memory_budget"] <= 112 << 20
    (skipped,) = own["skipped"]
    assert skipped["name"].startswith("chase_latency/size:134217728/")
    assert "over the memory budget" in skipped["reason"]
    assert f"Skipped {skipped['name']}" in done.stderr


@plain_build
def test_a_normal_user_can_run_and_is_told_of_a_read_only_folder():
    as_user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        program = shutil.copy(PROGRAM, folder)
        for mode, status in ((0o555, 2), (0o777, 0)):
            Path(folder).chmod(mode)
            done = run(*FEW, status=status, executable=program, cwd=folder, **as_user)
            assert ("Permission denied" in done.stderr) == (status == 2)


def test_a_locale_with_decimal_commas_changes_nothing():
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"], check=True)
    german = {**os.environ, "LOCPATH": str(Path.cwd()), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    done = run(*FEW, "--max-memory=1.5G", "--benchmark_format=csv", env=german)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert float(rows[0]["ns"]) == pytest.approx(saved()["benchmarks"][0]["real_time"], rel=1e-4)
