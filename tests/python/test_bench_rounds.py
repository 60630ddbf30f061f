import json
import os

import pytest

from bench_program import FAULTY, built, measure, rows_of, run_program

pytestmark = built
FIRST = "--benchmark_filter=^fault/first"


@pytest.mark.parametrize("rounds", [1, 2, 7])
def test_a_fixed_count_of_rounds_gives_one_row_for_each_repetition(rounds):
    done = run_program(
        FAULTY,
        FIRST,
        f"--cumem_rounds={rounds}",
        "--benchmark_repetitions=2",
        "--benchmark_format=json",
    )
    rows = [row for row in json.loads(done.stdout)["benchmarks"] if row["run_type"] == "iteration"]
    assert [(row["repetition_index"], row["rounds"]) for row in rows] == [(0, rounds), (1, rounds)]


def test_every_round_has_a_process_of_its_own_and_a_line_in_the_log(tmp_path):
    log = tmp_path / "rounds.jsonl"
    log.write_text("last night\n" * 1000)
    run_program(
        FAULTY, "--benchmark_filter=its_process", "--cumem_rounds=4", f"--cumem_round_log={log}"
    )
    processes = [round(json.loads(line)["parts"]["process"]) for line in log.open()]
    assert len(set(processes)) == len(processes) >= 4


def test_one_slow_round_shows_in_the_maximum_and_not_in_the_time():
    _, rows = measure(FAULTY, "--benchmark_filter=one_slow_round")
    row = rows["fault/one_slow_round"]
    assert (row["real_time"], row["max_seconds"]) == (pytest.approx(0.03e9), 0.5)


def test_a_budget_that_is_too_short_still_gives_every_case_a_round_and_says_so():
    done = run_program(
        FAULTY,
        "--benchmark_filter=^fault/(first|prints)",
        "--cumem_time_budget=1e-6",
        "--benchmark_format=json",
    )
    assert done.returncode == 0
    assert [row["rounds"] for row in rows_of(done.stdout).values()] == [1, 1]
    assert "--cumem_time_budget was overrun" in done.stderr


def test_a_budget_ends_the_rounds_and_fails_nothing():
    code, rows = measure(
        FAULTY,
        "--benchmark_filter=slow_to_prepare",
        "--cumem_rounds=1000",
        "--cumem_time_budget=0.5",
    )
    assert code == 0
    assert rows["fault/slow_to_prepare"]["rounds"] < 1000


def test_a_count_of_samples_cannot_go_with_a_budget():
    done = run_program(FAULTY, FIRST, "--benchmark_min_time=20x", "--cumem_time_budget=1")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_case_that_is_skipped_late_keeps_its_rounds_and_says_so():
    done = run_program(FAULTY, "--benchmark_filter=skips_third", "--benchmark_format=json")
    assert (done.returncode, rows_of(done.stdout)["fault/skips_third"]["rounds"]) == (0, 2)
    assert "gets no further round: nothing is left" in done.stderr


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer replaces malloc")
def test_heap_arrays_are_mapped_whatever_the_supervisor_has_freed(tmp_path):
    sizes = ",".join(f"{size}k" for size in range(256, 2000, 16))
    out = tmp_path / "run.json"
    run_program(
        FAULTY,
        "--benchmark_filter=^footprint/pageable/size:(256KiB|1MiB)/",
        f"--cumem_sizes={sizes}",
        f"--benchmark_out={out}",
    )
    rows = rows_of(out.read_text())
    assert len(rows) == 2
    for row in rows.values():
        assert row["after_rss_anon_bytes"] < row["asked_bytes"] / 2 < row["held_rss_anon_bytes"]


def test_the_log_may_not_be_the_output(tmp_path):
    out = tmp_path / "run.json"
    done = run_program(
        FAULTY, FIRST, f"--benchmark_out={out}", f"--cumem_round_log={tmp_path}/./run.json"
    )
    assert (done.returncode, out.exists()) == (2, False)
