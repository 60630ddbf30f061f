import errno
import json
import math
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from cumem.errors import CumemError
from cumem.gate.nightly import second_look
from cumem.gate.nightly.selection import default_filter
from cumem.model.names import parse_name
from cumem.model.patterns import exactly
from cumem.reader import read_run
from cumem.turns import Answer, Change
from documents import write
from gate_nights import ENVIRONMENT, Lab, case_of, judged

DOCTOR = "doctor/mapped_file/disk"


class Mock:
    def __init__(self, folder, cumem):
        self.folder, self.cumem = folder, cumem
        self.program, self.log = folder / "bench", folder / "plan.log"
        command = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("mock_bench.py"))])
        plan = shlex.quote(str(folder / "plan.json"))
        self.program.write_text(f'#!/bin/sh\nMOCK_PLAN={plan} exec {command} "$@"\n')
        self.program.chmod(0o755)

    def prepare(self, cases, select=("--filter=.",), **plan):
        """The command line for a night on which the program follows this plan."""
        usual = {"doctor": ("in_place", True), "catalogue": None, "status": 0}
        write(self.folder / "plan.json", {"cases": cases, **usual, **plan})
        self.log.write_text("")
        places = ["--bench", self.program, "--history", self.folder / "history"]
        return ["nightly", *places, "--json", "--launches=2", *select]

    def nightly(self, cases, *arguments, **plan):
        return self.cumem(*self.prepare(cases, **plan), *arguments)

    def starts(self):
        """A (case, process id) for each time that a case began."""
        return [tuple(line.split()) for line in self.log.read_text().splitlines()]


@pytest.fixture
def mock(tmp_path, cumem):
    return Mock(tmp_path, cumem)


def test_suspects_alone_are_measured_again_and_a_passing_slowness_is_cleared(mock):
    assert mock.nightly({"ok": 1, "blip": 1, "slow(1)": 1}).code == 0
    code, verdicts = judged(mock.nightly({"ok": 1, "blip": [2, 2, 1], "slow(1)": 2}))
    assert code == 1
    assert [name for name, verdict in verdicts.items() if verdict == "slower"] == ["slow(1)"]
    assert Counter(name for name, _ in mock.starts()) == {"ok": 2, "blip": 4, "slow(1)": 4}
    assert len({process for _, process in mock.starts()}) == 4


def test_a_cleared_suspect_stays_cleared_when_the_summary_is_rebuilt(mock):
    mock.nightly({"blip": 1})
    assert mock.nightly({"blip": [2, 2, 1]}).code == 0
    summary = max(mock.folder.rglob("summary.json"))
    before = summary.read_bytes()
    summary.unlink()
    mock.nightly({"blip": 1})
    assert summary.read_bytes() == before


STAGED = [f"f{family}/pageable/staged" for family in range(6)]
SUITE = dict.fromkeys([*STAGED, *(f"f{n}/{kind}/copy" for n in range(6) for kind in "abc")], 1)
PINNED = "f0/a/copy"


@pytest.fixture
def with_history(mock, tmp_path, cumem):
    """Eight nights, on which the staged cases wander by a few percent."""
    lab, noise = Lab(tmp_path, cumem), random.Random(1)
    lab.context = {"cumem_schema": "1", "host_name": "mock"}
    date = datetime(2024, 12, 1, tzinfo=timezone.utc)
    for day in range(8):
        times = SUITE | {name: noise.gauss(1, 0.04) for name in STAGED}
        assert lab.track(lab.runs(times, date=date + timedelta(days=day))).code == 0
    return mock


def slower_in(finished):
    return {name for name, verdict in judged(finished)[1].items() if verdict == "slower"}


@pytest.mark.parametrize("plan", [{"turns": 1}, {"turns": 1.4}, {}], ids=["turns", "busy", "runs"])
@pytest.mark.parametrize(
    "slowed", [dict.fromkeys(STAGED, 1.15), {PINNED: 1.06}], ids=["a strategy", "one case"]
)
def test_a_suspicion_is_confirmed_the_same_night(with_history, cumem, slowed, plan):
    finished = with_history.nightly(SUITE | slowed, **plan)
    assert (finished.code, slower_in(finished)) == (1, slowed.keys())
    measured_again = {
        name for name, n in Counter(n for n, _ in with_history.starts()).items() if n > 2
    }
    assert measured_again >= slowed.keys()
    assert len(measured_again - slowed.keys()) == (len(slowed) if plan else 0)
    for summary in list(with_history.folder.rglob("summary.json")):
        summary.unlink()
    status = json.loads(cumem("status", "--history", with_history.folder / "history", "--json").out)
    assert set(status["nodes"][0]["regressions"]) == slowed.keys()


def test_without_the_second_look_that_suspicion_passes(with_history):
    finished = with_history.nightly(SUITE | {PINNED: 1.06}, "--time-budget=1e-9")
    assert (finished.code, judged(finished)[1][PINNED]) == (0, "inconclusive")


def test_turns_clear_a_suspect_though_the_host_is_still_busy(with_history):
    finished = with_history.nightly(SUITE | {PINNED: [2, 2, 1]}, turns=2)
    assert (finished.code, judged(finished)[1][PINNED]) == (0, "same")


