import gzip
import json
from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cumem.errors import InputError
from cumem.model import Status, pool_runs
from cumem.reader import parse_run, read_run, read_runs
from cumem.reader.text import MAX_BYTES, decode
from documents import doctor_document, document, failed_row, row, skipped_row, write

ROWS = [
    row("copy/size:4KiB", 1.0, bytes_per_second=4096, p50_seconds=0.9),
    row("copy/size:4KiB", 4.0, bytes_per_second=1024, p50_seconds=3.9),
    row("copy/size:4KiB", 2.0, bytes_per_second=2048, p50_seconds=1.9),
    skipped_row("hmm", "needs HMM"),
    failed_row("wrong", "element 7 differs"),
]
TEXT = json.dumps(document(ROWS, host_name="größe"), indent=2, ensure_ascii=False)


def parse(content):
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    return parse_run(text.encode(), "run.json")


def test_cases_have_medians_and_reasons():
    run = parse(TEXT)
    copy, skipped, failed = run.cases.values()
    assert (copy.seconds, copy.times, copy.bytes_per_second) == (2.0, (1.0, 4.0, 2.0), 2048)
    assert copy.counters == {"p50_seconds": 1.9}
    assert (skipped.status, skipped.reason, skipped.seconds) == (Status.SKIPPED, "needs HMM", None)
    assert run.failed == [failed]
    assert "element 7 differs" in run.problems[0]


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ["utf-8-sig", "utf-16", "utf-32", "cp1252"]),
        f"\ufeff{TEXT}".encode("utf-16-be"),
        f"\x1b[32m\N{CHECK MARK} ready\x1b[0m\n{TEXT}".encode(),
        TEXT.replace("\n", "\r\n").encode(),
        gzip.compress(TEXT.encode("utf-16")),
        f'[init] {{x}}\n{{"level": "info"}}\n{{"cut\nready: {TEXT}\ndone\n'.encode(),
        json.dumps(json.loads(TEXT), sort_keys=True).encode(),
        *(TEXT.replace('"cpu_time": 1.0', f'"x": {x}').encode() for x in ["NaN", "-nan", "inf"]),
    ],
    ids=range(13),
)
def test_the_same_run_however_it_was_saved(tmp_path, data):
    (tmp_path / "run").write_bytes(data)
    assert read_run(tmp_path / "run") == parse(TEXT)


@given(st.text(st.characters(codec="utf-8"), min_size=1), st.sampled_from(["utf-8", "utf-16"]))
def test_no_text_is_taken_for_another_encoding(text, encoding):
    assert decode(f"-{text}".encode(encoding)) == f"-{text}"


def test_a_windows_path_with_bare_backslashes():
    run = parse(TEXT.replace('"host_name"', r'"executable": "C:\src\bench.exe", "host_name"'))
    assert run.context.get("executable") == r"C:\src\bench.exe"
    assert not run.recovered


@pytest.mark.parametrize(("unit", "time"), [("ns", 2e6), ("us", 2e3), ("ms", 2), ("s", 0.002)])
def test_time_units(unit, time):
    assert parse(document([row("a", 0, real_time=time, time_unit=unit)])).cases["a"].seconds == 2e-3


@pytest.mark.parametrize("marked", [True, False], ids=["current", "2017"])
@pytest.mark.parametrize("repetitions", [[], [1, 2, 6]], ids=["aggregates_only", "all"])
def test_aggregates_are_not_cases(marked, repetitions):
    rows = [{"name": "BM_a/8", "real_time": time} for time in repetitions]
    for statistic, time in {"mean": 3, "median": 2, "stddev": 2.6, "cv": 0.9}.items():
        marks = {"run_type": "aggregate", "run_name": "BM_a/8", "aggregate_name": statistic}
        rows.append({"name": f"BM_a/8_{statistic}", "real_time": time, **(marks if marked else {})})
    rows += [{"name": "BM_a_BigO", "big_o": "N"}, {"name": "BM_mean", "real_time": 5}]
    cases = parse(document(rows)).cases
    assert {name: case.seconds for name, case in cases.items()} == {"BM_a/8": 2e-9, "BM_mean": 5e-9}


def test_benchmarks_that_differ_only_in_a_suffix_stay_apart():
    run = parse(document([row("a/iterations:1", 1), row("a/iterations:9", 9)]))
    assert [case.seconds for case in run.cases.values()] == [1, 9]


@pytest.mark.parametrize("order", [1, -1], ids=["as registered", "interleaved"])
def test_benchmarks_with_one_name_stay_apart(order):
    times = [(0, 1), (0, 3), (1, 50), (4, 70)]
    rows = [row("copy/size:4KiB", time, family_index=index) for index, time in times]
    rows.append(row("copy#3/size:4KiB", 9, family_index=5))
    cases = parse(document(rows[::order])).cases
    assert {name.removesuffix("/size:4KiB"): case.seconds for name, case in cases.items()} == {
        "copy": 2,
        "copy#2": 50,
        "copy#3": 9,
        "copy#4": 70,
    }


