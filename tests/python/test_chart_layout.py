"""Every kind of chart, measured as it is drawn: no text meets another text, a line or the edge."""

from dataclasses import replace
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import family_runs
from chart_runs import link_row, ours, sample, sheets_of
from cumem.charts.render import drawn

SLACK_PIXELS = 1.5  # a text's box is larger than its ink


def faults_of(sheet):
    with drawn(sheet) as figure:
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw(renderer)
        texts = [*figure.texts, *(t for axes in figure.axes for t in texts_of(axes))]
        boxes = [
            (text.get_text(), text.get_window_extent(renderer).padded(-SLACK_PIXELS))
            for text in texts
            if text.get_text()
        ]
        lines = [
            (axes.bbox, line.get_transform().transform_path(line.get_path()))
            for axes in figure.axes
            for line in axes.lines
            if len(line.get_xdata())
        ]
        return [
            *(
                f"{a} meets {b}"
                for (a, one), (b, other) in combinations(boxes, 2)
                if one.overlaps(other)
            ),
            *(
                f"{text} is cut off"
                for text, box in boxes
                if figure.bbox.count_contains(box.corners()) < 4
            ),
            *(
                f"a line crosses {text}"
                for text, box in boxes
                for clip, path in lines
                if clip.overlaps(box) and path.intersects_bbox(box, filled=False)
            ),
        ]


def texts_of(axes):
    own = [child for child in axes.get_children() if isinstance(child, Text)]
    if not axes.axison:
        return own
    return [*own, axes.xaxis.label, *axes.get_xticklabels(), *axes.get_yticklabels()]


@pytest.fixture(scope="module")
def sheets():
    return sheets_of(sample())


@pytest.mark.parametrize(
    "name",
    [
        *("vector_add_ranked", "vector_add_by_size", "vector_add_small", "job_16MiB", "lifecycle"),
        "overview",
        *("stall", "footprint", "file_load", "gather", "winner_any_passes1", "break_even"),
    ],
)
def test_a_real_runs_charts(sheets, name):
    assert faults_of(sheets[name]) == []


def test_figures_give_way_to_the_ceiling():
    rows = [link_row(f"k/m/r{n}", 0.002 + n * 2e-5, busy_cpus=12) for n in range(12)]
    assert (
        faults_of(sheets_of(ours([*rows, link_row("transfer_h2d/m/r", 0.002)]))["k_ranked"]) == []
    )


@pytest.mark.parametrize(
    "family", ["bystander", "queueing", "overlap", "duplex", "blocks", "camera"]
)
def test_the_other_families_charts(family):
    sheets = sheets_of(getattr(family_runs, family)())
    assert sheets
    assert [fault for sheet in sheets.values() for fault in faults_of(sheet)] == []


def test_a_slide_has_two_lines_of_footer_at_most_however_much_there_is_to_say(sheets):
    sheet = sheets["vector_add_ranked"]
    wordy = replace(sheet, chart=replace(sheet.chart, footer="much " * 99), caption="more " * 99)
    assert faults_of(wordy) == []
    with drawn(wordy) as figure:
        bottom = figure.axes[0].get_position().y0
        assert sum(text.get_position()[1] < bottom for text in figure.texts) == 2
