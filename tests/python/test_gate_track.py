import json
import shlex

import pytest

from documents import document, failed_row, row, skipped_row, write
from gate_nights import Lab, case_of, judged

SLOW_A = {"a": 1.2, "b": 1}


def footprint(unreturned_mib, seconds=1):
    counters = {"unreturned_bytes": unreturned_mib * 2**20, "asked_bytes": 2**28}
    return [row("footprint/host_alloc/size:256MiB", seconds, **counters)]


def test_a_regression_fails_until_it_is_accepted(lab):
    lab.pass_nights()
    for _ in range(2):
        assert lab.night(SLOW_A) == (1, {"a": "slower", "b": "same"})
    assert "a (was slower +" in lab.accept("^a").out
    assert lab.track(lab.folder / f"night{lab.nights}").code == 0
    assert lab.night(SLOW_A) == (0, {"a": "same", "b": "same"})
    assert lab.night({"a": 1.35, "b": 1})[0] == 1
    (record,) = lab.history.rglob("accepted/*.json")
    assert json.loads(record.read_text())["reason"] == "meant <b>so</b>"


def test_a_whole_name_accepts_that_case_alone(lab):
    lab.night({"a": 1, "ab": 1, "f(x": 1})
    lab.night({"a": 2, "ab": 2, "f(x": 2})
    assert lab.accept("a").code == lab.accept("f(x").code == 0
    _, verdicts = lab.night({"a": 2, "ab": 2, "f(x": 2})
    assert [name for name, verdict in verdicts.items() if verdict == "slower"] == ["ab"]


@pytest.mark.parametrize(
    "arguments", [["z"], ["("], [""], ["a", "--machine=x"], ["a", "--reason="]]
)
def test_a_bad_acceptance_changes_nothing(lab, arguments):
    lab.night()
    before = lab.snapshot()
    assert lab.accept(*arguments).code == 2
    assert lab.snapshot() == before


def test_the_cause_is_what_changed_when_the_regression_began(lab):
    lab.context["cumem_kernel_release"] = "6.1"
    lab.pass_nights()
    lab.context["cumem_driver_version"] = "580"
    lab.night(SLOW_A)
    lab.context["cumem_kernel_release"] = "6.8"
    cases = json.loads(lab.track(lab.runs({"a": 1.2, "b": 1.2}), "--json").out)["cases"]
    assert [case["cause"] for case in cases] == ["driver 570 -> 580", "kernel 6.1 -> 6.8"]


def test_a_lost_case_stays_lost_until_it_is_accepted(lab):
    lab.night({"a": 1})
    skipped = [skipped_row("a", "no pools")]
    for _ in range(2):
        assert lab.night({}, skipped) == (1, {"a": "lost"})
    lab.accept("a")
    assert lab.night({}, skipped) == (0, {"a": "same"})


def test_a_failure_in_one_run_breaks_the_night(lab):
    lab.night()
    night = lab.runs()
    write(night / "bad.json", document([failed_row("a", "wrong result")], **lab.context))
    code, verdicts = judged(lab.track(night, "--json"))
    assert (code, verdicts["a"]) == (4, "failed")


def test_a_vanished_gpu_loses_its_cases(lab):
    lab.night({"a": 1, "b": 1, "host": 1})
    lab.context = {"host_name": "node1", "cumem_gpu_name": "unknown"}
    finished = lab.track(lab.runs({"host": 1}, [skipped_row("a", "no GPU")]))
    assert finished.code == 1
    assert "2 lost" in finished.out
    assert "1 case(s) were skipped, 1 with: no GPU" in finished.out
    assert "Likely cause: the GPU (NVIDIA H100) is gone" in finished.out


def test_footprints_are_judged_by_what_comes_back_and_never_by_time(lab):
    nights = [footprint(0), footprint(6, seconds=9), footprint(250), footprint(250), footprint(-3)]
    assert [lab.night({}, rows)[0] for rows in nights] == [0, 0, 1, 1, 0]


def test_machines_and_gpus_stay_apart(lab, tmp_path, cumem):
    lab.night({"a": 1})
    assert Lab(tmp_path, cumem, host="node2").night({"a": 2}) == (0, {"a": "new"})
    lab.context |= {"cumem_gpu_uuid": "GPU-2", "cumem_gpu_name": "NVIDIA H200"}
    assert lab.night({"a": 2}) == (0, {"a": "new"})


