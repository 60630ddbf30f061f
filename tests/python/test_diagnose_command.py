"""`cumem diagnose` from outside: its inputs, its prices and its outputs."""

import gzip
import json
import sqlite3
import sys
from contextlib import closing

import pytest

from advice_machine import Machine
from cumem.reader.profile import events
from documents import mock_program, write
from profiles import Program, trace, write_database

SPEEDUP = pytest.approx(25 / 10, rel=0.02)
HOSTILE = "\x1b[2J$\\frac$ <b>\n'; DROP TABLE x"


def program(name="load"):
    def step(p):
        with p.range(name):
            p.copy(10, by="cudaMemcpy")
        p.kernel(5)
        p.sync()

    return Program().loop(step)


@pytest.fixture
def run(tmp_path):
    return Machine().saved(tmp_path / "run.json")


@pytest.fixture
def database(tmp_path):
    return write_database(tmp_path / "a report?#.sqlite", program())


@pytest.fixture
def document():
    pytest.importorskip("ijson")
    return trace(program())


def of_2021(event):
    names = {"cuda_runtime": "Runtime", "kernel": "Kernel", "gpu_memcpy": "Memcpy"}
    event["cat"] = names.get(event["cat"], "Operator")
    event["tid"] = f"stream {event['tid']}" if event["args"].pop("stream", 0) else str(event["tid"])


EDITS = {
    "2021": of_2021,
    "text times": lambda event: event.update(ts=str(event["ts"]), dur=str(event["dur"])),
    "whole times": lambda event: event.update(ts=round(event["ts"]), dur=round(event["dur"])),
    "unsigned": lambda event: event["args"].update(id=2**64 - 1),
    "late GPU": lambda event: event.update(ts=event["ts"] + 60 * ("stream" in event["args"])),
    "early GPU": lambda event: event.update(ts=event["ts"] - 300 * ("stream" in event["args"])),
}
ENCODINGS = {
    "gzip": lambda document: gzip.compress(json.dumps(document).encode()),
    "BOM": lambda document: json.dumps(document).encode("utf-8-sig"),
    "bad byte": lambda document: json.dumps(document).encode().replace(b"load", b"\xff"),
    "list": lambda document: json.dumps(document["traceEvents"][::-1]).encode(),
}


@pytest.mark.parametrize("form", [*EDITS, *ENCODINGS])
def test_every_form_of_a_trace_gives_the_same_answer(cumem, tmp_path, run, document, form):
    for event in document["traceEvents"] if form in EDITS else ():
        EDITS[form](event)
    path = tmp_path / "trace"
    path.write_bytes(ENCODINGS.get(form, ENCODINGS["gzip"])(document))
    assert json.loads(cumem("diagnose", path, run, "--json").out)["speedup"] == SPEEDUP


def test_a_copy_without_a_size_is_found_with_a_caution(cumem, tmp_path, document):
    for event in document["traceEvents"]:
        event["args"].pop("bytes", None)
    answer = json.loads(cumem("diagnose", write(tmp_path / "t", document), "--json").out)
    assert [(f["kind"], f["mean_bytes"]) for f in answer["findings"]] == [("pageable_h2d", None)]
    assert any("no size" in caution for caution in answer["cautions"])


