"""`cumem report`: what it finds, what it doubts and the files beside the page."""

import csv
import json
from html import unescape

import pytest
from markdown_it import MarkdownIt

from chart_runs import (
    HOSTILE,
    MIB,
    ascii_of,
    link_row,
    ours,
    pooled,
    sample,
    sheets_of,
    views_of,
    with_interval,
)
from cumem.analysis.trust import repeatability, warnings_of
from cumem.report.gallery import sections_of
from cumem.report.review import review_of
from documents import doctor_document, document, failed_row, row, skipped_row, write
from edited_runs import CROSSING, edited_run


def review(*contents):
    return review_of(views_of(*contents), "")


def findings(*contents):
    whole = review(*contents)
    said = (*whole.comparisons, *whole.runs[0].findings, *whole.runs[0].lesser_findings)
    return {f.topic.partition(":")[0]: ascii_of(f.text) for f in said}


def warnings(*contents):
    run = pooled(*contents)
    return {warning.topic: warning.text for warning in warnings_of(run, run)}


def test_findings_quote_the_run():
    found = findings(sample())
    assert "74.5 GB/s" in found["Vector add"]
    assert "90% of this run's ceiling" in found["Vector add"]
    assert "cudaHostAlloc takes 131 ms" in found["Getting and releasing an array"]
    assert "Freeing waits for unrelated kernels, except with 'Pageable'." in " ".join(
        found.values()
    )
    assert (
        "the page cache, 'Read through a ring' is fastest, at 37.0 GB/s" in found["Loading a file"]
    )


def test_the_decision_follows_the_data():
    def typical(content):
        return review(content).runs[0].forecast.maps[0].typical

    content = sample()
    for case in content["benchmarks"]:
        if (
            case["name"].startswith(("vector_add", "transfer"))
            and "/pageable/copy" not in case["name"]
        ):
            case["real_time"] *= 100
    assert [typical(each).choice.strategy.baseline for each in (sample(), content)] == [False, True]


def test_an_impossible_rate_is_flagged_and_wins_nothing(tmp_path):
    name = "vector_add/host_alloc/zero_copy/size:256MiB"
    path = edited_run(tmp_path / "run.json", {name: 0.01})
    (run,) = review(json.loads(path.read_text())).runs
    assert name in next(w.text for w in run.warnings if w.topic == "1 impossible rate")
    ranked = next(chart for chart in run.measured if chart.family == "vector_add")
    assert "“cudaHostAlloc, zero-copy”" not in ranked.conclusion.text
    assert any(note.startswith("Set aside (") and "cannot be true" in note for note in ranked.notes)
    estimates = run.forecast.maps[0].decisions[256 * MIB, 1000].candidates
    assert next(each for each in estimates if each.name == "host_alloc/zero_copy").extrapolated


def test_a_sick_machine_is_said_first_and_on_every_chart(cumem, tmp_path):
    path = edited_run(tmp_path / "run.json", {CROSSING: 4}, only="^transfer_.*/copy/size:256MiB")
    verdict = json.loads(cumem("health", path, "--json").out)
    assert cumem("report", path, "-o", tmp_path / "r.html").code == 0
    sheets = sheets_of(json.loads(path.read_text())).values()
    (headline,) = {sheet.alerts[0].partition("trouble. ")[2] for sheet in sheets}
    assert headline.startswith("Sick: ")
    assert headline in str(verdict)
    first_screen = (tmp_path / "r.html").read_text().partition('id="measured"')[0]
    assert headline in unescape(first_screen.partition('class="sick"')[2].partition("</p>")[0])


def test_write_combined_memory_that_the_host_caches_is_never_named():
    def said(cpu_seconds):
        kernels = [
            link_row(f"k/{m}/zero_copy", t) for m, t in (("host_alloc_wc", 1), ("host_alloc", 2))
        ]
        rows = [*kernels, row(PINNED_READ, 1), row(COMBINED_READ, cpu_seconds)]
        return " ".join(findings(ours(rows)).values())

    assert "'cudaHostAlloc (write-combined), zero-copy' is fastest" in said(50)
    assert "write-combined" not in said(1.1)


