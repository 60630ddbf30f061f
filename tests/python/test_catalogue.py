"""The catalogue: how it is read, and that its word is enough for charts, report and advice."""

import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advice_machine import Machine
from chart_runs import HOSTILE, drawn, link_row, ours, pooled, pooled_runs_of, svg_texts
from cumem.analysis.view import View
from cumem.errors import InputError
from cumem.model.names import parse_name
from cumem.reader.catalogue import parse_description
from cumem.report.gallery import sections_of
from cumem.report.review import review_of
from documents import row, write

NEW = {
    "families": [
        {"name": "fold", "title": "Folding", "summary": "It folds.", "topic": "origami"},
        {"name": "warm_up", "title": "Warming up", "topic": "origami", "measures": "time"},
        {"name": "nap", "title": "Napping", "measures": "waiting"},
        {"name": "tally", "title": "Tallying", "measures": "counters"},
    ],
    "memories": [{"name": "cxl", "title": "Far memory", "summary": "Over CXL."}],
    "routes": [
        {"name": "beam", "title": "Beamed", "summary": "By light."},
        {"name": "stays", "crosses_link": False},
    ],
    "strategies": [{"name": "cxl/beam", "title": "Far, beamed", "recipe": "cxlAlloc(&p)\nbeam(p)"}],
}
NEW_ROWS = [
    link_row("fold/cxl/beam", 0.004),
    link_row("fold/cxl/walk", 0.008),
    row("fold/cxl/stays/size:100MiB", 1e-4, bytes_per_second=1e12),
    link_row("warm_up/cxl/beam", 0.25),
    row("nap/cxl/call:doze", 0.02, waited_share=1),
    row("tally/cxl", 1, lost_bytes=2048, faults=7, p50_seconds=1),
]


def carrying(catalogue, rows=NEW_ROWS):
    return ours(rows) | {"cumem_catalogue": catalogue}


def test_a_description_gives_the_nightly_cases():
    (family,) = parse_description(
        '{"families": [{"name": "f", "nightly": {"n": 1}}]}'
    ).families.values()
    names = ("f/m/n:1/size:4KiB", "f/m/n:2", "f/m", "g/m/n:1")
    assert [name for name in names if family.is_nightly(parse_name(name))] == [names[0]]


@pytest.mark.parametrize(
    "output", ["", "usage: bench", "[]", '{"families": [{}]}', "[" * 10**5], ids=range(5)
)
def test_other_output_is_no_description(output):
    with pytest.raises(InputError, match="the catalogue"):
        parse_description(output)


def test_a_damaged_entry_keeps_what_is_sound():
    families = [1, {}, {"name": "footprint", "title": "Mine", "measures": 5}]
    catalogue = pooled(carrying({"families": families, "routes": {}})).catalogue
    assert [(f.title, f.measures) for f in catalogue.families.values()] == [("Mine", "")]


KEYS = "title topic measures leads axes nightly home window_bytes get recipe memory route"
NAMES = ["fold", "vector_add", "cxl", "pageable", "copy", "pageable/copy", "a/b/c", "/"]
VALUE = st.none() | st.booleans() | st.integers() | st.text(max_size=3) | st.sampled_from(NAMES)
ENTRY = st.builds(
    lambda name, rest: {"name": name, **rest},
    st.sampled_from(NAMES),
    st.dictionaries(st.sampled_from(KEYS.split()), VALUE | st.lists(VALUE, max_size=2)),
)
TABLES = st.sampled_from(
    ["families", "memories", "routes", "strategies", "loaders", "workload_strategies"]
)


@given(st.dictionaries(TABLES, st.lists(ENTRY, max_size=3)))
def test_no_catalogue_loses_a_family(catalogue):
    rows = [r for r in Machine().rows if re.match(r"\w+/pageable/(copy/)?size:16MiB", r["name"])]
    (run,) = pooled_runs_of(carrying(catalogue, NEW_ROWS + rows))
    (review,) = review_of([View(run)], "").runs
    assert {chart.family for chart in review.measured} == set(run.families)
    assert review.opening


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "fold_ranked",
            ["Folding: bandwidth by strategy", "Far, beamed"],
        ),
        ("warm_up", ["Warming up: time at 100 MiB", "250 ms"]),
        ("nap", ["Napping: ", "20.0 ms waits"]),
        ("tally", ["Tallying: counters", "lost_bytes faults", "2 KiB 7.00"]),
    ],
)
def test_a_new_family_gets_a_titled_chart_of_what_it_measures(name, expected):
    text = " ".join(svg_texts(drawn(name, carrying(NEW))))
    assert [words for words in expected if words not in text] == []


def test_new_names_have_their_place_in_the_report(cumem, tmp_path):
    sections = sections_of(review_of([View(pooled(carrying(NEW)))], ""))
    assert {title: [sheet.name for sheet in sheets] for title, sheets in sections.items()} == {
        "Origami": ["warm_up"],
        "Other cases": ["nap", "tally"],
    }  # fold's one chart opens the page
    done = cumem("report", write(tmp_path / "run.json", carrying(NEW)), "-o", tmp_path / "r.html")
    assert "“Far, beamed” is fastest, at 26.2 GB/s" in " ".join(done.out.split())
    assert "already on the GPU runs at 1,000 GB/s" in (tmp_path / "r.html").read_text()
    names = unescape((tmp_path / "r.html").read_text().partition('id="names"')[2])
    for words in (
        "Far memory",
        "Over CXL.",
        "By light.",
        "Far, beamed",
        "cxlAlloc(&p)",
        "It folds.",
    ):
        assert words in names


def test_its_words_stay_text_in_a_chart():
    family = {"name": "fold", "title": HOSTILE, "summary": HOSTILE}
    texts = svg_texts(drawn("fold_ranked", carrying({"families": [family]})))
    assert sum(HOSTILE[:30] in text and "$\\frac{a$" in text for text in texts) == 1
