import re
from itertools import pairwise

import pytest

from advice_machine import MIB, Machine
from cumem.advice import Source, Workload, measure
from cumem.errors import InputError
from documents import failed_row, skipped_row


def winner(machine, **workload):
    return machine.advise(**workload).ranking[0].strategy


def left_out(advice):
    return {left.strategy: left for left in advice.left_out}


def test_batches_pay_off_pinning_and_passes_favour_a_copy():
    machine = Machine()
    assert winner(machine, batches=1) == "pageable/copy"
    assert winner(machine, batches=100) == "host_alloc/zero_copy"
    assert winner(machine, batches=100, passes=4) == "host_alloc/copy"


def test_pageable_wins_where_it_is_fastest():
    machine = Machine().costing("vector_add/pageable/zero_copy", 0.5, kernel_seconds=0.5)
    assert [lead.strategy for lead in machine.advise().winners] == ["pageable/zero_copy"]


@pytest.mark.parametrize("source", list(Source))
def test_the_winner_changes_exactly_where_the_advice_says(source):
    machine = Machine()
    leads = machine.advise(source=source).winners
    assert len(leads) > 1
    assert leads[0].from_batches == 1
    for before, lead in pairwise(leads):
        assert winner(machine, source=source, batches=lead.from_batches - 1) == before.strategy
        assert winner(machine, source=source, batches=lead.from_batches) == lead.strategy
    assert winner(machine, source=source, batches=10**9) == leads[-1].strategy


def test_a_clear_winner_has_a_margin_and_no_tie():
    advice = Machine().advise(batches=10**9)
    assert advice.margin == pytest.approx(2 / 1.5 - 1)
    assert advice.tied == ()
    assert not advice.winners[-1].tied


def test_a_small_margin_is_a_tie():
    advice = Machine().costing("vector_add/register_anon/copy", 0.97).advise(batches=10**6)
    assert [p.strategy for p in advice.tied] == ["register_anon/copy", "host_alloc/zero_copy"]
    assert advice.winners[-1].tied


@pytest.mark.parametrize(("mebibytes", "tied"), [(1, True), (2, False)])
def test_small_arrays_tie_at_a_margin_that_separates_large_ones(mebibytes, tied):
    machine = Machine().without("vector_add/host_alloc/zero_copy")
    advice = machine.advise(mebibytes, batches=10**9)
    assert advice.margin == pytest.approx(0.25)
    assert bool(advice.tied) == tied


def test_a_margin_within_the_noise_is_a_tie():
    machine = Machine().costing("vector_add/host_alloc/copy", 1.5, p10_seconds=0.5, p90_seconds=2.5)
    tied = machine.advise(batches=10**6).tied
    assert [p.strategy for p in tied] == ["host_alloc/zero_copy", "host_alloc/copy"]


def test_what_a_steady_rival_beats_does_not_tie_through_a_noisy_best():
    machine = Machine().costing("vector_add/register_anon/copy", 1.01)
    machine.costing("vector_add/host_alloc/zero_copy", 0.9, low_seconds=0.5, high_seconds=9)
    tied = machine.advise(batches=10**6).tied
    assert [p.strategy for p in tied] == ["host_alloc/zero_copy", "register_anon/copy"]


@pytest.mark.parametrize(("share", "tied"), [(0.15, False), (0.25, True)])
def test_predictions_tie_where_their_rows_ranges_overlap(share, tied):
    machine = Machine()
    for route, cost in (("zero_copy", 1), ("copy", 1.5)):
        ends = {"low_seconds": cost * (1 - share), "high_seconds": cost * (1 + share)}
        machine.costing(
            f"vector_add/host_alloc/{route}", cost, **ends, p10_seconds=0.1, p90_seconds=9
        )
    advice = machine.advise(batches=10**9)
    best, second, *_ = advice.ranking
    assert (best.tied, second.tied) == (tied, tied)
    assert best.high_seconds / best.seconds == pytest.approx((1.5 + share) / 1.5)
    assert best.low_seconds / best.seconds == pytest.approx((1.5 - share) / 1.5)


