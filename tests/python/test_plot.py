"""`cumem plot`: the files that it writes and what they show."""

import matplotlib as mpl
import pytest
from matplotlib.image import imread

from chart_runs import (
    HOSTILE,
    SAMPLE,
    bold_texts,
    drawn,
    link_row,
    ours,
    sample,
    sheets_of,
    svg_texts,
    with_interval,
)
from cumem.charts.palette import look_of
from documents import failed_row, row, skipped_row, write


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_every_family_gets_its_charts_and_nothing_runs_off_them(cumem, tmp_path):
    done = cumem("plot", SAMPLE, "-o", tmp_path, "--note", "a long note " * 20)
    assert (done.code, done.err) == (0, "")
    by_size = ("cpu_read", "cpu_write", "cpu_copy", "lifecycle", "route_setup", "register_filled")
    assert files_in(tmp_path) == {
        f"{name}.png"
        for name in (
            "overview",
            *("vector_add_ranked", "vector_add_by_size", "vector_add_small", "job_16MiB"),
            *("transfer_h2d_ranked", "transfer_d2h_ranked", "transfer_duplex_ranked"),
            *("lifecycle", "stall", "footprint", "file_load", "latency", "gather"),
            *("winner_any_passes1", "winner_any_passes4", "winner_pageable_passes1", "break_even"),
            *(f"{family}_by_size" for family in by_size),
        )
    }
    assert sorted(done.out.split()) == sorted(map(str, tmp_path.iterdir()))
    for path in tmp_path.iterdir():
        image = imread(path)
        edges = (image[:8], image[-8:], image[:, :8], image[:, -8:])
        assert min(edge.min() for edge in edges) == 1, path.name


def test_formats_are_what_they_say_and_the_same_each_time(cumem, tmp_path, monkeypatch):
    run = write(tmp_path / "run.json", sample("^latency"))
    cumem("plot", run, "-o", tmp_path / "a", "--format", "png,svg,pdf")
    monkeypatch.setitem(mpl.rcParams, "figure.facecolor", "black")  # as a user's matplotlibrc may
    cumem("plot", run, "-o", tmp_path / "b", "--format", "png,svg,pdf")
    for suffix, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        data = (tmp_path / "a" / f"latency.{suffix}").read_bytes()
        assert data.startswith(start)
        assert data == (tmp_path / "b" / f"latency.{suffix}").read_bytes()


def test_ranked_bars_of_names_that_are_new():
    rows = [
        link_row("fold/cxl/slow_way", 0.01),
        link_row("fold/cxl/fast_way", 0.004),
        link_row("fold/hbm/stays", 0.0001, 0, 0),
        link_row("transfer_h2d/cxl/copy", 0.002),
        skipped_row("fold/tape/fast_way/size:100MiB", "no drive"),
        failed_row("fold/disk/fast_way/size:100MiB", "wrong result"),
        link_row("fold/rom/fast_way", 0.001, mib=1),
    ]
    run = ours(rows, cumem_gpu_name="G1", cumem_driver_version="5.5")
    svg = drawn("fold_ranked", run, note="Recorded")
    texts = svg_texts(svg)
    assert [t for t in texts if t.count("/") == 1 and " " not in t] == [
        "cxl/fast_way",
        "cxl/slow_way",
    ]
    assert texts.index("26.2") < texts.index("10.5")
    assert {
        "G1 · driver 5.5 · 2025-01-01",
        "Recorded",
        "This run is broken: 1 case failed.",
        "ceiling 52.4 GB/s",
    } <= set(texts)
    chart = sheets_of(run)["fold_ranked"].chart
    for words in ("no drive", "wrong result", "rom/fast_way", "1,049 GB/s"):
        assert words in " ".join([chart.conclusion.detail, *chart.notes])
        assert words not in " ".join(texts)
    assert max(float(text) for text in texts if text.isdecimal()) < 60  # the axis ignores it
    for chart in (svg, drawn("fold_by_size", run)):
        assert look_of("fast_way").colour.encode() in chart


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lifecycle", {"First touch", "131 ms", "51.9 ms"}),
        ("stall", {"25.6 ms waits", "128 µs", "The kernel: 25 ms"}),
        ("footprint", {"VmLck", "mlock", "256 MiB"}),
        ("file_load", {"Read through a ring", "37.0", "2.78", "24 MiB"}),
        ("latency", {"338 ns", "37.4 µs"}),
        ("job_16MiB", {"8 batches, 4 passes", "96.7 ms"}),
    ],
)
def test_a_family_shows_the_samples_figures(name, expected):
    assert expected <= set(svg_texts(drawn(name, sample(f"^{name[:3]}"))))


