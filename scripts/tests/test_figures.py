"""What the figures say, against the answers built into the made-up machines."""

import csv
import io
import json
import random
import re
from dataclasses import replace
from itertools import product

import pytest
from made_up import ARM, RECORD, STRUCTS, X86, Builder

from bench_report import markdown, page, words
from bench_report.figures import captions, data, plan
from bench_report.figures.offsets import LINE, PAGE, crossing
from bench_report.figures.structs.byte_maps import holes
from bench_report.penalties import penalties
from bench_report.result import Array, Field


def named(runs):
    return {figure.name: figure for figure in plan(runs)}


def test_titles_state_what_was_measured(runs_of):
    titles = {f.name: f.title for f in plan(runs_of(Builder(X86).everything().result()))}
    expected = {
        "findings": "24.0× slower: 8-byte store across a page",
        "store_throughput": "1.00× inside a line, 2.00× across a line and 24.0× across a page",
        "store_forward_8_4": "19.0 cycles when blocked, 7.00 cycles when forwarded",
        "chase_latency": "1.50× in L1 and 1.50× from DRAM",
        "read_bandwidth": "32-byte read costs 1.50× in L1 and 1.00× from DRAM",
        "false_sharing": "atomic updates by 2 threads, sharing a line costs 5.00×",
        "stride_conflict": "3.50×",
        "store_aliasing": "5.00×",
        "struct_wasteful_bytes": "24 bytes as declared, 14 of them padding; reordered, 16",
        "struct_wasteful_speed_up_scan_hot": "scan_hot from DRAM, soa is 3.00× faster",
        "field_order_session": "is 3.00× faster than the one with the most, for scan_hot from",
        "struct_size_scan_hot": "from DRAM, from 8 to 512 bytes an element gets 8.00× slower",
        "dispatch": "from 2.00 cycles (direct) to 21.0 cycles (unpredictable)",
    }
    for name, text in expected.items():
        assert text in titles[name]


def test_a_title_shows_a_peak_that_a_median_would_hide(runs_of):
    builder = Builder(X86).offsets()
    builder.points["load_throughput/width:8/offset:31"]["versus"]["ratio"] = {"value": 9}
    assert (
        "1.00× to 9.00× inside a line" in named(runs_of(builder.result()))["load_throughput"].title
    )


def test_a_title_says_what_is_noisy_or_inconclusive(runs_of):
    builder = Builder(X86).conflicts().struct("S", STRUCTS["Wasteful"])
    builder.points["store_aliasing/distance:4096"].update(stable=False, disturbed=True)
    for point in builder.points.values():
        if point["experiment"] != "store_aliasing" and "versus" in point:
            point["versus"]["verdict"] = "inconclusive"
    figures = named(runs_of(builder.result()))
    assert "5.00× (noisy)" in figures["store_aliasing"].title
    assert "(inconclusive)" in figures["stride_conflict"].title
    assert "no variant is shown to beat" in figures["struct_s_speed_up_scan_hot"].title


