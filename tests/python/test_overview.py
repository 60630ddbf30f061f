"""The overview, and the options that make a chart presentable."""

import subprocess
import sys

import pytest

from chart_runs import HOSTILE, SAMPLE, link_row, ours, sample, sheets_of, svg_texts, with_interval
from cumem.charts.render import drawn, render
from documents import failed_row, skipped_row, write
from gate_nights import ENVIRONMENT
from test_chart_layout import faults_of

MILLISECONDS = {
    "host_alloc/zero_copy": 2,
    "register_anon/zero_copy": 2.001,
    "managed_host/fault": 10,
    "managed_global/fault": 20,
    "pageable/copy": 16,
    "host_alloc/copy": 3,
}
SIZES = (25, 100)


def run_of(milliseconds=MILLISECONDS, family="vector_add", extra=(), **context):
    rows = [
        link_row(f"{family}/{strategy}", seconds, mib=mib, **with_interval(seconds, 0.01))
        for strategy, time in milliseconds.items()
        for mib in SIZES
        for seconds in [time * (mib + 25) / 125e3]
    ]
    return ours([*rows, *extra], **context)


def texts_of(sheet):
    return svg_texts(render(sheet, ["svg"], live_text=True)["svg"])


def lines_of(sheet):
    with drawn(sheet) as figure:
        (axes,) = figure.axes
        return [line for line in axes.lines if len(line.get_xdata())]


def plotted(cumem, tmp_path, monkeypatch, *arguments):
    """The sheets that `cumem plot` would draw, in order."""
    sheets = []

    def keep(given, _formats):
        sheets.extend(given)
        return [{} for _ in given]

    monkeypatch.setattr("cumem.charts.parallel.render_all", keep)
    done = cumem("plot", *arguments, "-o", tmp_path / "out")
    assert (done.code, done.err) == (0, "")
    return sheets


def test_it_comes_first_with_five_lines_named_by_their_calls():
    name, sheet = next(iter(sheets_of(run_of()).items()))
    assert name == "overview"
    ends = [round(line.get_ydata()[-1] / 1e9, 1) for line in lines_of(sheet)]
    assert ends == [52.4, 52.4, 10.5, 5.2, 6.6]
    labels = " ".join(texts_of(sheet)).partition(sheet.chart.subject)[2]
    for words in ("cudaHostRegister", "cudaMemAttachHost", "cudaMemAttachGlobal", "malloc"):
        assert words in labels
    assert faults_of(sheet) == []


def test_a_line_that_another_covers_is_wider_and_has_another_colour():
    under, over, apart, *_ = lines_of(sheets_of(run_of())["overview"])
    assert under.get_linewidth() >= over.get_linewidth() + 3
    assert over.get_linewidth() == apart.get_linewidth()
    assert (under.get_color(), under.get_marker()) != (over.get_color(), over.get_marker())


def test_so_is_one_that_is_covered_at_the_small_sizes_only():
    times = {"host_alloc/zero_copy": 0.004, "register_anon/zero_copy": 0.005}
    large = [link_row(f"vector_add/{name}", time, mib=200) for name, time in times.items()]
    under, over, *_ = lines_of(sheets_of(run_of(extra=large))["overview"])
    assert under.get_linewidth() > over.get_linewidth()


def test_the_title_follows_the_data():
    usual = sheets_of(run_of())["overview"].chart.conclusion.headline
    for words in ("100 MiB", "cudaHostAlloc", "cudaHostRegister", "52.4 GB/s", "5.0", "10"):
        assert words in usual
    coherent = sheets_of(run_of(MILLISECONDS | {"pageable/zero_copy": 1}))["overview"]
    assert "zero-copy from pageable" in coherent.chart.conclusion.headline
    assert "cudaHostAlloc" not in coherent.chart.conclusion.headline
    assert not any("copied" in text for text in texts_of(coherent))


def test_pageable_memory_is_copied_where_it_cannot_be_used_zero_copy():
    name = "vector_add/pageable/zero_copy/size:100MiB"
    unable = run_of(extra=[skipped_row(name, "the device's pageableMemoryAccess is 0")])
    for content, says_why in ((unable, True), (run_of(), False)):
        (label,) = (text for text in texts_of(sheets_of(content)["overview"]) if "copied" in text)
        assert ("no zero-copy" in label) == says_why


def test_a_much_faster_route_of_the_same_memory_is_in_the_footer():
    assert sheets_of(run_of())["overview"].chart.footer == ""
    advised = run_of(MILLISECONDS | {"managed_global/advised": 2.5})
    assert "41.9 GB/s" in sheets_of(advised)["overview"].chart.footer