def test_accepting_for_one_machine_and_for_all(lab, tmp_path, cumem):
    labs = [lab, Lab(tmp_path, cumem, host="node2")]
    for time in (1, 2):
        for each in labs:
            each.night({"a": time})
    lab.accept("a", "--machine", "node1")
    assert [each.night({"a": 2})[0] for each in labs] == [0, 1]
    lab.accept("a", "--all-machines")
    assert [each.night({"a": 2})[0] for each in labs] == [0, 0]


@pytest.mark.parametrize("key", ["host_name", "cumem_gpu_uuid"])
def test_runs_from_different_places_are_not_one_night(lab, key):
    first = lab.runs()
    lab.context[key] = "other"
    assert lab.track(first, lab.runs()).code == 2
    assert not lab.history.exists()


def test_a_late_night_is_judged_by_the_nights_before_its_date(lab):
    early, late = lab.runs({"a": 1}), lab.runs({"a": 2})
    assert [lab.track(night).code for night in (late, early, late)] == [0, 0, 1]


def test_nights_with_one_timestamp_keep_the_order_of_tracking(lab, tmp_path):
    runs = [write(tmp_path / f"{n}.json", document([row("a", 2**n)])) for n in range(5)]
    assert [lab.track(run).code for run in runs] == [0, 1, 1, 1, 1]


def test_a_run_without_a_date_is_tracked_once_with_a_warning(lab, tmp_path):
    run = write(tmp_path / "run.json", {"benchmarks": [row("a", 1)]})
    assert "date" in lab.track(run).err
    assert "tracked before" in lab.track(run).out


def test_a_dry_run_lists_every_case_that_an_acceptance_resets(lab, cumem):
    lab.pass_nights({"a": 1, "ab": 1, "c": 1})
    lab.night({"a": 2, "ab": 1, "c": 1})
    before = lab.snapshot()
    listed = cumem("accept", "^a", "--history", lab.history, "--dry-run").out.splitlines()[1:]
    assert lab.snapshot() == before
    assert lab.accept("^a").out.splitlines()[1:] == listed
    (record,) = lab.history.rglob("accepted/*.json")
    assert [line.split()[0] for line in listed] == json.loads(record.read_text())["cases"]
    assert len(listed) == 2


@pytest.mark.parametrize("summaries", ["kept", "deleted"])
def test_a_regression_names_its_times_night_commits_and_commands(lab, cumem, summaries):
    name, times = "f(x)/size:1MiB", {"b": 1}
    lab.context["cumem_command_line"] = "'my bench' --benchmark_out=x --cumem_sizes=1MiB"
    for night in range(8):
        lab.track(lab.runs({name: 1} | times), f"--commit=good{night}")
    lab.track(lab.runs(times), "--commit=without")
    lab.context["commit"] = "bad0"
    lab.track(lab.runs({name: 1.2} | times))
    if summaries == "deleted":
        for summary in list(lab.history.rglob("summary.json")):
            summary.unlink()
    night = lab.runs({name: 1.2} | times)
    case = case_of(lab.track(night, "--commit=bad1", "--json"), name)

    assert (case["before_seconds"], case["after_seconds"]) == pytest.approx((1, 1.2), rel=0.01)
    assert (case["last_good_commit"], case["first_bad_commit"]) == ("good7", "bad0")
    assert case["since"] == "2025-01-11 00:00:00 UTC"
    its_filter = r"--benchmark_filter=^f\(x\)/size:1MiB(/|$)"
    assert shlex.split(case["reproduce"]) == ["my bench", "--cumem_sizes=1MiB", its_filter]
    summary = lab.track(night).out
    for key in ("since", "last_good_commit", "first_bad_commit", "reproduce", "accept"):
        assert case[key] in summary
    assert cumem(*shlex.split(case["accept"])[1:]).code == 0
    assert lab.track(night).code == 0


def test_a_tail_that_has_grown_for_three_nights_fails_until_it_is_accepted(lab):
    def night(p99):
        return lab.track(lab.runs({"a": 100e-6}, p99_seconds=p99), "--json")

    assert [night(p99).code for p99 in [110e-6] * 8 + [11e-3] * 2] == [0] * 10
    finished = night(11e-3)
    assert finished.code == 1
    assert "tail: p99 110 µs -> 11.0 ms" in case_of(finished)["detail"]
    lab.accept("a")
    assert night(11e-3).code == 0


