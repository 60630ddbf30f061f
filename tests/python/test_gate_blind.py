"""Ways in which a gate could pass because it has nothing to judge by."""

import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from documents import skipped_row
from gate_nights import Lab, case_of, judged

QUIET, SLOW = {"a": 100e-6}, {"a": 200e-6}


@pytest.fixture
def quiet(lab):
    lab.settle(QUIET)
    return lab


def test_a_gpu_is_followed_across_host_names_unless_the_machine_is_named(quiet):
    quiet.context["host_name"] = "f3a9c1"
    finished = quiet.track(quiet.launches(SLOW), "--json")
    assert judged(finished) == (1, {"a": "slower"})
    assert case_of(finished)["cause"] is None
    named = quiet.track(quiet.launches(SLOW), "--json", "--machine=other")
    assert judged(named) == (0, {"a": "new"})


def test_hosts_whose_gpus_have_no_uuid_stay_apart(lab):
    del lab.context["cumem_gpu_uuid"]
    lab.night(QUIET)
    lab.context["host_name"] = "node2"
    assert lab.night(SLOW) == (0, {"a": "new"})


def test_a_replaced_gpu_is_judged_against_its_predecessor_until_it_is_accepted(quiet):
    quiet.context["cumem_gpu_uuid"] = "GPU-2"
    for _ in range(2):
        finished = quiet.track(quiet.launches(SLOW), "--json")
        assert judged(finished) == (1, {"a": "slower"})
        assert "replaced" in case_of(finished)["cause"]
    quiet.accept("a")
    assert len(list(quiet.history.glob("*/*/accepted/*"))) == 1
    assert quiet.night(SLOW) == (0, {"a": "same"})


def test_two_gpus_that_both_keep_reporting_are_judged_apart(lab):
    def night(uuid, times):
        lab.context["cumem_gpu_uuid"] = uuid
        return lab.night(times)[0]

    assert [night(*each) for each in [("A", QUIET), ("B", SLOW)] * 2] == [0, 1, 0, 0]


@pytest.mark.parametrize("year", [2001, 2999])
def test_a_clock_that_jumped_neither_restarts_nor_disables_the_history(quiet, year):
    for day in (1, 2):
        night = quiet.launches(SLOW, date=datetime(year, 1, day, tzinfo=timezone.utc))
        finished = quiet.track(night)
        assert finished.code == 1
        assert f"{year}-01-0{day}" in finished.out
    before = quiet.snapshot()
    assert (quiet.track(night).code, quiet.snapshot()) == (1, before)
    quiet.accept("a")
    finished = quiet.track(quiet.launches(SLOW), "--json")
    assert (finished.code, json.loads(finished.out)["baseline_nights"]) == (0, 10)


def test_a_history_whose_nights_are_all_damaged_is_an_error_that_keeps_tonight(quiet):
    for path in quiet.history.rglob("nights/*/*"):
        path.write_text("x")
    finished = quiet.track(quiet.launches(SLOW))
    assert finished.code == 2
    assert str(quiet.history) in finished.err.splitlines()[-1]
    assert sum(data != b"x" for path, data in quiet.snapshot().items() if path.suffix == ".gz") == 3


def test_a_history_that_cannot_be_listed_is_an_error(lab):
    lab.night()
    (nights,) = lab.history.glob("*/*/nights")
    shutil.rmtree(nights)
    nights.write_text("x")
    finished = lab.track(lab.launches())
    assert finished.code == 2
    assert str(nights) in finished.err


def test_a_required_baseline(lab):
    nights = [{"a": 1}, {"a": 1}, {"renamed": 1}]
    finished = [lab.track(lab.launches(times), "--require-baseline") for times in nights]
    assert [each.code for each in finished] == [4, 0, 4]
    assert finished[2].out.startswith("Judged 0 of 2 cases against 2 nights")


def test_skipped_cases_are_neither_new_nor_judged(tmp_path, cumem):
    lab, rows = Lab(tmp_path, cumem), [skipped_row("gpu", "no GPU")]
    assert "Nothing judged: 1 new, 1 skipped" in lab.track(lab.launches({"a": 1}, rows)).out
    night = lab.launches({"a": 1}, rows, date=datetime.now(timezone.utc) - timedelta(hours=1))
    assert json.loads(lab.track(night, "--json").out)["judged_cases"] == 1