@pytest.mark.parametrize(
    ("name", "cases", "bold"),
    [
        ("k_ranked", [f"k/m/{route}" for route in "abcd"], ["105", "100"]),
        (
            "job_100MiB",
            [f"job/m/{route}" for route in "abcd"],
            ["1 batch, 1 pass", "1.00 ms", "1.05 ms"],
        ),
    ],
)
def test_all_that_tie_with_the_fastest_are_bold(name, cases, bold):
    times = [(0.001, 0.03), (0.001049, 0.03), (0.0012, 0.03), (0.0015, 0.4)]
    rows = [
        link_row(c, t, **with_interval(t, share))
        for c, (t, share) in zip(cases, times, strict=True)
    ]
    svg = drawn(name, ours(rows))
    assert [text for text in bold_texts(svg) if text[0].isdecimal() and "GB" not in text] == bold


@pytest.mark.parametrize("name", ["k_ranked", "k_by_size"])
def test_a_whisker_shows_the_samples_however_wide_the_interval(name):
    ends = with_interval(0.002, 0.8, p10_seconds=0.00199, p90_seconds=0.00202)
    content = ours([link_row("k/m/r", 0.002, mib=mib, **ends) for mib in (50, 100)])
    ticks = [float(text) for text in svg_texts(drawn(name, content)) if text.isdecimal()]
    assert 40 <= max(ticks) < 60  # the rate is 52.4 GB/s, and its interval reaches 262


def test_noise_makes_no_tie_between_runs():
    def run(gpu, *times):
        rows = [link_row(f"k/m/r{i}", t, **with_interval(t, 0.06)) for i, t in enumerate(times)]
        return ours(rows, cumem_gpu_name=gpu)

    texts = svg_texts(drawn("k_runs", run("A", 1, 2, 3), run("B", 1.04, 2.2, 6)))
    assert [
        text.partition("\N{MULTIPLICATION SIGN}")[2]
        for text in texts
        if text[-1:] == ")" and text[0].isdecimal()
    ] == [", tie)", ", unsure)", ")"]


def test_a_job_chart_names_the_advised_strategy_and_not_just_the_fastest():
    times = {"register_huge/zero_copy": 1, "host_alloc/copy": 1.02, "pageable/copy": 2}
    rows = [
        row(f"job/{strategy}/size:1MiB/batches:{batches}/passes:1", time)
        for strategy, time in times.items()
        for batches in (1, 8)
    ]
    headline = sheets_of(ours(rows))["job_1MiB"].chart.conclusion.headline
    assert ("cudaHostAlloc" in headline, "cudaHostRegister" in headline) == (True, False)


def test_many_workloads_become_a_table():
    rows = [row(f"job/m/r/size:1MiB/batches:{n}/passes:1", n) for n in range(1, 7)]
    rows.append(row("job/m/other/size:1MiB/batches:1/passes:1", 0.5))
    texts = svg_texts(drawn("job_1MiB", ours(rows)))
    assert {"6 batches", "6.00 s", "500 ms"} <= set(texts)
    assert texts.count("not run") == 5


def test_a_job_chart_explains_no_brackets_since_it_has_none():
    rows = [row(f"job/m/{route}/size:1MiB/batches:1/passes:1", 1, busy_cpus=4) for route in "ab"]
    text = " ".join(svg_texts(drawn("job_1MiB", ours(rows))))
    assert "own scale" in text
    assert "brackets" not in text


def test_jobs_from_different_sources_are_not_compared_with_each_other():
    content = ours(
        [
            row("job/m/r/size:1MiB/batches:1/passes:1", 3),
            row("job/m/r/source:pageable/size:1MiB/batches:1/passes:1", 7),
        ]
    )
    chosen, heap = (
        set(svg_texts(drawn(name, content))) for name in ("job_1MiB", "job_pageable_1MiB")
    )
    assert chosen & {"3.00 s", "7.00 s"} == {"3.00 s"}
    assert heap & {"3.00 s", "7.00 s", "m/r"} == {"7.00 s", "m/r"}


