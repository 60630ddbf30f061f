"""Google Benchmark files of other projects."""

import csv
import json

import pytest

from documents import document, row, write


@pytest.mark.parametrize(
    ("program", "name", "runs", "nanoseconds"),
    [
        ("./bench_b", "fill", 2, [10, 30]),
        ("./bench_a", "fill", 1, [20]),
        ("./bench_b", "copy", 1, [10, 30]),
    ],
)
def test_one_name_in_two_programs_is_not_pooled(cumem, tmp_path, program, name, runs, nanoseconds):
    later = "2025-01-01T02:00:09+00:00"
    a = write(tmp_path / "a.json", document([row("fill", 10e-9)], executable="./bench_a"))
    b = write(tmp_path / "b.json", document([row(name, 30e-9)], executable=program, date=later))
    assert cumem("report", a, b, "-o", tmp_path / "review.html").code == 0
    rows = list(csv.DictReader((tmp_path / "review.cases.csv").read_text("utf-8-sig").splitlines()))
    assert sorted(float(each["seconds"]) * 1e9 for each in rows) == pytest.approx(nanoseconds)
    assert len({each["run"] for each in rows}) == runs


def with_caches(path, seconds, caches):
    return write(path, document([row("fill", seconds)], caches=caches))


def caches_with_l3(mebibytes):
    return [
        {"type": "Data", "level": 1, "size": 2**15, "num_sharing": 2},
        {"type": "Unified", "level": 3, "size": mebibytes << 20, "num_sharing": 8},
    ]


def test_a_change_of_caches_is_named_as_the_cause(cumem, tmp_path):
    old = with_caches(tmp_path / "old.json", 100e-9, caches_with_l3(32))
    new = with_caches(tmp_path / "new.json", 200e-9, caches_with_l3(48))
    (case,) = json.loads(cumem("compare", old, new, "--json").out)["cases"]
    assert (case["verdict"], case["cause"]) == ("slower", "L3 cache 32 MiB -> 48 MiB")


@pytest.mark.parametrize("caches", [None, "none", [1], [{"level": [3], "size": "big"}, {}]])
def test_caches_that_cannot_be_read_are_unknown(cumem, tmp_path, caches):
    old = with_caches(tmp_path / "old.json", 100e-9, caches_with_l3(32))
    new = with_caches(tmp_path / "new.json", 200e-9, caches)
    (case,) = json.loads(cumem("compare", old, new, "--json").out)["cases"]
    assert (case["verdict"], case["cause"]) == ("slower", None)