@pytest.mark.parametrize("time", [float("nan"), float("inf"), -1])
def test_an_unusable_time_is_never_a_measurement(time):
    run = parse(document([row("a", time), row("b", time), row("b", 2)]))
    assert run.cases["a"].status is Status.FAILED
    assert run.cases["b"].times == (2,)


def test_fewer_cases_than_planned_is_cut_short():
    assert parse(document(ROWS, cumem_planned_cases="4")).cut_short
    assert not parse(document(ROWS, cumem_planned_cases="3")).cut_short


@pytest.mark.parametrize("date", ["2025-01-01T04:00:00+02:00", "2025-01-01 02:00:00"])
def test_dates_are_utc(date):
    context = parse(document(ROWS, date=date, cumem_gpu_name="unknown")).context
    assert context.date == datetime(2025, 1, 1, 2, tzinfo=timezone.utc)
    assert context.gpu_name is None


def test_doctor_answers():
    (answer,) = parse(doctor_document("in_place", good=True)).doctor
    assert [(e.outcome, e.good) for e in answer.experiments] == [("in_place", True)]


def test_a_folder_of_runs_pools(tmp_path):
    write(tmp_path / "1.json", document([row("a", 1), row("a", 2)]))
    (tmp_path / "2.json.gz").write_bytes(
        gzip.compress(json.dumps(document([row("a", 9)])).encode())
    )
    (tmp_path / "notes.txt").write_text("not a run")
    assert pool_runs(read_runs([tmp_path])).cases["a"].times == (1, 2, 9)


def test_every_cut_keeps_exactly_the_complete_rows():
    text = json.dumps(document([row(f"c{i}", i) for i in range(3)]), indent=2)
    row_end = "\n    }"
    for length in range(text.index(row_end) + len(row_end), len(text)):
        run = parse(text[:length])
        assert len(run.cases) == text[:length].count(row_end)
        assert "truncated" in run.problems[0]


def test_a_cut_gzip_file_is_recovered(tmp_path):
    data = gzip.compress(json.dumps(document([row(f"c{i}", i) for i in range(500)])).encode())
    (tmp_path / "cut.gz").write_bytes(data[: len(data) // 2])
    run = read_run(tmp_path / "cut.gz")
    assert run.recovered
    assert 100 < len(run.cases) < 500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("Benchmark      Time      CPU   Iterations\nBM_a  1 ns  1 ns  9", "console text"),
        ("name,iterations,real_time\n", "CSV"),
        ('{"results": []}', "not from Google Benchmark"),
        ('{"benchmarks": [{"name": "pytest", "stats": {}}]}', "no real_time"),
        ('{"benchmarks": []}', "no measurements"),
        ('{"benchmarks": [{"name": "a_stddev", "real_time": 1}]}', "only statistics"),
        ('{"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "h"}]}', "time unit"),
        ('{"context": {"cumem_schema": "2"}, "benchmarks": []}', "upgrade"),
        ('{"benchmarks": ' + "[" * 40 + "]" * 40 + "}", "nested deeper"),
        ("[" * 200_000, "nested deeper"),
        (TEXT[:30], "truncated"),
        (TEXT + TEXT, "several runs"),
    ],
    ids=range(13),
)
def test_other_input_names_the_file_and_the_cause(text, cause):
    with pytest.raises(InputError, match=f"run.json: .*{cause}"):
        parse(text)


def test_the_size_limit_counts_unpacked_bytes(tmp_path):
    (tmp_path / "big.gz").write_bytes(gzip.compress(b" " * 2**20) * (MAX_BYTES // 2**20 + 1))
    with pytest.raises(InputError, match="limit of 64 MiB"):
        read_run(tmp_path / "big.gz")


JSON_VALUE = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


def assert_sound_or_refused(data):
    try:
        run = parse_run(data, "run.json")
    except InputError:
        return
    for case in run.cases.values():
        assert case.measured == bool(case.times)
        assert all(0 <= time < float("inf") for time in case.times)


@given(st.dictionaries(st.sampled_from([*ROWS[0], "skipped", "aggregate_name"]), JSON_VALUE))
def test_fields_of_any_type(fields):
    assert_sound_or_refused(json.dumps(document([{**ROWS[0], **fields}])).encode())


@given(st.integers(0, len(TEXT)), st.integers(0, 20), st.binary(max_size=20))
def test_damage_anywhere(start, length, noise):
    data = TEXT.encode()
    assert_sound_or_refused(data[:start] + noise + data[start + length :])
