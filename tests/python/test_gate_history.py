import errno
import gzip
import json
import os
import subprocess
import sys

import pytest

from documents import write
from gate_nights import ENVIRONMENT, Lab, judged


def test_the_raw_runs_are_kept_byte_for_byte(lab):
    night = lab.runs()
    lab.track(night)
    kept = {gzip.decompress(path.read_bytes()) for path in lab.history.rglob("*.json.gz")}
    assert kept == {path.read_bytes() for path in night.iterdir()}


def test_tracking_again_changes_nothing(lab):
    night = lab.runs()
    first = json.loads(lab.track(night, "--json").out)["cases"]
    before = lab.snapshot()
    files = sorted(night.iterdir())
    for arguments in (files[::-1], files + files, files[:1]):
        assert json.loads(lab.track(*arguments, "--json").out)["cases"] == first
    for path in files:
        path.write_bytes(gzip.compress(path.read_text().replace("\n", "\r\n").encode()))
    assert lab.track(night).code == 0
    assert lab.snapshot() == before


def test_a_run_cannot_be_in_two_nights(lab):
    first = lab.runs()
    lab.track(first)
    finished = lab.track(first, lab.runs())
    assert finished.code == 2
    assert "already" in finished.err


def test_summaries_are_rebuilt_from_the_raw_runs(lab):
    lab.pass_nights(nights=3)
    before = lab.snapshot()
    for summary in list(lab.history.rglob("summary.json")):
        summary.unlink()
    assert lab.track(lab.folder / "night3").code == 0
    assert lab.snapshot() == before


@pytest.mark.parametrize("pattern", ["summary.json", "*.gz", "accepted/*", "cumem-history.json"])
def test_a_damaged_file_is_named_and_passed_over(lab, pattern):
    lab.night()
    lab.accept("b")
    damaged = next(lab.history.rglob(pattern))
    damaged.write_bytes(damaged.read_bytes()[:9])
    finished = lab.track(lab.runs({"a": 2}))
    assert finished.code == 1
    assert str(damaged) in finished.err


def test_one_wrong_digit_in_a_summary_is_noticed(lab):
    lab.night({"a": 1.5})
    summary = next(lab.history.rglob("summary.json"))
    summary.write_text(summary.read_text().replace('"seconds":[1.', '"seconds":[0.'))
    finished = lab.track(lab.runs({"a": 1.5}))
    assert finished.code == 0
    assert "checksum" in finished.err


def test_a_ruined_night_is_passed_over_and_mended_by_tracking_it_again(lab):
    lab.night()
    before = lab.snapshot()
    for path in lab.history.rglob("nights/*/*"):
        path.write_bytes(b"\0")
    assert "no readable run" in lab.track(lab.folder / "night1").err
    assert lab.snapshot() == before


def test_a_newer_format_is_left_alone(lab):
    write(lab.history / "cumem-history.json", {"format": 2})
    assert lab.track(lab.runs()).code == 2
    assert len(lab.snapshot()) == 1


@pytest.mark.parametrize("name", ["..", "../../x", "/x", "a\nb", "cumem-history.json"])
def test_names_cannot_leave_the_history(lab, name):
    lab.context["cumem_gpu_name"] = name
    assert lab.track(lab.runs(), "--machine", name).code == 0
    assert len(list(lab.history.glob("*/*/nights/*/summary.json"))) == 1
    assert lab.accept("a", "--machine", name).code == 0


KILLED_AT_A_SYNC = """
import itertools, os, sys
from cumem.cli import main
import cumem.gate.track
for kill_at in itertools.count():
    if os.fork() == 0:
        calls = itertools.count()
        os.fsync = lambda _: next(calls) == kill_at and os.kill(os.getpid(), 9)
        os._exit(main(["track", sys.argv[1], "--history", f"{sys.argv[2]}{kill_at}"]))
    if os.wait()[1] == 0:
        break
"""


def test_a_kill_at_any_write_leaves_a_whole_night_or_none(lab, cumem, tmp_path):
    night = lab.runs()
    command = [sys.executable, "-c", KILLED_AT_A_SYNC, night, tmp_path / "killed"]
    subprocess.run(command, env=ENVIRONMENT, check=True, capture_output=True, timeout=60)
    histories = list(tmp_path.glob("killed*"))
    assert {len(list(h.glob("*/*/nights/[!.]*/*"))) for h in histories} == {0, 4}
    for history in histories:
        finished = cumem("track", night, "--history", history)
        assert (finished.code, finished.err) == (0, "")
        assert len(list(history.glob("*/*/nights/[!.]*/*"))) == 4


def test_many_writers_at_once(lab, tmp_path, cumem):
    other = Lab(tmp_path, cumem, host="node2")
    nights = [lab.runs(), lab.runs(), other.runs()]
    command = [sys.executable, "-m", "cumem", "track", "--history", lab.history]
    writers = [subprocess.Popen([*command, n], env=ENVIRONMENT) for n in [*nights, nights[0]]]
    assert [writer.wait(60) for writer in writers] == [0] * 4
    assert len(list(lab.history.glob("*/*/nights/*"))) == 3
    assert len(list(lab.history.rglob("*.json.gz"))) == 9


@pytest.fixture
def fill_disk(monkeypatch):
    def no_space(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: monkeypatch.setattr(os, "fsync", no_space)


@pytest.mark.parametrize(("time", "code", "verdict"), [(1, 4, "same"), (2, 1, "slower")])
def test_a_full_disk_is_named_and_the_night_is_still_judged(lab, fill_disk, time, code, verdict):
    lab.pass_nights({"a": 1})
    night, before = lab.runs({"a": time}), lab.snapshot()
    fill_disk()
    finished = lab.track(night, "--json")
    assert judged(finished) == (code, {"a": verdict})
    (problem,) = json.loads(finished.out)["problems"]
    assert str(lab.history) in problem
    assert os.strerror(errno.ENOSPC) in problem
    assert lab.snapshot() == before


def test_other_commands_name_the_file_that_a_full_disk_refused(lab, cumem, fill_disk, tmp_path):
    lab.night()
    page = tmp_path / "trend.html"
    page.write_text("earlier")
    fill_disk()
    accepted, drawn = lab.accept("a"), cumem("trend", "--history", lab.history, "-o", page)
    assert (accepted.code, str(lab.history) in accepted.err) == (4, True)
    assert (drawn.code, str(page) in drawn.err, page.read_text()) == (4, True, "earlier")
