"""Result files of earlier versions open whole, in today's words."""

import gzip
import json
from pathlib import Path

import pytest

from bench_program import BENCH
from chart_runs import link_row, ours, pooled
from cumem.analysis.pooling import group_runs
from cumem.health.machines import machines_of
from cumem.launcher import Bench
from cumem.model.catalogue import Catalogue
from cumem.reader import read_run
from cumem.reader.machine import machine_of
from documents import document, row

RELEASED = Path(__file__).parent / "data" / "released"
FIRST, SECOND = (RELEASED / version / "run.json.gz" for version in ("0.1.0", "0.2.0"))


@pytest.mark.parametrize(("path", "method"), [(FIRST, "1"), (SECOND, "2")])
def test_a_stored_run_has_todays_words_and_all_of_its_cases(path, method):
    run = read_run(path)
    assert len(run.cases) == len(json.loads(gzip.decompress(path.read_bytes()))["benchmarks"])
    assert machine_of(run.context).method == method
    assert run.catalogue.strategy("host_alloc/zero_copy").title == "cudaHostAlloc, zero-copy"
    names = [case.name for case in run.cases.values()]
    assert all(run.catalogue.family(name.family).title for name in names)
    kernel = [name for name in names if name.family == "vector_add"]
    assert all(run.catalogue.strategy(name.strategy).recipe for name in kernel)
    assert all(
        run.catalogue.strategies_for(source, "new") for source in ("any", "pageable", "file")
    )


@pytest.mark.skipif(not BENCH.exists(), reason="scripts/test builds the program")
@pytest.mark.parametrize("path", [FIRST, SECOND])
@pytest.mark.parametrize("table", ["memories", "routes", "strategies"])
def test_its_titles_are_the_programs(path, table):
    today = getattr(Bench([str(BENCH)], 60).catalogue(), table)
    stored = getattr(read_run(path).catalogue, table)
    assert {name: stored[name].title for name in stored} == {n: today[n].title for n in stored}


@pytest.mark.parametrize(("flag", "pools"), [("--cumem_staging_threads=2", 2), ("--v=1", 1)])
def test_a_tuned_run_of_the_first_release_is_not_pooled_with_a_default_one(flag, pools, tmp_path):
    content = json.loads(gzip.decompress(FIRST.read_bytes()))
    content["context"]["cumem_command_line"] += f" {flag}"
    (tmp_path / "other.json").write_text(json.dumps(content))
    runs = [read_run(FIRST), read_run(tmp_path / "other.json")]
    assert len(group_runs(runs)) == pools
    assert len(machines_of(runs)) == 1  # its health is that of the same machine


def test_a_file_of_today_keeps_its_own_words_and_borrows_none():
    content = ours([link_row("k/mine/copy", 1)], cumem_method="3")
    content["cumem_catalogue"] = {"memories": [{"name": "mine", "title": "Pinned"}]}
    catalogue = pooled(content).catalogue
    assert (catalogue.memory("mine").title, catalogue.routes) == ("Pinned", {})


@pytest.mark.parametrize("damaged", [None, 7, "text", []])
def test_what_is_no_catalogue_counts_as_none(damaged):
    content = ours([row("a", 1)])
    assert pooled(content | {"cumem_catalogue": damaged}).catalogue == pooled(content).catalogue


def test_another_projects_file_is_left_alone():
    run = pooled(document([row("vector_add", 1)]))
    assert (run.catalogue, machine_of(run.context).method) == (Catalogue(), None)
