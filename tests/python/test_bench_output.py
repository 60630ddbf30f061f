import csv
import io
import os
import pty
import subprocess

import pytest

from bench_program import (
    BENCH,
    FAULTY,
    HOST_ONLY,
    built,
    measure,
    rows_of,
    run_program,
    strict_json,
)

pytestmark = built
FIRST = "--benchmark_filter=^fault/first"


@pytest.mark.parametrize("mode", [[], ["--cumem_in_process"]])
def test_host_only_cases_give_consistent_rows(mode):
    code, rows = measure(BENCH, HOST_ONLY, "--cumem_sizes=1.5M", *mode)
    assert (code, len(rows)) == (0, 3)
    for row in rows.values():
        assert row["iterations"] >= row["rounds"] >= 1
        assert row["low_seconds"] < row["real_time"] * 1e-9 < row["high_seconds"]
        assert row["bytes_per_second"] * row["real_time"] * 1e-9 == pytest.approx(1536 * 1024)
        assert row["p10_seconds"] <= row["p50_seconds"] <= row["p90_seconds"] <= row["max_seconds"]
    life = rows["lifecycle/pageable/size:1536KiB"]
    phases = ("allocate", "touch", "pin", "unpin", "free")
    whole = sum(life[f"{phase}_seconds"] for phase in phases)
    assert whole == pytest.approx(life["real_time"] * 1e-9)


def test_the_footprint_shows_memory_held_and_returned():
    _, rows = measure(BENCH, "--benchmark_filter=^footprint/(pageable|mlock)", "--cumem_sizes=4M")
    assert rows["footprint/pageable/size:4MiB"]["held_rss_anon_bytes"] > 3 << 20
    assert rows["footprint/pageable/size:4MiB"]["held_vm_lck_bytes"] == 0
    control = rows["footprint/mlock/size:4MiB"]
    if control.get("skipped") or control["held_vm_lck_bytes"] == 0:
        pytest.skip("mlock is refused, or a sanitizer has replaced it")
    assert control["held_vm_lck_bytes"] == 4 << 20
    assert control["unreturned_bytes"] < 2 << 20


def test_the_context_has_the_contracts_keys_as_strings():
    done = run_program(FAULTY, FIRST, "--benchmark_format=json", '--benchmark_context=rack=a"7')
    context = strict_json(done.stdout)["context"]
    keys = "version gpu_name gpu_uuid driver_version runtime_version kernel_release cpu_name"
    for key in [*keys.split(), "pcie_link", "iommu", "huge_pages", "concurrent_managed_access"]:
        assert isinstance(context[f"cumem_{key}"], str)
    assert (context["cumem_schema"], context["cumem_planned_cases"]) == ("1", "1")
    assert context["rack"] == 'a"7'
    assert "'--benchmark_filter=^fault/first'" in context["cumem_command_line"]


@pytest.mark.parametrize(("min_time", "samples"), [("0", 3), ("0.0195s", 20), ("0.0995", 100)])
def test_min_time_is_the_least_that_all_rounds_sample(min_time, samples):
    _, rows = measure(FAULTY, FIRST, f"--benchmark_min_time={min_time}", "--benchmark_time_unit=ms")
    row = rows["fault/first"]
    assert row["iterations"] >= samples
    assert (row["real_time"], row["time_unit"]) == (pytest.approx(1), "ms")


@pytest.mark.parametrize("samples", [1, 2, 20, 99, 100])
def test_a_count_of_samples_is_exact_and_p99_needs_a_hundred(samples):
    _, rows = measure(FAULTY, FIRST, f"--benchmark_min_time={samples}x")
    assert rows["fault/first"]["iterations"] == samples
    assert ("p99_seconds" in rows["fault/first"]) == (samples >= 100)


def test_the_wall_clock_caps_a_case_whose_samples_are_tiny():
    _, rows = measure(
        FAULTY,
        "--benchmark_filter=slow_to_prepare",
        "--benchmark_min_time=0.02",
        "--cumem_rounds=1",
    )
    assert 1 <= rows["fault/slow_to_prepare"]["iterations"] <= 41


def test_aggregates_only_keeps_failed_rows_and_applies_to_the_right_output(tmp_path):
    out = tmp_path / "run.json"
    done = run_program(
        FAULTY,
        "--benchmark_filter=^fault/(first|fails_first)",
        "--benchmark_repetitions=3",
        "--benchmark_enable_random_interleaving",
        "--benchmark_display_aggregates_only",
        "--benchmark_format=json",
        f"--benchmark_out={out}",
    )
    statistics = {f"fault/first_{name}" for name in ("mean", "median", "stddev", "cv")}
    assert set(rows_of(done.stdout)) == {"fault/fails_first", *statistics}
    assert rows_of(done.stdout)["fault/first_median"]["real_time"] == pytest.approx(1e6)
    assert len(strict_json(out.read_text())["benchmarks"]) == 8


def test_the_console_prints_decimal_rates():
    assert "1.00 GB/s" in run_program(FAULTY, FIRST).stdout


def test_csv_takes_counters_that_come_late_and_awkward_messages():
    done = run_program(
        FAULTY,
        "--benchmark_filter=^(fault/(first|skips)/|lifecycle/pageable)",
        "--cumem_sizes=4k",
        "--benchmark_format=csv",
    )
    first, skipped, life = csv.DictReader(io.StringIO(done.stdout), strict=True)
    assert (first["touch_seconds"], float(first["bytes_per_second"])) == ("", pytest.approx(1e9))
    assert (skipped["error_message"], skipped["real_time"]) == ('a "b",?\ufffd c', "")
    assert float(life["touch_seconds"]) > 0


def test_a_terminal_gets_progress_while_standard_output_stays_json():
    screen, terminal = pty.openpty()
    done = run_program(
        FAULTY,
        "--benchmark_filter=^fault/(first|prints)",
        "--benchmark_format=json",
        capture_output=False,
        stdout=subprocess.PIPE,
        stderr=terminal,
    )
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert set(rows_of(done.stdout)) == {"fault/first", "fault/prints"}
    assert "[pass 1, 2/2, about 0:00 left] fault/prints" in shown


def test_a_real_run_goes_through_to_charts_and_a_report(tmp_path, cumem):
    run = tmp_path / "run.json"
    run_program(BENCH, HOST_ONLY, "--cumem_sizes=4k,1M", f"--benchmark_out={run}")
    assert cumem("plot", run, "-o", tmp_path / "charts").code == 0
    assert len(list((tmp_path / "charts").glob("*.png"))) >= 2
    assert cumem("report", run, "-o", tmp_path / "review.html").code == 0
    assert "lifecycle/pageable/size:1MiB" in (tmp_path / "review.html").read_text()


def test_a_small_heap_array_faults_its_pages_in_for_every_sample():
    _, rows = measure(BENCH, "--benchmark_filter=^lifecycle/pageable/", "--cumem_sizes=4,96k,256k")
    kept, mapped = (rows[f"lifecycle/pageable/size:{size}KiB"]["p10_seconds"] for size in (96, 256))
    # On pages that malloc had kept it would take a hundredth.
    assert kept > mapped / 20