def test_no_map_for_pageable_data_without_the_cost_of_pinning_it():
    def charts(content):
        return {sheet.name for sheet in sections_of(review(content))["Choosing a strategy"]}

    absent = charts(sample()) - charts(sample("^(?!register_filled|cpu_copy)"))
    assert absent == {"winner_pageable_passes1"}


def test_runs_are_compared_over_their_common_cases():
    old = ours([row("a", 1), row("b", 1), row("c", 1), row("footprint/m", 1), row("old", 1)])
    new = ours([row("a", 0.5), row("b", 2), row("c", 3), row("footprint/m", 9)], host_name="n")
    assert ascii_of(review(old, new).comparisons[0].text) == (
        "Over 3 cases in common, n takes a median 2.00x the time of unknown machine."
        " They clearly differ in 3: from 0.500x (a) to 3.00x (c)."
    )


def test_runs_within_each_others_intervals_do_not_differ_and_a_new_method_is_named():
    old = ours([row("a", 1, p10_seconds=0.9, p90_seconds=1.1)])
    new = ours([row("a", 1.2, **with_interval(1.2, 0.1))], cumem_method="2")
    text = findings(old, new)["Run 2 against Run 1"]
    assert (
        "not clearly differ in any of 1 case in common. They were measured by different methods"
        in text
    )


def test_runs_are_told_apart_by_their_settings():
    runs = [ours([row("k/a/size:4KiB", 1)], cumem_link_blocks=blocks) for blocks in ("16", "132")]
    text = findings(*runs)["Run 2 against Run 1"]
    assert text.endswith("It has zero-copy grid 132, and Run 1 zero-copy grid 16.")
    assert sheets_of(*runs)["k_runs"].caption.endswith("zero-copy grid 132")


@pytest.mark.parametrize(("disturbed", "alerts"), [(2, 0), (3, 1)])
def test_a_chart_of_a_mostly_disturbed_run_says_so(disturbed, alerts):
    run = ours([row("k/a/size:4KiB", 1, **with_interval(1, 0.1, disturbed_rounds=disturbed))])
    assert {len(sheet.alerts) for sheet in sheets_of(run).values()} == {alerts}


PINNED_READ = "cpu_read/host_alloc/size:64KiB"
COMBINED_READ = "cpu_read/host_alloc_wc/size:64KiB"
SOUND = {
    "cumem_gpu_name": "G",
    "cumem_pcie_link": "Gen4 x16",
    "cumem_pcie_link_max": "Gen4 x16",
    "cumem_numa_node": "0",
    "cumem_gpu_numa_node": "0",
    "cumem_gpu_other_processes": "0",
}


@pytest.mark.parametrize(
    ("rows", "context", "topics"),
    [
        ([link_row("k/m/duplex", 0.004, 1, 1), link_row("k/m/resident", 1e-5, 0, 0)], {}, []),
        ([], {"cumem_planned_cases": "5"}, ["Broken run"]),
        ([row(PINNED_READ, 1), row(COMBINED_READ, 1.1)], {}, ["No write-combining"]),
        ([row(PINNED_READ, 1), row(COMBINED_READ, 50)], {}, []),
        ([row("b", 1, p10_seconds=0.7, p90_seconds=1.3)], {}, ["1 noisy case"]),
        ([row("b", 1, **with_interval(1, 0.3))], {}, ["1 noisy case"]),
        ([row("b", 1, **with_interval(1, 0.05, p10_seconds=0.7, p90_seconds=1.3))], {}, []),
        ([row("stall/m/call:free", 1, **with_interval(1, 0.3))], {}, []),
        ([row("b", 1, **with_interval(1, 0.05, disturbed_rounds=1))], {}, ["Busy machine"]),
        ([row("b", 1, **with_interval(1, 0.05, disturbed_rounds=1, rounds=12))], {}, []),
        ([row("gather/m/r/row:4KiB", 1, bytes_per_second=4e10)], {}, ["1 impossible rate"]),
        ([link_row("k/m/r", 0.003)], {}, ["1 impossible rate"]),
        (
            [link_row("k/m/r", 0.003), link_row("transfer_h2d/m/r", 0.004)],
            {"cumem_pcie_link_max": "unknown"},
            ["1 impossible rate"],
        ),
    ],
)
def test_warnings(rows, context, topics):
    assert list(warnings(document([row("a", 1), *rows], **SOUND | context))) == topics