def only_cpu(document):
    kept = [event for event in document["traceEvents"] if "stream" not in event["args"]]
    return json.dumps(kept).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda d: json.dumps(d).encode()[:-500], "cut off"),
        (lambda d: gzip.compress(json.dumps(d).encode())[:-50], "cut off"),
        (lambda d: json.dumps(d).replace('"ts": ', '"ts": "x", "y": ').encode(), "event 1 "),
        (lambda d: json.dumps(d).replace('"dur": ', '"dur": "inf", "y": ').encode(), "event 1 "),
        (only_cpu, "no CUDA activity"),
        (lambda _: b'{"benchmarks": []}', "not a PyTorch trace"),
        (lambda _: b"", "empty"),
        (lambda _: b"some text", "neither"),
        (lambda _: b"NVIDIA Tegra Profiler Report", "nsys export --type sqlite"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(cumem, tmp_path, document, content, cause):
    (path := tmp_path / "profile").write_bytes(content(document))
    finished = cumem("diagnose", path)
    assert (finished.code, finished.out) == (2, "")
    assert cause in finished.err


def test_a_cut_off_database_is_refused(cumem, database):
    database.write_bytes(database.read_bytes()[:-5000])
    finished = cumem("diagnose", database)
    assert finished.code == 2
    assert "cut off" in finished.err


def test_a_database_is_left_as_it_is_and_needs_no_parser(cumem, database, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "ijson", None)
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    before = {path: path.read_bytes() for path in database.parent.iterdir()}
    assert json.loads(cumem("diagnose", database, run, "--json").out)["speedup"] == SPEEDUP
    assert {path: path.read_bytes() for path in database.parent.iterdir()} == before
    assert "pip install ijson" in cumem("diagnose", run).err


def test_a_long_profile_is_judged_by_its_end_up_to_a_limit(cumem, database, run, monkeypatch):
    monkeypatch.setattr(events, "MAX_KEPT", 22)
    answer = json.loads(cumem("diagnose", database, run, "--json").out)
    assert (answer["speedup"], len(answer["cautions"])) == (SPEEDUP, 1)
    monkeypatch.setattr(events, "MAX_EVENTS", 22)
    finished = cumem("diagnose", database, run)
    assert finished.code == 2
    assert "22 events" in finished.err


@pytest.mark.parametrize("has_run", [False, True])
def test_without_its_cases_a_finding_has_only_a_ceiling(cumem, tmp_path, database, has_run):
    runs = [Machine().without("transfer_h2d").saved(tmp_path / "run.json")] * has_run
    answer = json.loads(cumem("diagnose", database, *runs, "--json").out)
    (finding,) = answer["findings"]
    assert (answer["speedup"], finding["speedup"], finding["saved_seconds"]) == (None,) * 3
    assert finding["most_saved_seconds"] == pytest.approx(0.02, rel=0.01)
    assert "--bench" in cumem("diagnose", database, *runs).out


def test_another_gpus_prices_get_a_caution(cumem, tmp_path, database, run):
    assert json.loads(cumem("diagnose", database, run, "--json").out)["cautions"] == []
    machine = Machine()
    machine.context["cumem_gpu_name"] = "Other GPU"
    assert "Other GPU" in cumem("diagnose", database, machine.saved(tmp_path / "other.json")).out


def test_bench_measures_only_what_the_findings_need(cumem, tmp_path, database, monkeypatch):
    needed = "transfer_h2d/host_alloc/copy/size:10MiB"
    cases = {needed: 0.005, needed.replace("h2d", "d2h"): "crash"}
    monkeypatch.setenv(
        "MOCK_PLAN", str(write(tmp_path / "plan.json", {"cases": cases, "status": 0}))
    )
    (tmp_path / "plan.log").touch()
    bench = mock_program(tmp_path / "bench", "mock_bench.py")
    finished = cumem("diagnose", database, "--bench", bench, "--json")
    assert json.loads(finished.out)["speedup"] == SPEEDUP
    assert cumem("diagnose", database, "--bench", bench, "--", "--bad").code == 2


def test_the_lines_suit_the_profile(cumem, tmp_path, database, document):
    assert "cudaMallocHost" in cumem("diagnose", database).out
    assert "pin_memory=True" in cumem("diagnose", write(tmp_path / "t", document)).out


def test_names_stay_text_in_every_output(cumem, tmp_path, run):
    hostile = program(HOSTILE)
    path, slide = write_database(tmp_path / "p", hostile), tmp_path / "slide.svg"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE TARGET_INFO_GPU SET name = ?", [HOSTILE])
    finished = cumem("diagnose", path, run, "-o", slide)
    assert finished.code == 0
    assert "\x1b" not in finished.out
    assert "\\x1b[2J$\\frac$" in finished.out
    assert "<b>" not in slide.read_text()
    answer = json.loads(cumem("diagnose", path, run, "--json").out)
    assert answer["findings"][0]["operator"] == HOSTILE


def test_the_slide_has_a_step_now_and_after_the_fix(cumem, tmp_path, database, run):
    answer = json.loads(cumem("diagnose", database, run, "--json", "-o", tmp_path / "s.svg").out)
    for seconds in (answer["seconds"], answer["seconds"] / answer["speedup"]):
        assert f"<!-- {seconds * 1e3:.1f} ms -->" in (tmp_path / "s.svg").read_text()


def test_a_slide_needs_prices_and_replaces_no_input(cumem, tmp_path, database, run):
    named = database.rename(tmp_path / "p.svg")
    assert cumem("diagnose", named, run, "-o", named).code == 2
    assert cumem("diagnose", named, "-o", tmp_path / "s.png").code == 2
    assert sorted(tmp_path.iterdir()) == [named, run]
