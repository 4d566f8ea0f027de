"""What reaches the paper."""

import random
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from made_up import ARM, RECORD, X86, Builder
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from bench_report import draw
from bench_report.draw.axis import fitted
from bench_report.draw.sheet import Sheet
from bench_report.figures import captions, plan
from bench_report.figures.model import Scale
from bench_report.paper import SIZES, Paper
from bench_report.reader import read_runs


def sheets(runs, size="page"):
    paper = Paper(SIZES[size], [])
    draw.use_style(paper)
    return {f.name: draw.compose(captions.drawing(f, runs), paper) for f in plan(runs)}


def texts(figure):
    return figure.texts + [text for legend in figure.legends for text in legend.get_texts()]


def faults(sheet):
    """Texts that touch or leave the paper, by matplotlib's own measure."""
    figure = sheet.figure
    renderer = FigureCanvasAgg(figure).get_renderer()
    for legend in figure.legends:
        legend.draw(renderer)  # which places its texts
    boxes = [(text.get_text(), text.get_window_extent(renderer)) for text in texts(figure)]
    paper = figure.bbox.padded(0.5)
    found = [text for text, box in boxes if paper.count_contains(box.get_points()) < 2]
    extents = [(text, *box.padded(-0.7).extents) for text, box in boxes]
    for (a, left, low, right, high), (b, x0, y0, x1, y1) in combinations(extents, 2):
        if left < x1 and x0 < right and low < y1 and y0 < high:
            found.append((a, b))
    return found


@pytest.fixture(scope="module")
def page_sheets(pair):
    return sheets(read_runs(pair[:1]))


def test_no_text_overlaps_or_is_cut_off(pair, page_sheets):
    for drawn in (page_sheets, sheets(read_runs(pair), "column")):
        assert len(drawn) > 15
        assert {name: found for name, sheet in drawn.items() if (found := faults(sheet))} == {}


def test_long_names_and_many_machines_fit(runs_of):
    name = "ns::Map<" + "std::basic_string<char>," * 9 + "int>"
    fields = [(field * 9, size) for field, size in RECORD]
    runs = runs_of(
        *(
            Builder((X86, ARM)[i % 2])
            .struct(name, fields, [64, 4096, 65536])
            .result(label=f"{'long' * 20}{i}")
            for i in range(4)
        )
    )
    assert [found for sheet in sheets(runs, "column").values() for found in faults(sheet)] == []


def test_a_cell_is_painted_where_its_ticks_say(runs_of):
    builder = Builder(X86).forwarding()
    name = "store_forward/store_width:8/load_width:4/store_offset:0/load_offset:12"
    builder.points[name]["metrics"]["cycles"] = {"value": 900, "source": "estimated"}
    figure = sheets(runs_of(builder.result()))["store_forward_8_4"].figure
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3].sum(axis=2)
    left, low, right, high = map(
        round, figure.findobj(BboxImage)[0].get_window_extent(canvas.get_renderer()).extents
    )
    inside = pixels[low + 2 : high - 2, left + 2 : right - 2]
    ys, xs = np.nonzero(inside == inside.min())

    def ticks(label):
        boxes = [
            t.get_window_extent(canvas.get_renderer())
            for t in figure.texts
            if t.get_text() == label
        ]
        return [box.get_points().mean(axis=0) for box in boxes]

    assert left + 2 + xs.mean() == pytest.approx(ticks("12")[0][0], abs=3)
    assert low + 2 + ys.mean() == pytest.approx(ticks("0")[1][1], abs=3)


def test_noisy_points_have_marks_of_their_own(runs_of):
    builder = Builder(X86).conflicts()
    builder.points["store_aliasing/distance:4040"].update(stable=False)
    builder.points["store_aliasing/distance:4048"].update(stable=False, disturbed=True)
    sheet = sheets(runs_of(builder.result()))["store_aliasing"]
    dots = [a for a in sheet.figure.artists if hasattr(a, "get_marker") and a.get_marker()]
    in_plot = {(d.get_marker(), d.get_markerfacecolor()): len(d.get_xdata()) for d in dots}
    assert in_plot == {("o", "#004488"): 15, ("o", "white"): 1, ("x", "white"): 1}
    assert {"noisy", "noisy from other load"} <= {text.get_text() for text in texts(sheet.figure)}


def markers(sheet):
    """Each marker's artist, middle and box, in pixels."""
    figure = sheet.figure
    for line in figure.artists:
        if isinstance(line, Line2D) and line.get_marker():
            style = MarkerStyle(line.get_marker())
            size = Affine2D().scale(line.get_markersize() * figure.dpi / 72)
            box = style.get_path().get_extents(style.get_transform() + size)
            for place in line.get_transform().transform(line.get_xydata()):
                yield line, place, box.translated(*place)