@pytest.fixture
def with_no_answer(with_history, monkeypatch):
    def no_answer(pairs, *_):
        return dict.fromkeys(pairs, Change(Answer.UNKNOWN, 1.0, 0.0, math.inf, 1.0, 1))

    monkeypatch.setattr(second_look, "compare_in_turns", no_answer)
    return with_history


def test_a_gross_rise_fails_though_its_turns_end_with_no_answer(with_no_answer):
    finished = with_no_answer.nightly(SUITE | {PINNED: 2}, turns=1)
    assert slower_in(finished) == {PINNED}
    assert "1 undecided" in finished.out
    assert "confirmed" not in finished.out


def test_a_small_rise_that_stays_undecided_is_doubted_and_fails_on_the_next_night(
    with_no_answer, cumem
):
    slowed = SUITE | {name: 1.19 for name in SUITE if name.startswith("f0/") and "copy" in name}
    finished = with_no_answer.nightly(slowed, "--time-budget=1e-9")
    assert finished.code == 1  # by the night's own runs
    shutil.rmtree(max(with_no_answer.folder.rglob("nights/*")))

    finished = with_no_answer.nightly(slowed, turns=1)
    assert (finished.code, judged(finished)[1][PINNED]) == (0, "inconclusive")
    assert PINNED in json.loads(finished.out)["doubt"]
    max(with_no_answer.folder.rglob("summary.json")).unlink()
    status = ["status", "--history", with_no_answer.folder / "history", "--stale-after=99999"]
    assert json.loads(cumem(*status, "--json").out)["nodes"][0]["state"] == "unjudged"
    assert PINNED in slower_in(with_no_answer.nightly(slowed, turns=1))


def test_a_slowdown_that_shows_only_among_the_other_cases_is_not_cleared_for_ever(with_history):
    def night(number):
        return with_history.nightly(SUITE | {PINNED: [1.2, 1.2, 1]}, f"--commit={number}", turns=1)

    nights = [night(number) for number in range(6)]
    assert [finished.code for finished in nights] == [0, 0, 0, 0, 1, 1]
    assert case_of(nights[-1], PINNED)["first_bad_commit"] == "0"
    history = with_history.folder / "history"
    assert with_history.cumem("accept", PINNED, "--history", history, "--reason=so").code == 0
    assert [judged(night(number))[1][PINNED] for number in (6, 7)] == ["same", "same"]


def test_a_control_is_steady_has_not_moved_and_is_of_the_same_family(with_history):
    with_history.nightly(SUITE | {PINNED: 1.1, "f0/b/copy": 1.03}, turns=1)
    assert {name for name, _ in with_history.starts()[2 * len(SUITE) :]} == {PINNED, "f0/c/copy"}


def test_turns_that_die_keep_their_answers_and_the_rest_is_run_again(with_history, monkeypatch):
    def dies_after_one_answer(pairs, _threshold, _seconds, watch, *_):
        watch({pairs[0]: Change(Answer.SAME, 1.0, 0.99, 1.01, 1.0, 5)})
        raise CumemError("it died")

    monkeypatch.setattr(second_look, "compare_in_turns", dies_after_one_answer)
    finished = with_history.nightly(SUITE | {PINNED: 3, "f1/a/copy": 2}, turns=1)
    assert slower_in(finished) == {"f1/a/copy"}
    assert [name for name, _ in with_history.starts()[2 * len(SUITE) :]] == ["f1/a/copy"] * 2


def test_the_most_suspicious_go_first_and_the_budget_ends_the_second_look(
    with_history, monkeypatch
):
    slowed = {name: 2 ** (at + 1) for at, name in enumerate(SUITE) if name not in STAGED}
    monkeypatch.setattr(second_look, "monotonic", iter([0, 0, 0, 301]).__next__)
    finished = with_history.nightly(SUITE | slowed)
    assert slower_in(finished) == slowed.keys()
    assert {name for name, _ in with_history.starts()[2 * len(SUITE) :]} == set(list(slowed)[-8:])


def test_a_changed_doctor_fails_the_night(mock):
    mock.nightly({"a": 1})
    code, verdicts = judged(mock.nightly({"a": 1}, doctor=("copies", False)))
    assert (code, verdicts[DOCTOR]) == (1, "changed")


@pytest.mark.parametrize(("status", "code"), [(3, 0), (1, 4)], ids=["no GPU", "failure"])
def test_a_doctor_without_answers(mock, status, code):
    assert mock.nightly({"a": 1}, doctor=status).code == code


@pytest.mark.parametrize(("fault", "problem"), [("crash", "signal 9"), ("hang", "timed out")])
def test_a_run_that_dies_is_kept_as_far_as_it_got(mock, fault, problem):
    finished = mock.nightly({"a": 1, "bad": fault, "c": 1}, "--launches=1", "--timeout=2")
    assert judged(finished) == (4, {"a": "new", DOCTOR: "new"})
    assert problem in finished.err
    assert [name for name, _ in mock.starts()] == ["a", "bad"]


