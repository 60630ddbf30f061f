"""`--filter` and `--size`, and other projects' files."""

import csv

import pytest

from chart_runs import SAMPLE, concluded, drawn, link_row, ours, sample, svg_texts
from documents import document, failed_row, row, write


def stems(folder):
    return {path.stem for path in folder.iterdir()}


def test_a_trimmed_run_is_not_broken_and_keeps_its_ceiling_and_costs(cumem, tmp_path):
    pattern = "^vector_add/(pageable|host_alloc)/copy"
    done = cumem("report", SAMPLE, "--filter", pattern, "--size", "256M", "-o", tmp_path / "r.html")
    assert (done.code, done.err) == (0, "")
    with (tmp_path / "r.cases.csv").open(newline="") as file:
        assert [line["case"] for line in csv.DictReader(file)] == [
            f"vector_add/{memory}/copy/size:256MiB" for memory in ("pageable", "host_alloc")
        ]
    findings = (tmp_path / "r.findings.md").read_text()
    assert "Broken" not in findings
    assert "ceiling" in findings
    assert "use “cudaHostAlloc, copied”" in findings
    assert "in place" not in findings
    assert "--benchmark_filter='^" not in (tmp_path / "r.html").read_text()


def test_a_size_keeps_the_cases_that_have_none(cumem, tmp_path):
    run = write(tmp_path / "run.json", sample("^(latency|cpu_read)"))
    assert cumem("plot", run, "--size", "4k", "-o", tmp_path / "out").code == 0
    assert stems(tmp_path / "out") == {"latency", "cpu_read_ranked"}


def test_a_files_odd_size_can_be_asked_for(cumem, tmp_path):
    run = write(tmp_path / "run.json", ours([row("a/size:1001B", 1), row("b/size:1MiB", 1)]))
    assert cumem("plot", run, "--size", "1001B", "-o", tmp_path / "out").code == 0
    assert stems(tmp_path / "out") == {"a"}


@pytest.mark.parametrize(
    ("planned", "pattern", "warning"),
    [("2", "^a", ""), ("2", "^b", "1 case(s) failed"), ("3", "^a", "cut short")],
)
def test_only_damage_to_what_is_shown_counts(cumem, tmp_path, planned, pattern, warning):
    content = ours([link_row("a/m/r", 1), failed_row("b/m", "no")], cumem_planned_cases=planned)
    done = cumem("plot", write(tmp_path / "run.json", content), "--filter", pattern, "-o", tmp_path)
    assert (warning in done.err) if warning else done.err == ""


@pytest.mark.parametrize("command", ["plot", "report"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--filter", "vector_ad/"], "matches no case; the nearest are"),
        (["--filter", "("], "no regular expression"),
        (["--size", "3MiB"], "matches no case; the cases have 4KiB"),
        (["--size", "big"], "is not a size"),
        (["--filter", "^stall", "--size", "4k"], "these cases have no size"),
    ],
)
def test_a_choice_of_nothing_writes_nothing(cumem, tmp_path, command, options, message):
    done = cumem(command, SAMPLE, *options, "-o", tmp_path / "out.html")
    assert (done.code, stems(tmp_path)) == (2, set())
    assert message in done.err


def test_another_projects_file_gets_a_chart_a_family(cumem, tmp_path):
    names = ["sort/8", "sort/64", "fill<int>", "fill<float>", "parse", "print"]
    content = document([row(name, seconds) for seconds, name in enumerate(names, start=1)])
    assert cumem("plot", write(tmp_path / "run.json", content), "-o", tmp_path / "out").code == 0
    assert stems(tmp_path / "out") == {"sort", "fill", "benchmarks"}
    assert concluded("sort", content) == "Times run from 1.00 s (sort/8) to 2.00 s (sort/64)."
    texts = svg_texts(drawn("benchmarks", content))
    assert {"parse", "print"} <= set(texts)
    assert not any("GPU" in text or "fastest" in text for text in texts)
