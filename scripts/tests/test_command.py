import csv
import os
import re
import resource
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made_up import X86, Builder

import bench_report
from bench_report import interrupts, page

SCRIPTS = Path(bench_report.__file__).parents[1]
HOSTILE = r"""=1+1 <img src=x onerror="alert(1)"> $\frac{a$ | *b* [c](d) &amp;"""
SVG = "--format", "svg"


@pytest.fixture
def small(save):
    return save(Builder(X86).conflicts().result())[0]


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def svg_text(path):
    return " ".join(node.text for node in ElementTree.parse(path).findall(".//{*}text"))


def test_a_figure_comes_in_three_formats_with_its_csv_and_always_alike(small, command, tmp_path):
    for out in ("first", "second"):
        assert command(small, "--out", tmp_path / out, "--figures", "False_*") == (
            0,
            f"{tmp_path / out}/index.html\n",
            "",
        )
    written = files(tmp_path / "first")
    assert written == files(tmp_path / "second")
    starts = {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG", "csv": b"machine,point,metric"}
    for ending, start in starts.items():
        assert written.pop(f"figures/false_sharing.{ending}").startswith(start)
    assert set(written) == {"index.html", "findings.md", ".bench_report"}


def test_size_and_style(small, command, tmp_path):
    style = tmp_path / "mine.mplstyle"
    style.write_text("figure.facecolor: abcdef\nsavefig.dpi: 100\ntext.usetex: True\n")
    options = "--figures", "false_sharing", "--size", "column", "--format", "PNG, svg"
    assert command(small, "--out", tmp_path, *options, "--style", style)[0] == 0
    assert struct.unpack(">I", (tmp_path / "figures/false_sharing.png").read_bytes()[16:20]) == (
        340,
    )
    assert "#abcdef" in (tmp_path / "figures/false_sharing.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "gif"], "svg, pdf and png"),
        (["--size", "nan"], "width in inches"),
        (["--figures", "false_shearing"], "there are false_sharing"),
        (["--style", "no-such-style"], "ggplot"),
        (["--label", "a", "--label", "b"], "once for each"),
        (["--tolerance", "-3"], "percentage"),
    ],
)
def test_a_bad_option_is_explained(small, command, tmp_path, options, cause):
    status, _, errors = command(small, "--out", tmp_path / "out", *options)
    assert (status, cause in errors) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["missing.json", "--out", "unused"]])
def test_help_and_errors_do_not_load_matplotlib(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "bench_report", *arguments]
    imports = subprocess.run(command, cwd=SCRIPTS, capture_output=True, text=True).stderr
    assert "bench_report.cli" in imports
    assert not re.search("matplotlib|numpy|jinja2", imports)