def test_a_run_that_leaves_nothing_costs_only_itself(mock):
    finished = mock.nightly({"a": ["crash", 1], "b": 1}, "--no-doctor")
    assert judged(finished) == (4, {"a": "new", "b": "new"})
    assert mock.nightly({"a": "crash"}).code == 4


def test_gpu_cases_without_a_gpu_break_the_night(mock):
    finished = mock.nightly({"host": 1}, status=3)
    assert finished.code == 4
    assert "no usable GPU" in finished.err


def test_a_history_of_damaged_nights_keeps_tonight(mock):
    mock.nightly({"a": 1})
    for path in mock.folder.rglob("nights/*/*"):
        path.write_text("x")
    assert mock.nightly({"a": 2}).code == 2
    assert len(list(mock.folder.rglob("nights/*"))) == 2


def test_a_night_that_cannot_be_stored_keeps_its_verdict(mock, monkeypatch):
    def no_space(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    mock.nightly({"a": 1})
    monkeypatch.setattr(os, "fsync", no_space)
    finished = mock.nightly({"a": 2}, "--no-doctor")
    assert (finished.code, judged(finished)[1]["a"]) == (1, "slower")
    assert str(mock.folder / "history") in finished.err


def test_a_family_that_only_the_program_knows_is_selected_and_gated(mock):
    toy = {"name": "toy+", "axes": ["n", "m", "size"], "nightly": {"size": "1B", "n": "2"}}
    catalogue = {"families": [toy, {"name": "whole"}]}
    chosen = ["toy+/x/n:2/m:1/size:1B", "whole", "whole/y"]
    others = ["toy+/x/n:20/m:1/size:1B", "toy+/x/n:2/m:1/size:1BB", "wholesome"]
    for seconds, verdict in [(1, "new"), (2, "slower")]:
        cases = dict.fromkeys(chosen + others, seconds)
        finished = mock.nightly(cases, "--no-doctor", catalogue=catalogue, select=())
        assert judged(finished)[1] == dict.fromkeys(chosen, verdict)


def test_a_program_without_a_catalogue_needs_a_filter(mock):
    finished = mock.nightly({"a": 1}, select=())
    assert (finished.code, mock.starts()) == (2, [])
    assert "--filter" in finished.err


def test_the_default_selection_has_every_family_and_strategy_of_the_release():
    run = read_run(Path(__file__).parent / "data/released/0.1.0/run.json.gz")
    names = [f"{identity}/manual_time" for identity in run.cases]
    selected = grep(default_filter(run.catalogue), names)

    def pairs(some):
        return {(name.family, name.strategy) for name in map(parse_name, some)}

    assert pairs(selected) == pairs(names)
    assert len(selected) < len(names) / 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--filter=nothing"], "lists no case"),
        (["--", "--bad"], "unknown flag --bad"),
        (["--bench=./absent"], "cannot run"),
        (["--launches=0"], "positive"),
        (["--machine="], "name"),
        (["--history=/dev/null/x"], "cannot write"),
    ],
)
def test_bad_usage_is_found_before_measuring(mock, arguments, cause):
    finished = mock.nightly({"a": 1}, *arguments)
    assert finished.code == 2
    assert cause in finished.err
    assert mock.starts() == []


def test_a_stop_signal_during_the_recheck_ends_the_run_and_keeps_the_night(mock):
    mock.nightly({"a": 1})
    mock.log.write_text("")

    def stop_once_it_hangs():
        if eventually(lambda: len(mock.starts()) == 3):
            os.kill(os.getpid(), signal.SIGTERM)

    stopper = threading.Thread(target=stop_once_it_hangs)
    stopper.start()
    finished = mock.nightly({"a": [2, 2, "hang"]})
    stopper.join()
    assert finished.code == 130
    assert len(list(mock.folder.rglob("summary.json"))) == 2
    with pytest.raises(ProcessLookupError):
        os.kill(int(mock.starts()[-1][1]), 0)


def test_a_killed_nightly_leaves_no_process(mock):
    command = [sys.executable, "-m", "cumem", *map(str, mock.prepare({"a": "hang"}))]
    environment = ENVIRONMENT | {"TMPDIR": str(mock.folder)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as nightly:
        started = eventually(mock.starts)
        nightly.kill()
    assert started
    assert eventually(lambda: not is_running(started[0][1]))


def eventually(probe):
    for _ in range(600):
        if found := probe():
            break
        time.sleep(0.05)
    return found


def is_running(process_id):
    """A process that has ended has no command line, even while nobody has reaped it."""
    try:
        return bool(Path(f"/proc/{process_id}/cmdline").read_bytes())
    except OSError:
        return False


def grep(expression, lines):
    command, text = ["grep", "-E", expression], "\n".join(lines)
    return subprocess.check_output(command, input=text, text=True).splitlines()


def test_an_exact_filter_is_a_posix_expression_for_just_its_names():
    names = ["f<a[1], b{2}>(x|y)*+?^$\\", "a.c"]
    assert grep(exactly(names), [*names, "abc", "a.c/more"]) == names