def test_intervals_and_disturbed_rounds_reach_the_page_and_the_csv(cumem, tmp_path):
    runs = [
        document([row("a", 1, **with_interval(1, 0.04, disturbed_rounds=n))]) for n in (0, 1, 0)
    ]
    runs[2]["benchmarks"][0]["real_time"] = 1.06e9
    paths = [write(tmp_path / f"{i}.json", run) for i, run in enumerate(runs)]
    assert cumem("report", *paths, "-o", tmp_path / "r.html").code == 0
    said = "The median interval is 10.0% of its case's time, over 1 case and 12 rounds."
    assert repeatability(pooled(*runs)) == f"{said} Disturbed rounds: 1."
    assert "Disturbed rounds: 1." in (tmp_path / "r.html").read_text()
    with (tmp_path / "r.cases.csv").open(newline="") as file:
        head, line = csv.reader(file)
    assert len(set(head)) == len(head)
    cells = dict(zip(head, line, strict=True))
    assert (cells["low_seconds"], cells["high_seconds"]) == ("0.96", "1.06")
    assert cells["remark"] == "disturbed"
    assert "do not say how well they repeat" in repeatability(pooled(document([row("a", 1)])))


def test_a_filtered_run_with_a_doctor_gives_three_files(cumem, tmp_path):
    content = sample("^vector_add/pageable.*256MiB")
    doctor = doctor_document("in_place", True)
    doctor["context"] = content["context"] | {"cumem_planned_cases": "0"}
    inputs = [write(tmp_path / "run.json", content), write(tmp_path / "doctor.json", doctor)]
    page = tmp_path / "new" / "review.html"
    done = cumem("report", *inputs, "-o", page, "--note", "Recorded")
    assert (done.code, done.out.splitlines()[:2]) == (0, [str(page), "Recorded"])
    assert "“Pageable, staged through a ring” is fastest, at 73.4 GB/s" in " ".join(
        done.out.split()
    )
    for text in (page.read_text(), (page.parent / "review.findings.md").read_text()):
        for expected in ("Recorded", "73.4 GB/s", "Can it?", "cumem_bench --cumem_timeout=20"):
            assert expected in text
    assert "--benchmark_filter=" in page.read_text()  # for the map that it cannot draw
    with (page.parent / "review.cases.csv").open(newline="") as file:
        table = {line["route"]: line for line in csv.DictReader(file)}
    source = content["benchmarks"][0]
    assert float(table["copy"]["seconds"]) == pytest.approx(source["real_time"] / 1e9)
    assert float(table["copy"]["bytes_to_host"]) == source["bytes_to_host"]
    skipped = table["zero_copy"]
    assert (skipped["status"], skipped["seconds"], skipped["bytes_per_second"]) == (
        "skipped",
        "",
        "",
    )
    assert "pageableMemoryAccess" in skipped["remark"]


def test_hostile_text_stays_text_in_markdown_csv_and_the_terminal(cumem, tmp_path):
    rows = [failed_row(HOSTILE, HOSTILE), skipped_row("@SUM(1)", " -2"), row("a", 1, **{"+x": -1})]
    content = document(rows, cumem_gpu_name=HOSTILE, cumem_command_line=f"```\n{HOSTILE}")
    run = write(tmp_path / "run.json", content)
    done = cumem("report", run, "-o", tmp_path / "r.html", "--note", HOSTILE)
    assert done.code == 0
    assert "\x1b" not in done.out + done.err
    tokens = MarkdownIt().parse((tmp_path / "r.findings.md").read_text())
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert not any(token.type in {"html_block", "fence"} for token in tokens)
    assert HOSTILE[:-4] in "".join(child.content for child in inline)
    with (tmp_path / "r.cases.csv").open(newline="") as file:
        cells = [cell for line in csv.reader(file) for cell in line]
    assert [cell for cell in cells if cell.lstrip()[:1] in set("=+-@")] == ["-1.0"]
    assert "'@SUM(1)" in cells


def test_an_input_is_never_the_output(cumem, tmp_path):
    run = write(tmp_path / "run.json", document([row("a", 1)]))
    before = run.read_text()
    done = cumem("report", run, "-o", run)
    assert (done.code, run.read_text()) == (2, before)
    assert cumem("report", run, "-o", tmp_path / "page.txt").code == 2
