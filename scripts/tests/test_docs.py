"""Holds the manual to the programs.

The ```sh fences of each page run in order, in one shell, in a copy of docs/examples. Every command
must succeed, unless its line ends in a comment such as `# exits 1`. Measuring commands get --quick,
unless a filter already makes them short, and hyperfine runs each program once.

Indented commands are not run, and only their flags are checked. They need the reader's own files,
or another machine (compare.sh, ssh), or they install packages and build (bench.sh, test.sh).
"""

import functools
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from check_layers import LAYERS

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SPLITLINE_BIN", ROOT / "build/bin")).resolve()
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SCHEMA = json.loads((ROOT / "scripts/bench_report/result.schema.json").read_text())
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMANDS = ["bench_all", "bench_report"] + [
    f"bench_struct {name}" for name in ("list", "show", "patch", "measure", "profile")
]
MEASURING = r"^((?:\S*/)?(?:bench_all|bench_struct (?:measure|profile)))(?=\s)"
SAY_WHAT_FAILED = """trap 'echo "failed: $BASH_COMMAND"' ERR\n"""

needs_programs = pytest.mark.skipif(
    "SPLITLINE_BIN" not in os.environ and not (BIN / "bench_struct").exists(),
    reason="the programs are not built",
)


def name_of(page):
    return page.name


def fences(page, language):
    return [body for kind, body in FENCE.findall(page.read_text()) if kind == language]


def prose(page):
    return FENCE.sub("", page.read_text())


def script_of(page):
    script = re.sub(r" --(quick|thorough)\b", "", "".join(fences(page, "sh")))
    script = re.sub(rf"{MEASURING}(?!.*--benchmark_filter)", r"\1 --quick", script, flags=re.M)
    script = re.sub(r"^hyperfine --runs \d+", "hyperfine --runs 1", script, flags=re.M)
    return re.sub(r"\s+# exits (\d+)$", r" && exit 99 || test $? = \1", script, flags=re.M)


def run_page(page, folder):
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples")
    (folder / "build").mkdir()
    (folder / "build/bin").symlink_to(BIN)
    # A page may apply a patch, and the checkout is a repository.
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return subprocess.run(
        ["bash", "-euo", "pipefail", "-c", SAY_WHAT_FAILED + script_of(page)],
        cwd=folder,
        env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
    )


@needs_programs
@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "sh")], ids=name_of)
def test_a_pages_commands_run_and_save_valid_results(page, tmp_path):
    run = run_page(page, tmp_path)
    assert run.returncode == 0, run.stdout[-4000:]
    if not re.search(MEASURING, script_of(page), re.M):
        # Nothing was timed, so the page's output can be exact.
        shown = {line for block in fences(page, "text") for line in block.splitlines()}
        assert shown - set(run.stdout.splitlines()) == set()
    results = re.findall(r"^Saved (.*\.json)$", run.stdout, re.M)
    assert set(re.findall(r"--benchmark_out=(\S+)", script_of(page))) <= set(results)
    for saved in results:
        result = json.loads(next(tmp_path.rglob(Path(saved).name)).read_text())
        # Validation is slow, and an experiment's points are alike.
        one_of_each = {point["experiment"]: point for point in result["benchmarks"]}
        jsonschema.validate(result | {"benchmarks": list(one_of_each.values())}, SCHEMA)


@needs_programs
@pytest.mark.parametrize(
    ("commands", "passes"),
    [
        ("bench_struct show missing.h Order\ntrue", False),
        ("bench_struct show missing.h Order  # exits 2\ntrue", True),
        ("bench_struct show missing.h Order  # exits 1\ntrue", False),
        ("bench_struct show docs/examples/order.h Order  # exits 1\ntrue", False),
    ],
)
def test_a_command_must_exit_as_its_page_says(commands, passes, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\n{commands}\n```\n")
    assert (run_page(page, tmp_path).returncode == 0) == passes


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


@functools.cache
def flags_of(command):
    text = subprocess.check_output(f"./{command} --help".split(), cwd=BIN, text=True)
    return flags_in(text.lower().partition("examples:")[0])


@needs_programs
@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_and_the_help_have_the_same_flags(command):
    manual = "".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
    # A command's own flags end at a pipe, a comment, the closing backquote or `--`.
    uses = re.findall(rf"\b{command}( .*?)(?:[|#`]| -- |$)", manual.replace("\\\n", ""), re.M)
    assert uses
    assert flags_in("".join(uses)) - flags_of(command) == set()
    assert flags_of(command) - {"--help", "--version"} - flags_in(manual) == set()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for link in re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{target.name}#{anchor}"


def test_the_readme_links_to_every_page():
    assert set((ROOT / "docs").glob("*.md")) <= {page for page, _ in links_of(ROOT / "README.md")}


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
        for value in schema.values():
            yield from keys_in(value)


def test_the_format_page_names_every_key_of_the_schema():
    text = (ROOT / "docs/format.md").read_text()
    named = {*re.findall(r"`(\w+)`", text), *re.findall(r"^## (\w+)", text, re.M)}
    assert "speed_up" in keys_in(SCHEMA)
    assert set(keys_in(SCHEMA)) - named == set()


def test_the_architecture_page_lists_the_layers_in_order():
    text = (ROOT / "docs/architecture.md").read_text()
    assert tuple(re.findall(r"^\| `(\S+)/` \|", text, re.M)) == LAYERS


def test_the_example_experiment_compiles():
    (source,) = fences(ROOT / "docs/contributing.md", "cpp")
    command = ["c++", "-std=c++23", "-fsyntax-only", f"-I{ROOT}", "-xc++", "-"]
    subprocess.run(command, input=source, text=True, check=True)