@pytest.mark.parametrize(("machines", "size"), [(1, "page"), (1, "slide"), (3, "column")])
def test_no_marked_order_hides_another(runs_of, machines, size):
    runs = runs_of(*[Builder(X86).orders(others=200).result()] * machines)
    sheet = sheets(runs, size)["field_order_session"]
    drawn = list(markers(sheet))
    smallest = min(line.get_markersize() for line, _, _ in drawn)
    marked = [(place, box) for line, place, box in drawn if line.get_markersize() > smallest]
    assert len(marked) == 5 * 4 * machines  # orders, and panels
    renderer = FigureCanvasAgg(sheet.figure).get_renderer()
    boxes = [box for _, box in marked]
    words = [text.get_window_extent(renderer) for text in sheet.figure.texts]
    assert not any(a.overlaps(b) for a, b in [*combinations(boxes, 2), *product(boxes, words)])
    # Each stands right over a point of its own, which lies on a curve.
    points = [place for line, place, _ in drawn if line.get_markersize() == smallest]
    assert sorted(place[0] for place, _ in marked) == sorted(x for x, _ in points)
    curves = [a for a in sheet.figure.artists if isinstance(a, Line2D) and not a.get_marker()]
    on_curves = {tuple(p) for c in curves for p in c.get_transform().transform(c.get_xydata())}
    assert set(map(tuple, points)) <= on_curves


def test_a_legend_keeps_any_name(runs_of):
    labels = ["_before", "$a_1$"]
    runs = runs_of(*(Builder(X86).conflicts().result(label=label) for label in labels))
    (legend,) = sheets(runs)["store_aliasing"].figure.legends
    assert [text.get_text() for text in legend.get_texts()] == labels


def test_tick_labels_read_as_their_values():
    chance = random.Random(1)
    for _ in range(500):
        low = 10 ** chance.uniform(-4, 5)
        scale = Scale("", chance.choice(("number", "ratio", "count")), chance.random() < 0.7)
        along = fitted([low + (scale.kind == "count"), 1 + low * 10 ** chance.uniform(0, 4)], scale)
        for value, label in along.ticks_to_the_ends(chance.randrange(2, 9)):
            unit = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30}.get(label[-2:], 1)
            assert float(label.rstrip("×KMGi")) * unit == pytest.approx(value, 5e-3, 1e-6)
            assert along.low - 1e-9 <= value <= along.high + 1e-9


def test_a_ratio_axis_has_ticks_on_each_side_of_one_that_it_shows_much_of():
    for low, high in product((0.3, 0.55, 0.7), (1.4, 1.65, 2.5)):
        along = fitted([low, high], Scale("", "ratio", log=True))
        values = [value for value, _ in along.ticks_to_the_ends(5)]
        assert values[0] < 1 < values[-1] or not 0.3 < along.share(1) < 0.7
        assert min(b - a for a, b in pairwise(map(along.share, values))) > 0.12


def test_every_log_scale_is_named(page_sheets, runs_of):
    def says(name, text, drawn=page_sheets):
        return text in " ".join(each.get_text() for each in drawn[name].figure.texts)

    narrow = sheets(runs_of(Builder(X86).conflicts().result()), "column")
    assert says("false_sharing", "Cycles per update, log scale")
    assert says("false_sharing", "Values are on a log scale.", narrow)  # its label has no room
    assert says("findings", "Cost over the baseline, log scale")
    assert says("chase_latency_causes", "logarithmic for “Cycles”.")
    assert says("struct_wasteful_causes", "logarithmic for “Speed-up”.")
    assert not says("store_aliasing", " log")


def test_no_line_ends_inside_a_quantity_or_a_caveat():
    draw.use_style(Paper(SIZES["page"], []))
    sheet = Sheet(SIZES["page"])
    parts = ["at", "512", "soa", "(not advised)", "is", "1.64× faster", "2×", "in", "0.616 cycles"]
    width = max(map(sheet.measure, parts)) + 1
    lines = sheet.wrap(" ".join(parts), width)
    assert " ".join(lines) == " ".join(parts)
    assert all(any(part in line for line in lines) for part in parts)


def test_any_filtered_run_is_drawn(runs_of):
    chance = random.Random(1)
    whole = [Builder(machine, noisy=0.2).everything().result() for machine in (X86, ARM)]
    for _ in range(12):
        results = []
        for result in chance.sample(whole, chance.choice((1, 2))):
            experiments = sorted({point["experiment"] for point in result["benchmarks"]})
            points = []
            for experiment in chance.sample(experiments, 3):
                own = [point for point in result["benchmarks"] if point["experiment"] == experiment]
                points += chance.sample(own, chance.choice((1, 3)))
            results.append(result | {"benchmarks": points})
        assert len(sheets(runs_of(*results))) >= 3
