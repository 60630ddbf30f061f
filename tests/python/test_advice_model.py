"""What the model charges. Sums are in the milliseconds per MiB of advice_machine.COSTS."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest

from advice_machine import CPU, MIB, MS, Machine, candidate, job_row, sized_rows
from cumem.advice import Workload, words
from documents import failed_row, row, skipped_row

PLAIN, PINNED, ZERO_COPY = "pageable/copy", "host_alloc/copy", "host_alloc/zero_copy"
PAGEABLE, FILE = {"source": "pageable"}, {"source": "file"}


@pytest.mark.parametrize(
    ("strategy", "workload", "once", "per_batch"),
    [
        (PLAIN, {}, 3 * 1 + 0.3, CPU + 6),
        (PINNED, {"passes": 4}, 3 * 10 + 0.3, CPU + 1.5 + 3 * 0.03),
        (ZERO_COPY, {}, 3 * 10, CPU + 1.2),
        # The output, and so the CPU's read, is in host_alloc.
        ("host_alloc_wc/zero_copy", {}, 2 * 20 + 10, CPU + 2),
        # Every batch but the first pulls its inputs back; only the first pass faults.
        ("managed_global/fault", {"passes": 4}, 3 * 2 - 2 * 1, CPU + 2 * 1 + 8 + 3 * 0.03),
        # A ring is priced by its transfers, whatever vector add says.
        ("pageable/staged", {}, 3 + 30, CPU + 3 * 1),
        # Of 8 chunks, only the last one's further passes are not hidden by copies.
        ("host_alloc/pipelined", {"passes": 9}, 3 * 10 + 0.3, CPU + 1.6 + 8 * 0.03 / 8),
        (PLAIN, PAGEABLE, 1 + 0.3, CPU + 6),
        (ZERO_COPY, PAGEABLE, 3 * 10, CPU + 2 * 0.3 + 1.2),
        ("register_anon/copy", PAGEABLE, 2 * 0.4 + 12 + 0.3, CPU + 2.1),
        ("file/mmap_register", {**FILE, "passes": 3}, 1 + 0.3, 2 * 1.25 + 3 * 0.03 + 2 + 0.1),
    ],
)
def test_a_whole_program_is_the_sum_of_its_parts(strategy, workload, once, per_batch):
    for batches in (1, 5):
        seconds = candidate(Machine().vector_add(batches=batches, **workload), strategy).time.value
        assert seconds == pytest.approx((once + batches * per_batch) * 8 * MS)


@pytest.mark.parametrize(
    ("stated", "strategy", "milliseconds"),
    [
        # For 12 MiB the CPU writes for 2.4 ms; a pinned copy takes 6, and a plain one 24. The
        # kernel's first pass over device memory, 0.12 ms of its 4, is in those cases already.
        ({}, PINNED, 2.4 + 6 + 3.88),
        ({"in_flight": 2}, PINNED, (2.4 + 6 + 3.88) / 2),
        ({"in_flight": 4}, PINNED, 6),
        ({"in_flight": 4}, PLAIN, 2.4 + 24),
        ({"threads": 2, "rate": 10}, PINNED, 2.4 + 6 + 3.88 + 6 / 2),
        ({"threads": 2, "rate": 10, "arrivals": "spread"}, PINNED, 2.4 + 6 + 3.88),
        ({"passes": 3}, ZERO_COPY, 2.4 + 3 * 7.2 + 4 - 3 * 0.12 - 2 * 0.03),
        (PAGEABLE, PINNED, 3.6 + 6 + 3.88),
        (PAGEABLE, "host_alloc/copy_threaded", 12 + 6 + 3.88),
        ({**PAGEABLE, "buffers": "new"}, "register_anon/copy", 4.8 + 8.4 + 3.88),
        ({"buffers": "new", "in_flight": 4}, PINNED, 120 + 2.4 + 6 + 3.88),
        ({**FILE, "cache": "cold"}, "file/mmap_register", 12 * 9.25 + 4),
    ],
)
def test_a_batch_of_many(stated, strategy, milliseconds):
    decision = Machine().decide(Workload(12 * MIB, kernel_seconds=4 * MS, **stated))
    assert candidate(decision, strategy).time.value == pytest.approx(milliseconds * MS)


def test_the_threads_that_help_to_copy_are_in_the_price():
    decision = Machine().decide(Workload(8 * MIB, **PAGEABLE))
    cpus = {each.name: each.counters["busy_cpus"] for each in decision.candidates}
    # Five CPUs fill the buffer for 1 ms a MiB, and one then waits for the copy's 0.5.
    expected = {PINNED: 1, "pageable/staged": 5, f"{PINNED}_threaded": (5 * 1 + 0.5) / 1.5}
    assert {name: cpus[name] for name in expected} == pytest.approx(expected)


def test_a_workload_that_runs_on_does_not_pay_for_the_release():
    workload = Workload(8 * MIB, kernel_seconds=MS)
    set_ups = [
        candidate(Machine().decide(replace(workload, batches=batches)), ZERO_COPY).fixed_seconds
        for batches in (None, 1)
    ]
    assert set_ups == pytest.approx([8 * 8 * MS, 8 * 10 * MS])


def test_batches_that_overlap_use_both_directions_at_once():
    machine = Machine().costing(f"transfer_duplex/{PINNED}", 0.6)
    workload = Workload(8 * MIB, 8 * MIB, threads=16, in_flight=2)
    assert candidate(machine.decide(workload), PINNED).time.value == pytest.approx(0.6 * 8 * MS)


def test_many_files_pay_for_a_pinned_output_and_the_recipe_says_which():
    for batches, output, call in ((1, "pageable", "aligned_alloc"), (100, "host_alloc", "HostAl")):
        own = candidate(Machine().vector_add(batches=batches, **FILE), "file/mmap_register")
        recipe = " ".join(own.strategy.setup)
        assert (own.strategy.output, call in recipe) == (output, True)
        assert ("cudaHostAlloc" in recipe) == (output == "host_alloc")


def test_measured_programs_change_no_estimate():
    machine = Machine()
    before = machine.vector_add(batches=4).candidates
    machine.rows.append(job_row("managed_global/fault", 8, 4, 1e-6))
    assert machine.vector_add(batches=4).candidates == before


def test_scatter_among_cpu_cases_is_evened_out_and_a_real_difference_stays():
    machine = Machine()
    scattered = {"pageable": 0.21, "host_alloc": 0.18, "register_anon": 0.2, "managed_global": 0.19}
    for kind, cost in {**scattered, "host_alloc_wc": 2}.items():
        machine.costing(f"cpu_write/{kind}", cost)
    cpu = {each.name: each.cpu_seconds / 8 / MS for each in machine.vector_add().candidates}
    assert cpu[PLAIN] == cpu[PINNED] == pytest.approx(CPU)
    assert cpu["host_alloc_wc/zero_copy"] == pytest.approx(2 * 2 + 0.1)


@pytest.mark.parametrize(
    ("points", "size", "expected"),
    [
        ({10: 15, 110: 115}, 60, 65),
        ({10: 15, 110: 115}, 1000, 1005),
        ({10: 15, 110: 115}, 1, 6),
        ({10: 15}, 40, 60),
        ({10: 20, 100: 10}, 1000, 10),  # never cheaper for being larger
        ({10: 1, 100: 100}, 5, 0.5),  # never below its share of the smallest
        ({10: 10, 99: 90, 100: 100}, 200, 200),  # the slope ignores a close neighbour
    ],
)
def test_costs_between_and_beyond_the_measured_sizes(points, size, expected):
    machine = Machine().without(f"vector_add/{PINNED}").without("vector_add/device")
    machine.rows += [row(f"vector_add/{PINNED}/size:{at}MiB", time) for at, time in points.items()]
    own = candidate(machine.vector_add(size), PINNED)
    assert own.batch_seconds - own.cpu_seconds == pytest.approx(expected)
    assert ("vector_add" in own.extrapolated) == (not min(points) <= size <= max(points))


def test_writing_runs_at_the_rate_of_all_the_arrays_in_the_cache():
    machine = Machine().without("cpu_write/pageable")
    machine.rows += sized_rows("cpu_write/pageable", 0.2, [8])
    machine.rows += sized_rows("cpu_write/pageable", 0.9, [24])
    own = candidate(machine.vector_add(), PLAIN)
    assert own.cpu_seconds == pytest.approx((2 * 0.9 + 0.1) * 8 * MS)


@pytest.mark.parametrize(("mebibytes", "blocks"), [(0.5, 1), (1, 2), (2, 3)])
def test_small_pinned_arrays_share_the_drivers_blocks(mebibytes, blocks):
    machine = Machine().without("lifecycle/host_alloc/")
    machine.rows += [row(f"lifecycle/host_alloc/size:{size}", 7 * MS) for size in ("4KiB", "2MiB")]
    once = candidate(machine.vector_add(mebibytes), ZERO_COPY).fixed_seconds
    assert once == pytest.approx(blocks * 7 * MS)


@pytest.mark.parametrize(("page", "mebibytes", "paid"), [(2, 5, 6), (2, 4, 4), (8, 17, 24)])
def test_huge_pages_are_paid_for_whole(page, mebibytes, paid):
    machine = Machine().costing("vector_add/register_huge/zero_copy", 1)
    machine.costing("lifecycle/register_huge", 1).context["cumem_huge_page_bytes"] = str(page * MIB)
    once = candidate(machine.vector_add(mebibytes), "register_huge/zero_copy").fixed_seconds
    assert once == pytest.approx(3 * paid * MS)


@pytest.mark.parametrize(("mebibytes", "cached"), [(8, 8), (64, 16)])
def test_taking_turns_costs_only_as_far_as_the_caches_hold_the_arrays(mebibytes, cached):
    stem = f"vector_add/{ZERO_COPY}"
    machine = Machine().without(stem).without("vector_add/host_alloc_wc")
    machine.rows += sized_rows(stem, 1, [1, 16], fresh_inputs_seconds=1.5, read_back_seconds=0.3)
    machine.rows += sized_rows(stem, 1, [256])
    batch = candidate(machine.vector_add(mebibytes), ZERO_COPY).batch_seconds
    assert batch == pytest.approx(((CPU + 1) * mebibytes + (0.5 + 0.2) * cached) * MS)


def test_an_interval_comes_from_the_strategys_own_cases():
    machine = Machine().costing(f"vector_add/{ZERO_COPY}", 1, low_seconds=0.8, high_seconds=1.3)
    machine.costing("cpu_write/pageable", 0.2, low_seconds=0.01, high_seconds=9)
    time = candidate(machine.vector_add(), ZERO_COPY).time
    assert [time.value - time.low, time.high - time.value] == pytest.approx([1.6 * MS, 2.4 * MS])


def test_batches_pay_off_pinning_and_passes_favour_a_copy():
    choices = [
        Machine().vector_add(**workload).choice.name
        for workload in ({}, {"batches": 1000}, {"batches": 1000, "passes": 4})
    ]
    assert choices == [PLAIN, ZERO_COPY, PINNED]


@pytest.mark.parametrize("source", ["any", "pageable"])
def test_the_fastest_changes_exactly_where_the_advice_says(source):
    def fastest(batches):
        return Machine().vector_add(source=source, batches=batches).candidates[0].name

    leads = Machine().vector_add(source=source).winners
    assert (len(leads) > 1, leads[0].from_batches) == (True, 1)
    for before, lead in pairwise(leads):
        assert fastest(lead.from_batches - 1) == before.strategy
        assert fastest(lead.from_batches) == lead.strategy
    assert fastest(10**9) == leads[-1].strategy


@pytest.mark.parametrize(
    ("ring", "spread", "choice"),
    [(1.8, 0.01, "pageable/staged"), (1.8, 0.3, PLAIN), (1.2, 0.9, "pageable/staged")],
    ids=["a small, sure gain", "a small, unsure one", "a large, unsure one"],
)
def test_an_unsure_small_gain_is_no_reason_to_change(ring, spread, choice):
    machine = Machine().without("lifecycle/host_alloc/").without("register_filled")
    ends = {"low_seconds": ring * (1 - spread), "high_seconds": ring * (1 + spread)}
    machine.costing("transfer_h2d/pageable/staged", ring, ring_bytes=MIB, **ends)
    assert machine.decide(Workload(8 * MIB, **PAGEABLE)).choice.name == choice


def test_what_is_pinned_and_whether_freeing_stalls():
    held = {c.name: (c.pinned_bytes, c.free_stalls) for c in Machine().vector_add().candidates}
    assert held[PLAIN] == (0, False)
    assert held["pageable/staged"] == (6 * MIB, True)
    assert held[PINNED] == (24 * MIB, True)
    assert held["managed_global/fault"] == (0, None)


@pytest.mark.parametrize("source", ["any", "pageable", "file"])
@pytest.mark.parametrize("prefix", ["lifecycle/host_alloc/", "route_setup", "cpu_", "vector_add"])
def test_the_filter_brings_back_what_was_lacking(prefix, source):
    whole, machine = Machine(), Machine().without(prefix)
    pattern = machine.vector_add(source=source).lacking_filter
    machine.rows += [
        r for r in whole.rows if r not in machine.rows and re.search(pattern, r["name"])
    ]
    names = [{c.name for c in m.vector_add(source=source).candidates} for m in (machine, whole)]
    assert names[0] == names[1]


def test_a_skipped_strategy_gives_its_reason():
    machine = Machine()
    machine.rows.append(skipped_row("vector_add/host_pool/copy/size:1MiB", "no pools"))
    assert machine.vector_add().left_out["host_pool/copy"] == "skipped: no pools"


def test_a_failure_is_not_interpolated_over():
    name = f"vector_add/{PINNED}/size:256MiB"
    machine = Machine().without(name)
    machine.rows.append(failed_row(name, "wrong result"))
    assert "wrong result" in machine.vector_add(100).left_out[PINNED]
    assert PINNED not in machine.vector_add(16).left_out


def test_what_does_not_fit_the_machine_is_left_out():
    def ranked(key):
        machine = Machine()
        machine.context[f"cumem_{key}_memory_bytes"] = str(20 * MIB)
        return {each.name for each in machine.vector_add(8).candidates}

    assert ranked("gpu") == {ZERO_COPY, "host_alloc_wc/zero_copy"}
    assert ranked("host") == {PLAIN, "pageable/staged", "managed_global/fault"}


def test_a_wild_figure_costs_its_strategy_alone():
    machine = Machine().costing("file_load/mmap_register/cache:warm", 1e305)
    decision = machine.decide(Workload(2**30, **FILE))
    assert [each.name for each in decision.candidates] == ["file/mmap_copy"]


@pytest.mark.parametrize(("cost", "is_ranked"), [(8, True), (0.001, False)])
def test_small_managed_arrays_that_go_back_and_forth_have_only_a_lower_bound(cost, is_ranked):
    name = "managed_global/fault"
    machine = Machine().costing(f"vector_add/{name}", cost)
    machine.costing("cpu_write/managed_global/pages:device", 0.2)
    small = machine.vector_add(1, batches=100)
    assert [each.at_least for each in small.candidates if each.name == name] == [True] * is_ranked
    assert (name in small.left_out) != is_ranked
    for decision in (machine.vector_add(1, batches=1), machine.vector_add(8, batches=100)):
        assert not candidate(decision, name).at_least


def test_an_estimate_of_a_very_short_program_has_one_more_caution():
    short, long = (Machine().vector_add(1, batches=batches) for batches in (1, 100))
    assert len(words.cautions(short)) == len(words.cautions(long)) + 1


def test_zero_copy_on_new_pageable_arrays_is_not_estimated_from_mapped_ones():
    strategy, machine = "pageable/zero_copy", Machine()
    for family in ("vector_add", "stream_read", "stream_write"):
        machine.costing(f"{family}/{strategy}", 0.01)
    kept, new = (
        machine.decide(Workload(8 * MIB, 8 * MIB, source="pageable", buffers=buffers))
        for buffers in ("reused", "new")
    )
    assert kept.choice.name == strategy
    assert strategy in new.left_out
