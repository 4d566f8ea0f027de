"""The words of titles and labels, and the numbers that they quote."""

from collections.abc import Callable, Iterable, Mapping
from statistics import median
from typing import NamedTuple

from bench_report import words
from bench_report.figures.model import Reading
from bench_report.figures.readings import RATIOS, by_machine, stored_ratios
from bench_report.result import Run

_ALIKE = 1.15
_ROUNDING = 0.02

METRIC_NAMES = {
    "ns": "nanoseconds",
    "gb_per_second": "bandwidth",
    "l1d_miss": "L1 misses",
    "l2_miss": "L2 misses",
    "llc_miss": "last-level cache misses",
    "dtlb_miss": "TLB misses",
    "split_load": "split loads",
    "split_store": "split stores",
}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, words.spaced(metric))


def metric_title(metric: str, readings: Iterable[Reading]) -> str:
    """For a panel. A figure cut from its page must still say what was never measured."""
    sources = {r.estimate.source == "modelled" for r in readings}
    caveat = (
        "" if True not in sources else " (modelled)" if len(sources) == 1 else " (partly modelled)"
    )
    return words.sentence(metric_name(metric)) + caveat


def unit_name(unit: str) -> str:
    return "Nanoseconds" if unit == "ns" else "Cycles"


class Typical(NamedTuple):
    """A figure for a title."""

    value: float
    caveat: str = ""  # noisy or inconclusive
    least: float | None = None  # of a range that ends at `value`

    def text(self, write: Callable[[float], str] = words.times) -> str:
        amount = words.span([self.least or self.value, self.value], write)
        return f"{amount} ({self.caveat})" if self.caveat else amount


def without_noisy(readings: Iterable[Reading]) -> list[Reading]:
    """All of them, if all are noisy."""
    everything = list(readings)
    return [reading for reading in everything if reading.state == "stable"] or everything


def _noise(reading: Reading) -> str:
    return "" if reading.state == "stable" else "noisy"


def exactly(reading: Reading) -> Typical:
    """One reading, marked if it is noisy or an inconclusive ratio."""
    versus = reading.point.versus if reading.metric in RATIOS else None
    inconclusive = versus is not None and versus.verdict == "inconclusive"
    return Typical(reading.estimate.value, "inconclusive" if inconclusive else _noise(reading))


def highest(readings: Iterable[Reading]) -> Typical:
    return exactly(max(readings, key=lambda r: r.estimate.value))


def typical(readings: Iterable[Reading]) -> Typical:
    chosen = without_noisy(readings)
    return Typical(median(r.estimate.value for r in chosen), _noise(chosen[0]))


def extent(readings: Iterable[Reading]) -> Typical:
    """The median where the readings are alike, else their range: a median would hide a peak."""
    chosen = without_noisy(readings)
    values = sorted(r.estimate.value for r in chosen)
    if values[-1] <= _ALIKE * values[0]:
        return typical(chosen)
    return Typical(values[-1], _noise(chosen[0]), values[0])


def by_run(
    readings: Iterable[Reading], summarise: Callable[[list[Reading]], Typical] = typical
) -> dict[Run, Typical]:
    return {run: summarise(own) for run, own in by_machine(readings).items()}


def across(
    values: Mapping[Run, Typical], comparing: bool, write: Callable[[float], str] = words.times
) -> str:
    """One figure, each machine's, or the extremes of many machines."""
    if not comparing:
        return next(iter(values.values())).text(write)
    texts = {run: values[run].text(write) for run in sorted(values, key=lambda run: run.index)}
    named = {run: f"{text} on {run.brief}" for run, text in texts.items()}
    if len(values) > 1 and len(set(texts.values())) == 1:
        return f"{texts.popitem()[1]} on {'both' if len(values) == 2 else f'all {len(values)}'}"
    if len(values) <= 2:
        return words.listing(named.values())
    ordered = sorted(values, key=lambda run: values[run].value)
    return f"from {named[ordered[0]]} up to {named[ordered[-1]]}"


def on_each(facts: Mapping[Run, str]) -> str:
    """A fact once if it is true of all machines, else for each."""
    if len(set(facts.values())) == 1:
        return next(iter(facts.values()))
    return "; ".join(f"{fact} on {run.brief}" for run, fact in facts.items())


def by_place(subject: str, costs: Mapping[str, Mapping[Run, Typical]], comparing: bool) -> str:
    """As in "A read costs 2.00× in L1 and 1.05× from DRAM"."""
    caveats = {cost.caveat for own in costs.values() for cost in own.values()}
    if len(costs) > 1 and len(caveats) == 1 and (caveat := caveats.pop()):
        bare = {
            at: {run: c._replace(caveat="") for run, c in own.items()} for at, own in costs.items()
        }
        return f"{by_place(subject, bare, comparing)} (all {caveat})"
    (place, cost), *rest = texts = [(at, across(own, comparing)) for at, own in costs.items()]
    if comparing:
        more = "".join(f"; {at}, {text}" for at, text in rest if len(costs[at]) <= 2)
        return words.sentence(f"{place}, {subject} costs {cost}{more}")
    return words.sentence(f"{subject} costs {words.listing(f'{text} {at}' for at, text in texts)}")


def pairing_remark(costs: list[Reading]) -> str:
    """For a reader who divides two of the costs, and does not get the ratio beside them."""
    values = {(r.run, r.point.name): r.estimate.value for r in costs}
    for run, point, _, ratio, _ in stored_ratios(costs):
        base = point.versus and values.get((run, point.versus.baseline))
        if base and abs(values[run, point.name] / base / ratio.value - 1) > _ROUNDING:
            return "A ratio is the median of paired ratios, not a quotient of medians."
    return ""


def in_level(level: str) -> str:
    return "from DRAM" if level == "DRAM" else f"in {level}"
