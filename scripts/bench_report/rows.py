"""Results as tidy rows, for notebooks."""

import os

from bench_report.reader import read_runs

Row = dict[str, str | float | None]


def load_rows(*paths: str | os.PathLike[str]) -> list[Row]:
    """Returns one dictionary for each metric of each point in the given result files.

    Every row has `machine`, `arch`, `experiment`, `point`, `level`, `working_set_bytes`, `state`,
    `metric`, `value`, `low`, `high`, `source` and `expected`, and a key for each of its point's
    axes and tags. What is absent is None. The metric `ratio` is the cost over the baseline's, and
    its rows also have `baseline` and `verdict`. Raises `BadInput` for a file that is no result.

        frame = pandas.DataFrame(load_rows("x86.json", "arm.json"))
    """
    rows: list[Row] = []
    for run in read_runs([os.fspath(path) for path in paths]):
        for point in run.points.values():
            shared: Row = {
                "machine": run.label,
                "arch": run.arch,
                "experiment": point.experiment,
                "point": point.name,
                "level": point.level or None,
                "working_set_bytes": point.working_set_bytes,
                "state": point.state,
            }
            for name, value in (point.axes | point.tags).items():
                shared[f"axis_{name}" if name in shared or name in _METRIC_KEYS else name] = value
            for name, estimate in point.metrics.items():
                rows.append({**shared, "metric": name, **estimate._asdict()})
            if point.versus:
                baseline, ratio, verdict = point.versus
                measured = ratio._replace(source=point.cost.source)._asdict()
                pair = {"baseline": baseline, "verdict": verdict}
                rows.append({**shared, "metric": "ratio", **measured, **pair})
    return rows


_METRIC_KEYS = {"metric", "value", "low", "high", "source", "expected", "baseline", "verdict"}