def test_further_passes_keep_their_rows_range():
    ends = {"low_seconds": 0.8, "high_seconds": 1.3, "kernel_seconds": 0.9}
    machine = Machine().costing("vector_add/host_alloc/zero_copy", 1, **ends)
    many = machine.predict("host_alloc/zero_copy", passes=10**9)
    assert (many.low_seconds, many.high_seconds) == pytest.approx(
        (0.8 * many.seconds, 1.3 * many.seconds)
    )


@pytest.mark.parametrize(("size", "outside"), [(0.5, True), (1, False), (256, False), (300, True)])
def test_only_sizes_outside_the_measured_ones_are_extrapolated(size, outside):
    assert {p.extrapolated for p in Machine().advise(size).ranking} == {outside}


def test_one_short_curve_marks_only_the_strategies_that_use_it():
    advice = Machine().without("lifecycle/register_anon/size:256MiB").advise(100)
    assert [p.strategy for p in advice.ranking if p.extrapolated] == ["register_anon/copy"]
    assert measure.for_extrapolated(advice).command == (
        "cumem_bench --benchmark_filter='^lifecycle/register_anon/' --cumem_sizes=100MiB"
        " --benchmark_out=more.json"
    )


def test_what_is_pinned_and_whether_freeing_stalls():
    held = {p.strategy: (p.pinned_bytes, p.free_stalls) for p in Machine().advise().ranking}
    assert held["pageable/copy"] == (0, False)
    assert held["pageable/staged"] == (6 * MIB, True)
    assert held["host_alloc/copy"] == (24 * MIB, True)
    assert held["managed_global/fault"] == (0, None)


@pytest.mark.parametrize("source", list(Source))
@pytest.mark.parametrize("prefix", ["lifecycle/host_alloc/", "route_setup", "cpu_", "stall", ""])
def test_the_filter_brings_back_what_was_lacking(prefix, source):
    whole, machine = Machine(), Machine().without(prefix)
    machine.rows.append(skipped_row("latency/device", "so that the run is never empty"))
    workload = {"source": source, "passes": 2}
    pattern = measure.for_lacking(machine.advise(**workload)).filter
    machine.rows += [
        r for r in whole.rows if r not in machine.rows and re.search(pattern, r["name"])
    ]
    assert machine.advise(**workload).ranking == whole.advise(**workload).ranking


def test_a_lacking_row_gives_no_number():
    advice = Machine().without("cpu_read/register_anon").advise()
    assert "register_anon/copy" not in [p.strategy for p in advice.ranking]
    assert left_out(advice)["register_anon/copy"].lacking == ("cpu_read/register_anon",)


def test_a_skipped_strategy_gives_its_reason_and_asks_for_nothing():
    machine = Machine()
    machine.rows.append(skipped_row("vector_add/host_pool/copy/size:1MiB", "no pools"))
    left = left_out(machine.advise())["host_pool/copy"]
    assert (left.reason, left.lacking) == ("skipped: no pools", ())


def test_a_failure_is_not_interpolated_over():
    name = "vector_add/host_alloc/copy/size:256MiB"
    machine = Machine().without(name)
    machine.rows.append(failed_row(name, "wrong result"))
    assert "wrong result" in left_out(machine.advise(100))["host_alloc/copy"].reason
    assert "host_alloc/copy" not in left_out(machine.advise(16))


def test_arrays_larger_than_the_gpu_rule_out_whole_copies():
    machine = Machine()
    machine.context["cumem_gpu_memory_bytes"] = str(20 * MIB)
    ranked = {p.strategy for p in machine.advise(8).ranking}
    assert ranked == {"pageable/staged", "host_alloc/zero_copy", "host_alloc_wc/zero_copy"}


@pytest.mark.parametrize("arguments", [(0, 1, 1), (1, 0, 1), (1, 1, 10**13)])
def test_an_impossible_workload_is_refused(arguments):
    with pytest.raises(InputError):
        Workload(*arguments)


def test_a_size_that_was_skipped_is_marked_but_not_asked_for_again():
    name = "vector_add/managed_global/fault/size:256MiB"
    machine = Machine().without(name)
    machine.rows.append(skipped_row(name, "past the budget"))
    assert machine.predict("managed_global/fault", 256).extrapolated
    assert measure.for_extrapolated(machine.advise(256)) is None
