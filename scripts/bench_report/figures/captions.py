"""The small print of a figure: whose numbers they are, and how each was obtained."""

from bench_report import words
from bench_report.figures.model import Drawing, Figure, HeatPlot, Reading
from bench_report.figures.readings import RATIOS
from bench_report.figures.titles import metric_name
from bench_report.result import Run, distinct, group

_SOURCES = {
    "estimated": "estimated from a clock probe",
    "modelled": "modelled from the addresses",
}


def runs_of(figure: Figure) -> list[Run]:
    runs = figure.runs or distinct(reading.run for reading in figure.readings)
    return sorted(runs, key=lambda run: run.index)


def drawing(figure: Figure, all_runs: list[Run]) -> Drawing:
    runs = runs_of(figure)
    notes = [_machines(runs, all_runs), *_sources(figure.readings), _errors(figure), figure.remark]
    emulated = [run.label for run in runs if run.emulated]
    debug = [run.label for run in runs if not run.optimised]
    for labels, fault in ((emulated, "Emulated"), (debug, "Not optimised")):
        if labels:
            notes.insert(0, f"{fault}, so these times mean nothing: {_names(labels)}.")
    stamp = "EMULATED" if emulated else "NOT OPTIMISED" if debug else ""
    note = " ".join(filter(None, notes)).strip()
    return Drawing(figure.name, figure.title, figure.subject, note, stamp, figure.plot)


def _names(labels: list[str]) -> str:
    return words.listing(map(words.shortened, labels), most=4)


def _machines(runs: list[Run], all_runs: list[Run]) -> str:
    if len(all_runs) == 1:
        names = words.joined(*map(words.shortened, distinct([runs[0].label, runs[0].cpu])))
        return (
            words.joined(names, runs[0].arch, "" if runs[0].complete else "interrupted run") + "."
        )
    if len(runs) < len(all_runs):
        return f"Only for {_names([run.brief for run in runs])}."
    return ""


def _measured(reading: Reading) -> str:
    """A ratio is as good as the costs that it divides."""
    if reading.metric in RATIOS:
        return "ns" if reading.estimate.source == "timed" else "cycles"
    return reading.metric


def _source(reading: Reading) -> str:
    source = reading.estimate.source
    counter = reading.run.counters.get(_measured(reading))
    if source == "counted" and counter and counter.event:
        caveat = f", {counter.fidelity}" if counter.fidelity in ("proxy", "generic") else ""
        return f"counted ({counter.event}{caveat})"
    return _SOURCES.get(source, source)


def _sources(readings: list[Reading]) -> list[str]:
    """One sentence for each way of measuring, naming the machines only where they differ."""
    ways = {}
    for metric, own in group(readings, _measured).items():
        samples = {(r.run, r.estimate.source): r for r in own}.values()
        sources = {
            source: distinct(r.run.label for r in of_source)
            for source, of_source in group(samples, _source).items()
        }
        if len({frozenset(labels) for labels in sources.values()}) == 1:
            ways[metric] = " or ".join(sources)
        else:
            ways[metric] = ", ".join(f"{way} on {_names(on)}" for way, on in sources.items())
    return [
        words.sentence(f"{words.listing(map(metric_name, metrics))} {way}.")
        for way, metrics in group(ways, ways.__getitem__).items()
    ]


def _errors(figure: Figure) -> str:
    measured = [r.estimate for r in figure.readings if r.estimate.source != "modelled"]
    if not measured:
        return ""
    if all(estimate.low is None for estimate in measured):
        return "Too few rounds for intervals."
    if isinstance(figure.plot, HeatPlot):
        return "Medians; the CSV has their 95% confidence intervals."
    return "Medians with 95% confidence intervals."
