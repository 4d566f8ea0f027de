"""Real results of every released version, from results/."""

import gc
import gzip
import json
import re
from pathlib import Path

import pytest
from made_up import ARM, Builder

from bench_report.changes import changes
from bench_report.figures import plan
from bench_report.reader import read_runs

STORED = sorted((Path(__file__).parents[2] / "results").glob("*.json.gz"))


@pytest.fixture(autouse=True)
def without_collection():
    """As in the command: looking for cycles in a result takes longer than reading it."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture(scope="module")
def by_version():
    def version(path):
        return re.search(rb'"version": ?"(.*?)"', gzip.decompress(path.read_bytes()))[1].decode()

    return {version(path): str(path) for path in reversed(STORED)}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_stored_result_opens_whole(path):
    saved = json.loads(gzip.decompress(path.read_bytes()))
    (run,) = read_runs([str(path)])
    assert len(run.points) == len(saved["benchmarks"])
    assert len(run.findings) == len(saved["findings"])
    assert len(run.claims) == len(saved["claims"])
    drawn = {reading.point.experiment for figure in plan([run]) for reading in figure.readings}
    assert drawn == set(run.experiments)


def test_the_first_two_versions_are_drawn_beside_a_new_result(by_version, save, command, tmp_path):
    (new,) = save(Builder(ARM).everything().result(version="0.3.0"))
    files = by_version["0.1.0"], by_version["0.2.0"], new
    # Every figure is planned. Those that are not drawn repeat one of these for other data.
    kinds = "findings,field_*,struct_wasteful_*,struct_size_scan_hot,store_t*,store_a*"
    kinds += ",store_forward_8_4,chase_*,copy_*,false_*,stride_*,go_model_call,go_model_header"
    assert command(*files, "--out", tmp_path / "out", "--format", "svg", "--figures", kinds)[0] == 0
    for name in ("store_throughput", "chase_latency", "struct_wasteful_speed_up_scan_hot"):
        svg = (tmp_path / f"out/figures/{name}.svg").read_text()
        assert all(label in svg for label in ("(run 1)", "(run 2)", ARM.label))


def test_no_later_version_seems_to_have_slowed_the_first_ones_loads_and_stores(by_version):
    assert len(by_version) > 1
    for version in by_version.keys() - {"0.1.0"}:
        rows = changes(*read_runs([by_version["0.1.0"], by_version[version]]))
        offsets = [row for row in rows if row.after.experiment.endswith("_throughput")]
        assert len(offsets) >= 12
        assert [row.subject for row in offsets if row.verdict == "slower"] == []