def test_runs_stand_side_by_side(cumem, tmp_path):
    old = ours([link_row("k/m/r", 0.002), link_row("k/m/gone", 0.004)])
    new = ours([link_row("k/m/r", 0.004), skipped_row("k/m/gone/size:100MiB", "lacking")])
    paths = [write(tmp_path / "old.json", old), write(tmp_path / "new.json", new)]
    assert cumem("plot", *paths, "--separate", "-o", tmp_path / "out").code == 0
    assert files_in(tmp_path / "out") == {"k_runs.png", "run1/k_ranked.png", "run2/k_ranked.png"}
    new["context"]["cumem_gpu_name"] = "G2"
    texts = svg_texts(drawn("k_runs", old, new))
    assert {"G2", "52.4", "26.2 (0.500\N{MULTIPLICATION SIGN})", "skipped"} <= set(texts)


def test_a_run_without_a_gpu_names_what_it_skipped(cumem, tmp_path):
    content = sample("^cpu_read/pageable", cumem_gpu_name="unknown")
    for name in ("cpu_read/host_alloc/size:4KiB", "vector_add/host_alloc/copy/size:4KiB"):
        content["benchmarks"].append(skipped_row(name, "no usable GPU: no driver"))
    done = cumem("plot", write(tmp_path / "run.json", content), "-o", tmp_path / "out")
    assert (done.code, files_in(tmp_path / "out")) == (0, {"cpu_read_by_size.png"})
    assert "No chart for vector_add: skipped (no usable GPU: no driver)" in done.err
    texts = svg_texts(drawn("cpu_read_by_size", content))
    assert "no driver): host_alloc" in " ".join(sheets_of(content)["cpu_read_by_size"].chart.notes)
    assert any(text.startswith("no GPU") for text in texts)


def test_a_truncated_run_is_drawn_with_a_warning(cumem, tmp_path):
    run = write(tmp_path / "run.json", sample("^latency"))
    run.write_text(run.read_text()[:-300])
    done = cumem("plot", run, "-o", tmp_path / "out")
    assert (done.code, files_in(tmp_path / "out")) == (0, {"latency.png"})
    assert "truncated" in done.err


def test_hostile_names_stay_text_and_stay_in_the_folder(cumem, tmp_path):
    families = ["..", "A b", "a_B", "$\\frac{a$", "x" * 300]
    rows = [link_row(f"{family}/$\\bad{{$/_r", 1) for family in families]
    content = ours(rows, cumem_gpu_name=HOSTILE)
    done = cumem("plot", write(tmp_path / "run.json", content), "-o", tmp_path / "out")
    assert done.code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"run.json", "out"}
    names = sorted(files_in(tmp_path / "out"))
    assert len(names) == len(families)
    assert all(name.replace("-", "_").removesuffix(".png").isidentifier() for name in names)
    assert "$\\bad{$/_r" in svg_texts(drawn(names[0].removesuffix(".png"), content))


def test_figures_that_no_axis_can_hold_are_named_or_dropped():
    rows = [row("latency/zero", 0), row("latency/wild", 1e-6, p10_seconds=-1, p90_seconds=1e308)]
    assert "1.00 µs" in svg_texts(drawn("latency", ours(rows)))
    assert "No time: zero." in sheets_of(ours(rows))["latency"].chart.notes


def test_bad_usage_writes_nothing(cumem, tmp_path):
    (taken := tmp_path / "taken").write_text("mine")
    for arguments, message in (
        ([SAMPLE, "-o", tmp_path / "out", "--format", "png,gif"], "'gif' is not one of"),
        ([SAMPLE, tmp_path / "absent.json", "-o", tmp_path / "out"], "absent.json"),
        ([SAMPLE, "-o", taken], "not a folder"),
    ):
        done = cumem("plot", *arguments)
        assert done.code == 2
        assert message in done.err
    assert (files_in(tmp_path), taken.read_text()) == ({"taken"}, "mine")