def test_no_title_calls_a_line_the_fastest_when_one_that_is_not_drawn_beats_it():
    beaten = MILLISECONDS | {"host_alloc/copy": 1.8}
    chart = sheets_of(run_of(beaten))["overview"].chart
    assert "fastest" in sheets_of(run_of())["overview"].chart.conclusion.headline
    assert ("fastest" in chart.conclusion.headline, "58.3 GB/s" in chart.footer) == (False, True)
    for times, is_limited in ((beaten, True), (MILLISECONDS, False)):
        chart = sheets_of(run_of(times, "stream_read"))["overview_streaming"].chart
        assert ("drawn" in chart.conclusion.headline) == is_limited


def test_a_failed_size_breaks_its_line():
    failed = failed_row("vector_add/host_alloc/zero_copy/size:50MiB", "wrong result")
    sheet = sheets_of(run_of(extra=[failed]))["overview"]
    assert str(lines_of(sheet)[0].get_ydata()[1]) == "nan"
    assert sheet.alerts


def test_the_streaming_kernels_share_a_slide():
    slower = {name: 2 * time for name, time in MILLISECONDS.items()}
    content = run_of(family="stream_read", extra=run_of(slower, "stream_triad")["benchmarks"])
    sheet = sheets_of(content)["overview_streaming"]
    assert {"Read", "Triad", "52.4", "26.2", "6.55", "3.28"} <= set(texts_of(sheet))
    assert faults_of(sheet) == []


def test_strategies_and_title_are_the_users(cumem, tmp_path, monkeypatch):
    run = write(tmp_path / "run.json", run_of())
    chosen = ("--strategy", "pageable/copy", "--strategy", "host_alloc/copy", "--title", HOSTILE)
    first, *others = plotted(cumem, tmp_path, monkeypatch, run, *chosen)
    assert [round(line.get_ydata()[-1] / 1e9, 1) for line in lines_of(first)] == [6.6, 35.0]
    assert any(text.startswith(HOSTILE[:30]) for text in texts_of(first))
    assert HOSTILE not in {sheet.chart.conclusion.headline for sheet in others}


def test_labelled_runs_share_the_axis_at_every_size(cumem, tmp_path, monkeypatch):
    slower = run_of({name: 2 * time for name, time in MILLISECONDS.items()})
    runs = [write(tmp_path / "a.json", run_of()), write(tmp_path / "b.json", slower)]
    sheets = plotted(cumem, tmp_path, monkeypatch, *runs, "--label", "old", "--label", "new")
    lines = lines_of(sheets[0])
    assert [len(line.get_xdata()) for line in lines] == [len(SIZES)] * 10
    assert lines[0].get_linestyle() != lines[5].get_linestyle()
    assert {"old: 52.4 GB/s, zero-copy", "new: 26.2 GB/s, zero-copy"} <= set(texts_of(sheets[0]))
    assert faults_of(sheets[0]) == []
    assert not any("Run 1" in text for text in texts_of(sheets[1]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--strategy", "host_alloc/fast"], "host_alloc/zero_copy"),
        (["--strategy", "pageable/zero_copy"], "was not measured"),
        (["--label", "a", "--label", "b"], "one --label for each run"),
    ],
)
def test_a_wrong_strategy_or_label_writes_nothing(cumem, tmp_path, options, message):
    done = cumem("plot", SAMPLE, *options, "-o", tmp_path / "out")
    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert message in done.err


def test_brief_keeps_the_main_charts(cumem, tmp_path, monkeypatch):
    names = [sheet.name for sheet in plotted(cumem, tmp_path, monkeypatch, SAMPLE, "--brief")]
    assert names[:2] == ["overview", "vector_add_ranked"]
    assert not {"vector_add_by_size", "route_setup_by_size", "break_even"} & set(names)


def test_all_charts_are_written_when_nobody_reads_their_paths(tmp_path):
    run = write(tmp_path / "run.json", sample("^(latency|stall|gather)"))
    command = [sys.executable, "-u", "-m", "cumem", "plot", run, "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        process.stdout.close()
    assert (process.returncode, len(list((tmp_path / "out").iterdir()))) == (0, 3)


def test_the_report_prints_it_as_a_table(cumem, tmp_path):
    done = cumem("report", write(tmp_path / "run.json", run_of()), "-o", tmp_path / "r.html")
    rows = [line.split() for line in done.out.splitlines()]
    assert ["cudaHostAlloc,", "zero-copy", "32.8", "52.4"] in rows
    assert ["Pageable,", "copied", "4.10", "6.55"] in rows


def test_a_strategy_that_cannot_yet_be_told_from_the_fastest_is_not_called_slower():
    noisy = link_row("vector_add/pageable/zero_copy", 0.003, **with_interval(0.003, 0.5))
    headline = sheets_of(run_of(extra=[noisy]))["overview"].chart.conclusion.headline
    assert "fastest" not in headline
    assert "1.5" not in headline  # its ratio to the noisy one
    assert "10" in headline.partition("GB/s")[2]
