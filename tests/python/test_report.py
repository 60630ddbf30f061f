"""`cumem report`: what it finds, what it doubts and the files beside the page."""

import csv
import json

import pytest
from markdown_it import MarkdownIt

from chart_runs import (
    HOSTILE,
    MIB,
    SAMPLE,
    link_row,
    ours,
    pooled,
    pooled_runs_of,
    ranged,
    sample,
    svg_texts,
)
from cumem import units
from cumem.analysis.trust import repeatability, unchecked, warnings_of
from cumem.charts.render import render
from cumem.report.gallery import first_maps, sections_of
from cumem.report.review import review_of
from documents import doctor_document, document, failed_row, row, skipped_row, write


def findings(*contents):
    review = review_of(pooled_runs_of(*contents), "")
    return {f.topic: f.text for f in (*review.comparisons, *review.runs[0].findings)}


def warnings(*contents):
    return {warning.topic: warning.text for warning in warnings_of(pooled(*contents))}


def test_findings_quote_the_run():
    found = findings(sample())
    assert found["Bandwidth"].startswith(
        "Vector add at 256 MiB reaches 74.5 GB/s with host_alloc/pipelined"
    )
    assert "90% of the link's ceiling" in found["Bandwidth"]
    assert "managed_global/fault, gets 6.77 GB/s" in found["Bandwidth"]
    assert "from 51.9 ms with register_anon to 131 ms with host_alloc" in found["Set-up"]
    assert found["Stalls"].endswith("for 4 of 5 kinds of memory; not for pageable.")
    assert "37.0 GB/s warm with pread_staged" in found["Files"]
    assert "Footprint" not in found


def test_memory_that_does_not_come_back_is_a_finding():
    kept = row("footprint/m/size:64MiB", 1, asked_bytes=64 * MIB, unreturned_bytes=32 * MIB)
    assert findings(document([kept])) == {"Footprint": "Memory did not come back from m (32 MiB)."}


def test_the_choice_is_the_advisors(cumem):
    asked = cumem("advise", SAMPLE, "--size", "256MiB", "--json")
    best = json.loads(asked.out)["ranking"][0]
    text = findings(sample())["Arrays of 256 MiB"]
    assert text.startswith(f"Predicted for one batch: {best['strategy']}")
    assert units.duration(best["seconds"]) in text


def test_the_map_follows_the_data():
    def winners(content):
        (sheet,) = first_maps(review_of(pooled_runs_of(content), ""))
        return svg_texts(render(sheet, ["svg"], live_text=True)["svg"])

    content = sample()
    assert winners(content).count("pageable") < 10
    for case in content["benchmarks"]:
        if case["name"].startswith("vector_add") and "pageable" not in case["name"]:
            case["real_time"] *= 100
    assert winners(content).count("pageable") == 10


def test_no_map_for_pageable_data_without_the_cost_of_pinning_it():
    def charts(content):
        sections = sections_of(review_of(pooled_runs_of(content), ""))
        return {sheet.name for section in sections for sheet in section.shown}

    absent = charts(sample()) - charts(sample("^(?!register_filled|cpu_copy)"))
    assert absent == {"winner_pageable_passes1"}


def test_runs_are_compared_over_their_common_cases():
    old = ours([row("a", 1), row("b", 1), row("c", 1), row("footprint/m", 1), row("old", 1)])
    new = ours([row("a", 0.5), row("b", 2), row("c", 3), row("footprint/m", 9)], host_name="n")
    assert findings(old, new)["Run 2 against run 1"].replace("\N{MULTIPLICATION SIGN}", "x") == (
        "Over 3 cases in common, run 2 takes a median 2.00x the time of run 1."
        " The ranges lie apart in 3: from 0.500x (a) to 3.00x (c)."
    )


def test_runs_within_each_others_ranges_are_a_tie_and_a_new_method_is_named():
    old = ours([row("a", 1, p10_seconds=0.9, p90_seconds=1.1)])
    new = ours([row("a", 1.2, **ranged(1.2, 0.1))], cumem_method="2")
    text = findings(old, new)["Run 2 against run 1"]
    assert "Every one is a tie. They were measured by different methods" in text


@pytest.mark.parametrize(
    ("share", "said"),
    [(0.01, "with m/a. The slowest, m/b,"), (0.03, "with m/a (tied with m/b).")],
)
def test_a_finding_names_no_winner_that_the_ranges_cannot_tell(share, said):
    rows = [link_row(name, t, **ranged(t, share)) for name, t in (("k/m/a", 1), ("k/m/b", 1.04))]
    assert said in findings(document(rows))["Bandwidth"]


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
        ([], {"cumem_pcie_link": "Gen4 x8"}, ["Slow link"]),
        ([], {"cumem_numa_node": "1"}, ["Far NUMA node"]),
        ([], {"cumem_gpu_other_processes": "2"}, ["Shared GPU"]),
        ([], dict.fromkeys(list(SOUND)[2:], "unknown"), []),
        ([], {"cumem_planned_cases": "5"}, ["Broken run"]),
        ([row(PINNED_READ, 1), row(COMBINED_READ, 1.1)], {}, ["No write-combining"]),
        ([row(PINNED_READ, 1), row(COMBINED_READ, 50)], {}, []),
        ([row("b", 1, p10_seconds=0.7, p90_seconds=1.3)], {}, ["1 noisy case"]),
        ([row("b", 1, **ranged(1, 0.3))], {}, ["1 noisy case"]),
        ([row("b", 1, **ranged(1, 0.05, p10_seconds=0.7, p90_seconds=1.3))], {}, []),
        ([row("stall/m/call:free", 1, **ranged(1, 0.3))], {}, []),
        ([row("b", 1, **ranged(1, 0.05, disturbed_rounds=1))], {}, ["Busy machine"]),
        ([row("b", 1, **ranged(1, 0.05, disturbed_rounds=1, rounds=12))], {}, []),
        ([row("gather/m/r/row:4KiB", 1, bytes_per_second=4e10)], {}, ["Rate above the link"]),
        ([link_row("k/m/r", 0.003)], {}, ["Rate above the link"]),
        (
            [link_row("k/m/r", 0.003), link_row("transfer_h2d/m/r", 0.004)],
            {"cumem_pcie_link_max": "unknown"},
            ["Rate above the link"],
        ),
    ],
)
def test_warnings(rows, context, topics):
    assert list(warnings(document([row("a", 1), *rows], **SOUND | context))) == topics


def test_one_launch_on_a_shared_gpu_is_enough_and_the_unknown_is_said():
    quiet = document([row("a", 1)], **SOUND | {"cumem_numa_node": "unknown"})
    shared = {**quiet, "context": quiet["context"] | {"cumem_gpu_other_processes": "1"}}
    assert list(warnings(quiet, shared)) == ["Shared GPU"]
    assert unchecked(pooled(quiet)) == ["NUMA placement"]


def test_ranges_and_disturbed_rounds_reach_the_page_and_the_csv(cumem, tmp_path):
    launches = [document([row("a", 1, **ranged(1, 0.04, disturbed_rounds=n))]) for n in (0, 1, 0)]
    launches[2]["benchmarks"][0]["real_time"] = 1.06e9
    paths = [write(tmp_path / f"{i}.json", launch) for i, launch in enumerate(launches)]
    assert cumem("report", *paths, "-o", tmp_path / "r.html").code == 0
    said = "The median range is 10.0% of its case's time, over 1 case and 12 rounds."
    assert repeatability(pooled(*launches)) == f"{said} Disturbed rounds: 1."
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
    assert "73.4 GB/s with pageable/staged" in done.out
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
    assert "must end in .html" in done.err