def test_a_wide_interval_in_the_rows_outweighs_nights_that_happen_to_agree(lab, tmp_path, cumem):
    def step(lab, width):
        for time in [1] * 6 + [1.12]:
            rows = [row("a", time, low_seconds=time / width, high_seconds=time * width)]
            code, _ = lab.night({}, rows)
        return code

    assert (step(lab, 1.01), step(Lab(tmp_path, cumem, host="node2"), 1.2)) == (1, 0)


def test_a_new_method_starts_new_times_blames_no_machine_and_still_loses_cases(lab):
    lab.pass_nights()
    lab.context |= {"cumem_method": "2"}
    finished = lab.track(lab.runs({"a": 2}, [failed_row("b", "wrong")]), "--json")
    assert judged(finished) == (1, {"a": "new", "b": "lost"})
    (note,) = json.loads(finished.out)["notes"]
    assert "1 -> 2" in note
    assert [lab.night({"a": time, "b": 1})[0] for time in (2, 4)] == [0, 1]


def test_the_catalogue_says_which_families_are_judged_by_their_counters(lab, tmp_path):
    def night(number, seconds, unreturned):
        rows = [row("leak/x", seconds, unreturned_bytes=unreturned, asked_bytes=1)]
        catalogue = {"families": [{"name": "leak", "measures": "counters"}]}
        content = document(rows, date=f"2025-01-0{number + 1}", **lab.context) | {
            "cumem_catalogue": catalogue
        }
        return judged(lab.track(write(tmp_path / f"{number}.json", content), "--json"))[1]["leak/x"]

    assert [night(0, 1, 0), night(1, 9, 0), night(2, 1, 2**30)] == ["new", "same", "changed"]


def test_a_dry_run_judges_and_stores_nothing(lab):
    assert lab.track(lab.runs(), "--dry-run").code == 0
    assert not lab.history.exists()
    lab.pass_nights()
    night, before = lab.runs(SLOW_A), lab.snapshot()
    dry = judged(lab.track(night, "--dry-run", "--json"))
    assert lab.snapshot() == before
    assert dry == judged(lab.track(night, "--json")) == (1, {"a": "slower", "b": "same"})


def test_a_busy_host_is_named(lab):
    lab.context["cumem_reference_memory_seconds"] = "1.5e-05"
    lab.pass_nights()
    lab.context["cumem_reference_memory_seconds"] = "2.3e-05"
    finished = lab.track(lab.runs(SLOW_A), "--json")
    assert finished.code == 1
    assert "+53%" in case_of(finished)["cause"]
    assert any("+53%" in note for note in json.loads(finished.out)["notes"])


@pytest.mark.parametrize(
    ("method", "expected"),
    [("3", ["new", "slower", "slower"]), ("4", ["new", "new", "slower"]), ("5", ["new"] * 3)],
)
def test_only_cases_that_a_method_changed_start_a_new_baseline(lab, cumem, method, expected):
    names = ["f/pageable/staged", "g/pageable/copy", "f/pageable/copy"]
    lab.context["cumem_method"] = "2"
    lab.pass_nights(dict.fromkeys(names, 1))
    old = lab.folder / "night1"
    lab.context["cumem_method"] = method
    night = lab.runs(dict.fromkeys(names, 2))
    methods = [{"name": "3", "cases": ["*/staged"]}, {"name": "4", "cases": ["g/*"]}]
    for path in night.iterdir():
        write(path, json.loads(path.read_text()) | {"cumem_catalogue": {"methods": methods}})
    assert list(judged(lab.track(night, "--json"))[1].values()) == expected
    compared = judged(cumem("compare", old, night, "--json"))[1].values()
    assert list(compared) == [verdict.replace("new", "inconclusive") for verdict in expected]


def test_the_summary_s_command_accepts_every_slower_case_and_no_other(lab, cumem):
    names = [f"f{number}/{route}" for number in range(20) for route in ("staged", "copy")]
    slowed = [*names[::2], "f1/copy"]
    lab.night(dict.fromkeys(names, 1))
    summary = lab.track(lab.runs({name: 1 + (name in slowed) for name in names})).out
    (command,) = (line for line in summary.splitlines() if "cumem accept" in line)
    assert cumem(*shlex.split(command)[3:]).code == 0
    (record,) = lab.history.rglob("accepted/*.json")
    assert sorted(json.loads(record.read_text())["cases"]) == sorted(slowed)