def test_crossings_equal_a_count_of_lines_and_pages(runs_of):
    (run,) = runs_of(Builder(ARM).result())
    chance = random.Random(1)
    for _ in range(2000):
        width, offset = chance.choice((1, 2, 8, 64)), chance.randrange(16200, 16500)
        touched = range(offset, offset + width)
        kind = crossing(run, width, offset)
        assert (kind == PAGE) == (len({byte // 16384 for byte in touched}) > 1)
        assert (kind in (LINE, PAGE)) == (len({byte // 128 for byte in touched}) > 1)


def test_holes_equal_the_bytes_that_no_field_covers():
    chance = random.Random(1)
    for _ in range(300):
        spans = [(chance.randrange(40), chance.randrange(9)) for _ in range(chance.randrange(6))]
        array = Array(48, tuple(Field("f", "t", *span, False) for span in spans))
        used = {byte for start, size in spans for byte in range(start, start + size)}
        found = [
            byte for hole in holes(array) for byte in range(hole.start, hole.start + hole.size)
        ]
        assert found == sorted(set(range(48)) - used)


def test_splits_line_up_across_line_and_page_sizes(runs_of):
    arm = replace(ARM, line_split=3)
    runs = runs_of(Builder(X86).offsets().result(), Builder(arm).offsets().result())
    panel = named(runs)["store_throughput"].plot.panels[0]
    first, second = ([m.x for m in s.marks if m.estimate.value > 0.5] for s in panel.series)
    assert first == second
    assert len(first) == 14
    assert [shade.label for shade in panel.shades] == [LINE, PAGE]
    assert all(any(shade.start < x < shade.end for shade in panel.shades) for x in first)


def test_structs_line_up_by_cache_level(runs_of):
    counts = [1 << power for power in range(7, 24)]
    results = (Builder(m).struct("S", STRUCTS["Wasteful"], counts).result() for m in (X86, ARM))
    figure = named(runs_of(*results))["struct_s_speed_up_scan_hot"]
    machines = {panel.title: [s.label for s in panel.series] for panel in figure.plot.panels}
    both = [X86.label, ARM.label]
    assert machines == {"L1": both, "L2": both, "L3": [X86.label], "DRAM": both}
    in_l1 = {(r.run.arch, r.point.axes["count"]) for r in figure.readings if r.point.level == "L1"}
    assert in_l1 == {("x86_64", 1024), ("aarch64", 4096)}


def test_cache_edges_are_where_the_declared_array_fills_each_cache(runs_of):
    runs = runs_of(Builder(X86).struct("S", STRUCTS["Wasteful"]).result())
    (levels,) = named(runs)["struct_s_cost"].plot.panels[0].levels
    assert [end for _, end in levels.ends] == [size / 24 for size in X86.caches]


def test_a_variant_keeps_its_colour_and_has_its_own_marker(runs_of):
    builder = Builder(X86, full=True).struct("A", RECORD)
    builder.full = False
    figures = named(runs_of(builder.struct("B", STRUCTS["Wasteful"]).result()))
    looks = dict(figures["struct_a_cost"].plot.legend)
    assert len({look.colour for look in looks.values()}) == len(looks) == 9
    assert len({look.marker for look in looks.values()}) == 9
    causes = figures["struct_b_causes"].plot
    elsewhere = [
        (name, look.colour) for name, look in figures["struct_b_speed_up_by_count"].plot.legend
    ]
    elsewhere += [(each.title, each.colour) for each in figures["struct_b_bytes"].plot.maps]
    elsewhere += [(causes.rows[row], colour) for row, colour in causes.colours.items()]
    assert all(looks[name].colour == colour for name, colour in elsewhere)


def test_notes_say_how_each_machine_got_each_figure(runs_of):
    runs = runs_of(Builder(X86).memory().result(), Builder(ARM).memory().result())
    note = captions.drawing(named(runs)["chase_latency_causes"], runs).note
    assert (
        "estimated from a clock probe on made-up-x86, counted (CPU_CYCLES) on made-up-arm" in note
    )
    assert "counted (L1D_CACHE_REFILL) on made-up-arm" in note
    assert "Split loads modelled" in note


def test_every_point_is_in_a_csv_with_its_own_value(runs_of):
    builder = Builder(ARM, noisy=0.1).everything()
    builder.point("load_throughput", 3, width="odd")
    rows = [
        row
        for figure in plan(runs_of(builder.result()))
        for row in csv.DictReader(io.StringIO(data.as_csv(figure)))
        if "point" in row
    ]
    baselines = {
        point["versus"]["baseline"] for point in builder.points.values() if "versus" in point
    }
    assert {row["point"] for row in rows} | baselines == set(builder.points)
    for row in rows:
        if row["metric"] in ("cycles", "ns"):
            point = builder.points[row["point"]]
            assert float(row["low"]) == pytest.approx(point["metrics"][row["metric"]]["low"], 1e-5)
            assert (row["state"] == "stable") == point["stable"]
            assert (row["state"] == "disturbed") == ("disturbed" in point)


def test_writers_get_a_figure_of_their_own(runs_of):
    builder = Builder(X86).struct("S", STRUCTS["Wasteful"])
    axes = {"type": "S", "pattern": "writers", "count": 1}
    base = builder.point("struct_array", 48, **axes, variant="declared")
    builder.point("struct_array", 3, base, **axes, variant="separated")
    figures = named(runs_of(builder.result(program="bench_struct")))
    assert "separated is 16.0× faster" in figures["struct_s_writers"].title
    assert "writers" not in [panel.title for panel in figures["struct_s_cost"].plot.panels]


def test_a_wide_sweep_goes_on_in_further_figures(runs_of):
    builder = Builder(X86)
    for a in range(30):
        for b in range(31):
            builder.point("novel", 1 + a, a=a, b=b)
    figures = named(runs_of(builder.result()))
    assert [len(figure.plot.panels) for figure in figures.values()] == [12, 12, 6]
    assert list(figures) == ["novel", "novel_2", "novel_3"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.375, "0.375"), (9.996, "10.0"), (1630.4, "1630"), (0, "0"), (-2, "-2.00")],
)
def test_numbers_have_three_digits(value, text):
    assert words.number(value) == text


@pytest.mark.parametrize(
    ("line_split", "name", "text"),
    [
        (2, "load_throughput_map", "a load that splits a line or a page, typically up to 2.00×"),
        (2, "store_throughput_map", "a store that splits a page, typically up to 24.0×"),
        (1, "load_throughput_map", "No kind of misaligned load typically costs more than 1.00×"),
    ],
)
def test_a_map_does_not_single_out_one_of_several_equal_cases(runs_of, line_split, name, text):
    builder = Builder(replace(X86, line_split=line_split)).offsets()
    assert text in named(runs_of(builder.result()))[name].title


def test_a_map_names_a_case_that_stands_out(runs_of):
    builder = Builder(X86).offsets()
    for offset in range(4089, 4096):
        builder.points[f"load_throughput/width:8/offset:{offset}"]["versus"]["ratio"] = {"value": 9}
    title = named(runs_of(builder.result()))["load_throughput_map"].title
    assert "an 8-byte load that splits a page, typically 9.00×" in title


def test_a_title_says_that_misses_are_modelled(runs_of):
    runs = runs_of(Builder(X86).memory().result(), Builder(ARM).memory().result())
    assert "times (modelled)" in named(runs[:1])["chase_latency_causes"].title
    assert "times (counted or modelled)" in named(runs)["chase_latency_causes"].title


def test_the_forms_of_the_rules_experiments_stand_in_words(runs_of):
    builder = Builder(X86)
    base = builder.point("added_field_scan", 2, elements=512, form="none")
    grown = builder.point("added_field_scan", 3, base, elements=512, form="past_end")
    builder.find("added_field_scan_past_end_512", grown)
    base = builder.point("go_model_concat", 2, pieces=128, form="plus")
    longer = builder.point("go_model_concat", 16, base, pieces=1024, form="plus")
    builder.find("go_model_concat_plus_1024", longer)
    runs = runs_of(builder.result())
    figures = named(runs)
    added, concat = figures["added_field_scan"], figures["go_model_concat"]
    assert "no added field, for 512 elements, a field past the end is 1.50× slower" in added.title
    assert added.plot.rows == ["512 elements", "no added field", "a field past the end"]
    assert "from 128 pieces to 1,024 pieces, concatenation gets 8.00× slower" in concat.title
    assert [row.subject for row in penalties(runs)] == [
        "reading an old field: a field past the end, 512 elements",
        "model of Go: concatenation, 1,024 pieces against 128 pieces",
    ]


def test_a_forwarding_matrix_has_a_subject_in_words(runs_of):
    builder = Builder(X86).forwarding()
    own = {"id": "forward_matrix_8_4", "experiment": "store_forward", "text": "Made up."}
    builder.findings.append({**own, "verdict": "inconclusive", "headline": False})
    (run,) = runs_of(builder.result())
    assert run.findings[own["id"]].subject == "4-byte loads over 8-byte stores"


def test_a_saved_subject_is_used_as_it_is(runs_of):
    builder = Builder(X86).offsets()
    builder.findings[0] |= {"subject": "a new kind", "detail": "of this machine"}
    (run,) = runs_of(builder.result())
    assert run.findings["load_inside_line"][-3:-1] == ("a new kind", "of this machine")
    assert run.findings["load_line_split_vector"].detail == "32 bytes wide"


def test_no_stride_is_drawn_below_its_own_size_less_a_line(runs_of):
    builder = Builder(X86)
    for stride in range(8, 513, 8):
        builder.point("stride_conflict", 4, stride=stride, count=32)
    (panel,) = named(runs_of(builder.result()))["stride_conflict"].plot.panels
    places = {series.label: [mark.x for mark in series.marks] for series in panel.series}
    assert places["one line more"] == [128, 256]
    assert min(map(min, places.values())) == 8


def test_marked_orders_stand_on_the_curve_of_all(runs_of):
    panel = named(runs_of(Builder(X86).orders().result()))["field_order_session"].plot.panels[-1]
    curve, *marked = panel.series
    assert [mark.estimate.value for mark in curve.marks] == sorted(
        m.estimate.value for m in curve.marks
    )
    assert {s.label: s.marks[0].estimate.value for s in marked} == pytest.approx(
        {
            "declared": 1,
            "largest_first": 4 / 3,
            "hot_first": 2,
            "model_best": 2,
            "model_worst": 2 / 3,
        }
    )
    assert all(series.marks[0] in curve.marks for series in marked)


def test_no_line_crosses_a_cache_edge_between_distant_counts(runs_of):
    counts = [256, 1024, 2048, 16384, 65536]  # L1 ends at 1365 elements, and L2 at 43690
    runs = runs_of(Builder(X86).struct("S", STRUCTS["Wasteful"], counts).result())
    marks = named(runs)["struct_s_cost"].plot.panels[0].series[0].marks
    assert [mark.x for mark in marks if mark.after_gap] == [65536]


def test_no_bandwidth_curve_crosses_a_cache_edge_between_distant_sizes(runs_of):
    builder = Builder(X86)
    for size, offset in product((1 << 13, 1 << 15, 1 << 17, 1 << 19, 1 << 21), (0, 1)):
        axes = {"size": size, "width": 8, "offset": offset, "threads": 1}
        builder.point("read_bandwidth", 1, None, size + 64 * offset, **axes)
    for machines in (1, 2):
        (panel,) = named(runs_of(*[builder.result()] * machines))["read_bandwidth"].plot.panels
        gaps = [[mark.x for mark in series.marks if mark.after_gap] for series in panel.series]
        assert gaps == [[1 << 17, 1 << 21]] * 2 * machines  # L1 has 32 KiB, and L2 1 MiB
        # A point with no line must still show whose it is.
        assert len({(s.look.colour, s.look.marker) for s in panel.series}) == 2 * machines


def test_a_level_stands_for_one_named_count_that_has_every_variant(runs_of):
    builder = Builder(X86).struct("S", STRUCTS["Wasteful"], [256, 65536, 1 << 20])
    del builder.points["struct_array/type:S/pattern:scan_hot/count:1048576/variant:packed"]
    figures = named(runs_of(builder.result()))
    panels = figures["struct_s_speed_up_scan_hot"].plot.panels
    assert {p.title: len(p.series[0].marks) for p in panels} == {
        "L1, n = 256": 3,
        "L3, n = 64Ki": 3,
    }
    assert [panel.title for panel in figures["struct_s_causes"].plot.panels] == [
        "Cycles",
        "Speed-up",
        "Misses (modelled)",
        "Split loads (modelled)",
    ]


def test_a_new_kind_of_variant_needs_no_change_here(runs_of):
    builder = Builder(X86).struct("S", STRUCTS["Wasteful"])
    text = json.dumps(builder.result()).replace("soa", "novel").replace("packed", "other")
    result = json.loads(text)
    result["context"]["splitline"]["layouts"][-1] |= {"description": "New.", "not_advised": "why"}
    runs = runs_of(result)
    figures = named(runs)
    looks = dict(figures["struct_s_cost"].plot.legend)
    assert list(looks) == ["declared", "reordered", "other", "novel (not advised)"]
    assert len({look.colour for look in looks.values()}) == 4
    assert "novel" not in figures["struct_s_speed_up_scan_hot"].title
    compared = named(runs_of(result, result))["struct_s_cost"]
    assert [panel.title for panel in compared.plot.panels] == list(looks)
    html = page.render(runs, None, [], {}, [])
    assert "<dd>New.</dd>" in html
    assert "not advised: novel (why)." in re.sub("<.*?>", "", html)


def test_the_plain_loop_and_its_advice_lead_and_the_tuned_one_is_apart(runs_of):
    builder = Builder(X86).struct("S", STRUCTS["Wasteful"], [4096])
    axes = {"type": "S", "pattern": "scan_hot", "count": 4096}
    base = builder.point("struct_array", 4, None, 98304, **axes, variant="declared", loop="plain")
    builder.point("struct_array", 3.2, base, 32768, **axes, variant="soa", loop="plain")
    advice = {**axes, "level": "L2", "loop": "plain", "variant": "soa", "text": "Use soa."}
    advice |= {"speed_up": {"value": 1.25}, "ceiling": {"value": 6}, "parts": [["a"], ["b", "c"]]}
    runs = runs_of(builder.result(program="bench_struct") | {"advice": [advice]})
    figures = named(runs)
    assert list(figures)[:3] == [
        "struct_s_advice",
        "struct_s_bytes",
        "struct_s_speed_up_scan_hot_plain_loop",
    ]
    assert "gains up to 1.25×, from soa" in figures["struct_s_advice"].title
    columns = {
        p.title: p.series[0].marks[0].estimate.value for p in figures["struct_s_advice"].plot.panels
    }
    assert list(columns.items()) == [("A plain loop", 1.25), ("A tuned loop", 6)]
    assert figures["struct_s_speed_up_scan_hot"].title.startswith("S (tuned loop)")
    assert "| soa ({a} {b, c}) | 1.25× (plain loop) | 6.00× |" in markdown.render(runs, None)


def test_a_size_that_is_slower_than_the_next_makes_the_title(runs_of):
    builder = Builder(X86)
    for size, cycles in ((8, 1), (512, 6), (520, 2)):
        axes = {"pattern": "gather", "working_set": 16384, "element_bytes": size}
        builder.point("struct_size", cycles, None, 16384, **axes, base="aligned")
    title = named(runs_of(builder.result()))["struct_size_gather"].title
    assert title == "For gather in L1, a 512-byte element is 3.00× slower than one of 520 bytes"


def curves(counts_of_variants, machine=X86):
    """A struct whose variants take 2 cycles as declared, 3 misaligned and 1 as soa."""
    builder = Builder(machine)
    for count in counts_of_variants["declared"]:
        base = None
        for variant, cycles in (("declared", 2), ("misaligned", 3), ("soa", 1)):
            if count in counts_of_variants.get(variant, []):
                axes = {"type": "S", "pattern": "update", "count": count, "variant": variant}
                point = builder.point("struct_array", cycles, base, count * 24, **axes)
                base = base or point
    return builder.result()


WHOLE = [2**power for power in range(4, 22)]
ONE_PER_LEVEL = [256, 4096, 1 << 17, 1 << 24]


def test_a_title_does_not_deny_the_gain_of_a_variant_that_has_no_curve(runs_of):
    figures = named(runs_of(curves({"declared": WHOLE, "misaligned": WHOLE, "soa": [256]})))
    assert "at its worst misaligned is 1.50× slower" in figures["struct_s_speed_up_by_count"].title


def test_a_causes_title_quotes_a_gain_that_is_advisable_and_not_noisy(runs_of):
    def title(builder):
        return named(runs_of(builder.result()))["struct_s_causes"].title

    builder = Builder(X86).struct("S", STRUCTS["Wasteful"], [1 << 18, 1 << 24])
    assert "as soa" in title(builder)
    builder.layouts[-1]["not_advised"] = "why"
    assert "as packed" in title(builder)
    for point in builder.points.values():
        point["stable"] = point["axes"]["variant"] != "packed"
    assert "as reordered" in title(builder)


def test_a_note_explains_a_ratio_that_is_not_the_quotient_of_its_costs(runs_of):
    builder = Builder(X86)
    base = builder.point("added_field_scan", 2, elements=512, form="none")
    grown = builder.point("added_field_scan", 3, base, elements=512, form="past_end")
    assert named(runs_of(builder.result()))["added_field_scan"].remark == ""
    grown["versus"]["ratio"] = {"value": 1.4}
    assert "paired ratios" in named(runs_of(builder.result()))["added_field_scan"].remark


def test_aliasing_has_its_first_tick_at_4096(runs_of):
    (panel,) = named(runs_of(Builder(X86).conflicts().result()))["store_aliasing"].plot.panels
    assert [label for _, label in panel.ticks] == ["4096", "4032", "4160"]


def test_one_count_per_level_is_drawn_as_rows_and_not_as_curves(runs_of):
    figures = named(runs_of(curves({"declared": ONE_PER_LEVEL, "soa": ONE_PER_LEVEL})))
    assert not [name for name in figures if name.endswith("by_count")]
    assert figures["struct_s_cost"].plot.rows == ["update", "declared", "soa"]


def test_a_machine_with_few_counts_stays_beside_one_with_whole_curves(runs_of):
    runs = runs_of(curves({"declared": WHOLE}), curves({"declared": ONE_PER_LEVEL}, ARM))
    (panel,) = named(runs)["struct_s_cost"].plot.panels
    assert [len(series.marks) for series in panel.series] == [len(WHOLE), len(ONE_PER_LEVEL)]
    assert panel.series[0].look.colour != panel.series[1].look.colour
