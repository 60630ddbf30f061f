"""`cumem ab` from outside, with the real program."""

import json
import os
import shlex
import signal
import subprocess
import sys
from xml.etree import ElementTree as ET

import pytest

from bench_program import BENCH, FAULTY, NO_GPU, ROOT, built, is_gone, run_program, wait_until
from cumem.ab.measure import Experiment
from cumem.ab.verdicts import judgement_of
from cumem.charts.changes import changes_chart
from cumem.charts.render import Sheet, drawn
from cumem.cli import main
from cumem.gate.verdicts import CaseVerdict, Judgement, Verdict
from cumem.turns import NoTime, Pair, Program, Side, Unmeasured, comparison

pytestmark = built
PLAIN = shlex.quote(str(FAULTY))
TWO_CASES = ("--filter", "^turn/(steady|changed)/")


def having(fault):
    return f"env CUMEM_FAULT={fault} {PLAIN}"


def ab(capsys, *arguments):
    code = main(["ab", *map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    return code, {case["name"]: case for case in json.loads(out)["cases"]} if out else err


def script(folder, body):
    (folder / "wrapper").write_text(f'{body}\nexec {PLAIN} "$@"\n')
    return shlex.join(["sh", str(folder / "wrapper")])


def processes_in(log):
    return {int(line.split()[1]) for line in log.read_text().splitlines()}


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("CUMEM_TURN_LOG", str(tmp_path / "turns"))
    return tmp_path / "turns"


def test_a_slower_case_fails_in_every_output_with_its_interval(capsys, tmp_path):
    files = ("--markdown", tmp_path / "a.md", "--junit", tmp_path / "a.xml")
    code, cases = ab(capsys, PLAIN, having("slower"), *TWO_CASES, *files)
    changed = cases["turn/changed"]
    assert (code, changed["verdict"], cases["turn/steady"]["verdict"]) == (1, "slower", "same")
    assert changed["change_low"] <= changed["change"] <= changed["change_high"]
    assert [changed[key] for key in ("change", "before_seconds", "after_seconds")] == pytest.approx(
        [0.2, 1e-3, 1.2e-3]
    )
    assert all(name in (tmp_path / "a.md").read_text() for name in cases)
    failed = ET.parse(tmp_path / "a.xml").findall(".//testcase[failure]")
    assert [test.get("name") for test in failed] == ["turn/changed"]


def test_the_table_has_every_case_and_a_faster_one_passes(capsys):
    assert main(["ab", having("slower"), PLAIN, *TWO_CASES]) == 0
    rows = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert all(part in rows["turn/changed"] for part in ("1.20 ms", "1.00 ms", "-16.7%", "faster"))
    assert rows["turn/steady"].endswith("same")


def test_the_chart_shows_each_change_with_its_interval(capsys, tmp_path):
    assert ab(capsys, PLAIN, having("slower"), *TWO_CASES, "--chart", tmp_path / "a.png")[0] == 1
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    cases = [
        CaseVerdict("a", Verdict.SLOWER, 0.2, interval=(0.1, 0.3)),
        CaseVerdict("b", Verdict.LOST),
    ]
    with drawn(Sheet("ab", changes_chart(Judgement("", cases, in_turns=True), 0.03), "")) as figure:
        lines = [list(line.get_xdata()) for line in figure.axes[0].lines]
        assert figure.axes[0].get_xlim()[1] > 0.3
    assert [0.2] in lines
    assert [0.1, 0.3] in lines


def test_the_threshold_decides_what_counts(capsys):
    code, cases = ab(capsys, PLAIN, having("slower"), *TWO_CASES, "--threshold", "25%")
    assert (code, cases["turn/changed"]["verdict"]) == (0, "same")


def test_turns_never_overlap_and_each_repeat_has_fresh_processes(capsys, log):
    assert ab(capsys, PLAIN, PLAIN, "--filter", "^turn/(steady|last)/")[0] == 0
    turns = [line.split() for line in log.read_text().splitlines()]
    steady, last = ({pid for name, pid in turns if name == case} for case in ("steady", "last"))
    assert len(steady) == len(last) >= 8
    assert steady.isdisjoint(last)
    assert all(map(is_gone, processes_in(log)))


@pytest.mark.parametrize(
    ("a", "b", "verdict", "code"),
    [
        ("none", "crashes", "lost", 1),
        ("none", "skips", "lost", 1),
        ("none", "hangs", "lost", 1),
        ("crashes", "none", "failed", 4),
        ("skips", "none", "new", 0),
    ],
)
def test_a_case_that_gives_no_time_costs_that_case_alone(capsys, a, b, verdict, code):
    found, cases = ab(capsys, having(a), f"{having(b)} --cumem_timeout=2", *TWO_CASES)
    assert (found, cases["turn/changed"]["verdict"]) == (code, verdict)
    assert cases["turn/steady"]["verdict"] == "same"


def test_cases_of_one_side_are_listed_and_none_in_common_is_an_error(capsys):
    def selecting(names):
        return f"{PLAIN} '--benchmark_filter=^turn/({names})/'"

    _, cases = ab(capsys, selecting("steady|changed"), selecting("steady|last"))
    assert [case["verdict"] for case in cases.values()] == ["same", "missing", "new"]
    assert ab(capsys, selecting("steady"), selecting("last"))[0] == 3


def test_it_is_in_doubt_when_most_cases_are_on_one_side_only(capsys):
    commands = (f"{PLAIN} '--benchmark_filter=^turn/({n})/'" for n in ("steady", "[a-z]+"))
    assert main(["ab", *commands, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["doubt"]


def test_gpu_cases_without_a_gpu_do_not_pass(capsys):
    command = f"env CUDA_VISIBLE_DEVICES= {PLAIN}"
    assert ab(capsys, command, command, "--filter", "^(turn/steady|latency/device)/")[0] == 4


@pytest.mark.parametrize("second", ["a", "b"])
def test_a_gpu_that_admits_one_process_is_no_regression(second):
    refusal = NoTime(failed=False, reason="no usable GPU: cudaFree: cudaErrorDevicesUnavailable")
    a, b = Program(["a"]), Program(["b"])
    pair = Pair(Side(a, "case"), Side(b, "case"))
    results = {pair: Unmeasured(**{"a": None, "b": None, second: refusal})}
    judgement = judgement_of(Experiment(a, b, 0.03, 60, pairs=[pair], results=results))
    assert (judgement.exit_code, len(judgement.problems)) == (4, 1)


def test_too_many_cases_for_the_budget_are_refused(capsys):
    code, error = ab(
        capsys, PLAIN, PLAIN, "--filter", "^cpu_read/pageable/", "--time-budget", "0.01"
    )
    assert (code, "--time-budget" in error) == (2, True)


@pytest.mark.parametrize("command", ["false", "echo", "no-such-program", f"{PLAIN} --typo"])
def test_a_command_that_is_no_benchmark_is_named(capsys, command):
    code, error = ab(capsys, PLAIN, command, *TWO_CASES)
    assert (code, f"B ({command})" in error) == (2, True)


@pytest.mark.parametrize("command", ["", "'open", f"CUDA_LAUNCH_BLOCKING=1 {PLAIN}"])
def test_what_is_not_a_list_of_words_is_bad_usage(command):
    with pytest.raises(SystemExit, match="2"):
        main(["ab", PLAIN, command])


def test_no_shell_runs_a_command(capsys, tmp_path):
    assert ab(capsys, PLAIN, f"{PLAIN} ; touch {tmp_path}/made", *TWO_CASES)[0] == 2
    assert not (tmp_path / "made").exists()


def test_a_wrapper_may_print(capsys, tmp_path):
    wrapper = script(tmp_path, "echo hello; echo 7; echo '{}'")
    assert ab(capsys, PLAIN, wrapper, *TWO_CASES)[0] == 0


def test_a_command_that_hangs_is_ended(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "timeout_for", lambda _: 3)
    hang = f'case "$*" in *list_tests*) ;; *) echo $$ > {tmp_path}/pid; exec sleep 600;; esac'
    code, error = ab(capsys, PLAIN, script(tmp_path, hang), *TWO_CASES)
    assert (code, "B (" in error) == (4, True)
    assert is_gone(int((tmp_path / "pid").read_text()))


def test_a_command_that_fails_later_keeps_what_was_known(capsys, tmp_path):
    third_fails = f'echo >> {tmp_path}/n; [ "$(wc -l < {tmp_path}/n)" -lt 3 ] || exit 9'
    code, cases = ab(capsys, PLAIN, script(tmp_path, third_fails), *TWO_CASES)
    steady = cases["turn/steady"]
    assert (code, steady["verdict"], steady["change_low"]) == (4, "inconclusive", None)
    assert steady["change"] == pytest.approx(0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_prints_what_is_known_and_leaves_no_process(tmp_path, log, stop):
    hangs_later = f"echo >> {tmp_path}/n; [ $(wc -l < {tmp_path}/n) -lt 3 ] || CUMEM_FAULT=hangs"
    b = script(tmp_path, f"export CUMEM_FAULT=slower; {hangs_later}")
    with subprocess.Popen(
        [sys.executable, "-m", "cumem", "ab", PLAIN, b, "--filter", "^turn/changed/", "--json"],
        env={**os.environ, "PYTHONPATH": str(ROOT / "plots")},
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        wait_until(lambda: log.exists() and len(processes_in(log)) > 2)
        process.send_signal(stop)
        printed = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130
    assert printed["problems"]
    assert printed["cases"][0]["change"] == pytest.approx(0.2)
    wait_until(lambda: all(map(is_gone, processes_in(log))))


@pytest.mark.parametrize("line", ["nonsense", "[]", '{"case": "turn/none"}', '{"case": 1}'])
def test_the_program_refuses_a_bad_request(line):
    assert run_program(FAULTY, "--cumem_turns", input=line, env=NO_GPU).returncode == 2


def test_results_record_listed_variables_and_no_others():
    variables = {"CUDA_LAUNCH_BLOCKING": "1", "CUDA_TOKEN": "hunter2", "PASSWORD": "hunter2"}
    flags = ("--benchmark_filter=^cpu_read/pageable/size:4KiB", "--benchmark_format=json")
    out = run_program(BENCH, *flags, env=variables).stdout
    assert "CUDA_LAUNCH_BLOCKING=1" in json.loads(out)["context"]["cumem_environment"]
    assert "hunter2" not in out
