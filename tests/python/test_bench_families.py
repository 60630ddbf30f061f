"""A family says what it is once, in C++, and everything else follows."""

import json
import re

from bench_program import BENCH, ROOT, TOY, built, run_program
from cumem.gate.nightly.selection import default_filter
from cumem.model.names import parse_name
from cumem.reader.catalogue import parse_description

pytestmark = built
TOY_SOURCE = ROOT / "tests" / "toy" / "cpu_clear.cpp"


def listed(program, *flags):
    lines = run_program(program, "--benchmark_list_tests", *flags).stdout.splitlines()
    return [parse_name(line) for line in lines]


def nightly_cases(program):
    catalogue = parse_description(run_program(program, "--cumem_describe").stdout)
    return listed(program, f"--benchmark_filter={default_filter(catalogue)}")


def test_the_catalogue_has_every_family_and_every_result_has_the_catalogue():
    done = run_program(BENCH, "--cumem_describe", env={"CUDA_VISIBLE_DEVICES": ""})
    catalogue = json.loads(done.stdout)
    assert done.returncode == 0
    assert {f["name"] for f in catalogue["families"]} == {name.family for name in listed(BENCH)}
    assert all(f["title"] and f["summary"] and f["axes"] for f in catalogue["families"])
    for flag in ("--benchmark_filter=^cpu_read/pageable/size:4KiB", "--cumem_doctor"):
        result = run_program(
            BENCH, flag, "--benchmark_format=json", env={"CUDA_VISIBLE_DEVICES": ""}
        )
        assert json.loads(result.stdout)["cumem_catalogue"] == catalogue


def test_a_default_night_has_every_family_with_each_of_its_strategies():
    def pairs(names):
        return {(name.family, name.strategy) for name in names}

    assert pairs(nightly_cases(BENCH)) == pairs(listed(BENCH))
    assert len(nightly_cases(BENCH)) < len(listed(BENCH)) / 2


def test_python_has_never_heard_of_the_toy_family():
    sources = [path for path in (ROOT / "plots" / "cumem").rglob("*.*") if path.suffix != ".pyc"]
    assert [path for path in sources if "cpu_clear" in path.read_text()] == []


def test_a_new_family_is_listed_charted_and_reported(tmp_path, cumem):
    assert {name.family for name in listed(TOY)} - {name.family for name in listed(BENCH)} == {
        "cpu_clear"
    }
    run = tmp_path / "run.json"
    assert (
        run_program(TOY, "--benchmark_filter=^cpu_clear/", f"--benchmark_out={run}").returncode == 0
    )
    assert cumem("plot", run, "-o", tmp_path / "charts", "--format", "svg").code == 0
    (chart,) = (tmp_path / "charts").glob("cpu_clear*.svg")
    assert "clearing an array" in chart.read_text().lower()
    assert cumem("report", run, "-o", tmp_path / "review.html").code == 0
    assert "One CPU thread fills an array with zeroes." in (tmp_path / "review.html").read_text()


def test_a_new_family_is_gated(tmp_path, cumem):
    case = "cpu_clear/pageable/size:1MiB"
    assert [n.identity for n in nightly_cases(TOY) if n.family == "cpu_clear"] == [case]
    night = ("nightly", "--bench", TOY, "--history", tmp_path, "--filter", case, "--no-doctor")
    assert cumem(*night, "--launches", 1).code == 0
    lost = cumem(*night, "--launches", 1, "--json", "--", "--cumem_host_budget=1k")
    verdicts = {one["name"]: one["verdict"] for one in json.loads(lost.out)["cases"]}
    assert (lost.code, verdicts) == (1, {case: "lost"})


def test_a_new_memory_kind_reaches_the_kernels_the_workloads_and_the_catalogue():
    pairs = {"toy_portable/copy", "toy_portable/zero_copy"}
    added = {(n.family, n.strategy) for n in listed(TOY)}
    added -= {(n.family, n.strategy) for n in listed(BENCH)}
    assert {(f, pair) for f in ("vector_add", "job", "workload") for pair in pairs} < added
    entries = json.loads(run_program(TOY, "--cumem_describe").stdout)["workload_strategies"]
    assert entries[0]["baseline"]
    own = [entry for entry in entries if entry["name"] in pairs]
    assert len(own) == 4
    for entry in own:
        calls = entry["batch"] if entry["buffers"] == "new" else entry["setup"]
        assert any("cudaHostAllocPortable" in call for call in calls)


def test_the_manual_shows_the_toy_family_as_it_is_built():
    manual = (ROOT / "docs" / "development.md").read_text()
    (shown,) = [
        code for code in re.findall(r"```cpp\n(.*?)```", manual, re.DOTALL) if "Clear" in code
    ]
    assert shown in TOY_SOURCE.read_text()