def test_titles_can_be_listed_in_an_ascii_locale(small):
    command = [sys.executable, "-m", "bench_report", small, "--list-figures"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"5.00?" in subprocess.check_output(command, cwd=SCRIPTS, env=environment)


def test_the_version_is_the_projects():
    assert f"VERSION {bench_report.__version__} " in (SCRIPTS.parent / "CMakeLists.txt").read_text()


def test_names_stay_text_everywhere(save, command, tmp_path):
    builder = Builder(X86).struct(HOSTILE, [("$x^$", 1), ("<b>", 8), ("@c", 1)], [512])
    out = tmp_path / "out"
    result = builder.result(label=HOSTILE + "\x1b\ud800", cpu=HOSTILE[:40])
    assert command(*save(result), "--out", out)[0] == 0
    html = (out / "index.html").read_text()
    assert "<img src=x" not in html
    assert "&lt;img src=x" in html
    assert not re.search(r"(?<!\\)[<$\[]|\x1b", (out / "findings.md").read_text())
    assert {path.suffix for path in (out / "figures").iterdir()} == {".svg", ".pdf", ".png", ".csv"}
    for path in (out / "figures").glob("*.svg"):
        assert HOSTILE[:40] in svg_text(path)
    for path in (out / "figures").glob("*.csv"):
        cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
        assert any(cell.startswith("'") for cell in cells)
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert all(re.fullmatch(r"\w+\.\w+", path.name) for path in (out / "figures").iterdir())


def test_an_emulated_run_is_refused_or_stamped(save, command, tmp_path):
    (path,) = save(Builder(X86).conflicts().result(emulated=True))
    status, _, errors = command(path, "--out", tmp_path / "out")
    assert (status, "--allow-emulated" in errors) == (2, True)
    assert command(path, "--out", tmp_path / "out", "--allow-emulated", *SVG)[0] == 0
    assert ["EMULATED" in svg_text(svg) for svg in tmp_path.rglob("*.svg")] == [True] * 3
    assert "emulated" in (tmp_path / "out/findings.md").read_text()


def test_a_run_interrupted_before_its_first_point_gives_a_page(save, command, tmp_path):
    assert command(*save(Builder(X86).result(complete=False)), "--out", tmp_path)[0] == 0
    assert "The run was interrupted" in (tmp_path / "index.html").read_text()


def test_only_the_reports_own_files_are_replaced(small, command, tmp_path):
    out = tmp_path / "out"
    assert command(small, "--out", out, *SVG, "--figures", "store_aliasing")[0] == 0
    mine = {"notes.txt": b"mine", "figures/mine.svg": b"mine"}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    with (out / ".bench_report").open("a") as manifest:
        manifest.write("notes.txt\n../result0.json\n")
    assert command(small, "--out", out, *SVG, "--figures", "false_sharing")[0] == 0
    assert mine.items() <= files(out).items()
    assert Path(small).exists()
    assert not list(out.glob("figures/store_aliasing*"))


@pytest.mark.parametrize("name", ["index.html", "findings.md", "figures/false_sharing.csv"])
def test_a_file_of_the_users_is_never_overwritten(small, command, tmp_path, name):
    out = tmp_path / "out"
    (out / "figures").mkdir(parents=True)
    (out / name).write_text("mine")
    status, _, errors = command(small, "--out", out)
    assert (status, name in errors) == (2, True)
    assert files(out) == {name: b"mine"}


def test_an_output_that_is_a_file_is_refused(small, command):
    status, _, errors = command(small, "--out", small)
    assert (status, "Not a directory" in errors) == (2, True)


@pytest.mark.parametrize(
    ("fault", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "Full"), 1)]
)
def test_a_failure_leaves_the_old_report_whole(
    small, command, tmp_path, monkeypatch, fault, status
):
    out = tmp_path / "out"
    assert command(small, "--out", out, *SVG, "--figures", "store_aliasing")[0] == 0
    before = files(out)

    def fail(*_):
        raise fault

    monkeypatch.setattr(page, "render", fail)
    assert command(small, "--out", out, *SVG, "--figures", "false_sharing")[0] == status
    assert files(out) == before


def started(*arguments, **options):
    command = [sys.executable, "-m", "bench_report", *map(str, arguments)]
    return subprocess.Popen(command, cwd=SCRIPTS, stderr=subprocess.PIPE, text=True, **options)


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


def test_a_failed_write_names_the_folder(small, tmp_path):
    process = started(
        small, "--out", tmp_path / "out", *SVG, preexec_fn=limited(resource.RLIMIT_FSIZE, 4096)
    )
    assert f"cannot write to {tmp_path / 'out'}: File too large" in process.communicate()[1]
    assert process.returncode == 1


def test_a_closed_pipe_is_no_complaint(small):
    reader, writer = os.pipe()
    os.close(reader)
    process = started(small, "--list-figures", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 141)


def test_a_small_result_needs_little_address_space(small):
    process = started(small, "--list-figures", preexec_fn=limited(resource.RLIMIT_AS, 200 << 20))
    assert (process.communicate()[1], process.returncode) == ("", 0)


def test_two_reports_at_once_leave_one_whole_report(small, tmp_path):
    out = tmp_path / "out"
    both = [started(small, "--out", out, *SVG, "--figures", f) for f in ("false_*", "st*")]
    assert [process.communicate()[1] for process in both] == ["", ""]
    listed = (out / ".bench_report").read_text().split()
    assert set(files(out)) == {*listed, ".bench_report"}


def test_an_interrupt_in_a_finaliser_is_not_lost():
    class Unlucky:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(KeyboardInterrupt), interrupts.raised():
        Unlucky()
        time.sleep(60)


def test_an_interrupt_as_the_workers_start_is_not_lost(small, tmp_path):
    program = (
        "import os, runpy, signal;"
        "os.register_at_fork(before=lambda: signal.raise_signal(signal.SIGTERM));"
        "runpy.run_module('bench_report', run_name='__main__')"
    )
    command = [sys.executable, "-c", program, small, "--out", tmp_path / "out", *SVG]
    done = subprocess.run(command, cwd=SCRIPTS, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "bench_report: interrupted\n")
    assert files(tmp_path / "out") == {}
