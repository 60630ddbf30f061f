"""The figures behind charts and report: pooling, intervals, ties and the ceiling."""

import pytest

from chart_runs import MIB, link_row, ours, pooled, pooled_runs_of, with_interval
from cumem.analysis.intervals import Basis, Interval, basis_of, overlap
from cumem.analysis.link import Link, signalling_rate
from cumem.analysis.points import points_of
from cumem.analysis.side_effects import waits
from cumem.charts.marks.bars import rate_bar
from cumem.model import Context
from cumem.reader.machine import machine_of
from cumem.report.facts import main_facts, other_facts
from cumem.text import units
from documents import doctor_document, document, row

TRANSFERS = [
    link_row("transfer_h2d/pageable/copy", 9),
    link_row("transfer_h2d/host_alloc/copy", 2),
    link_row("transfer_d2h/host_alloc/copy", 4, 0, 1),
    link_row("transfer_duplex/host_alloc/copy", 5, 1, 1),
]


def first_point(machine):
    return points_of(machine.run.cases.values())[0]


def run_taking(seconds, **context):
    return ours([link_row("k/m/r", seconds)], **context)


def test_runs_give_the_median_and_their_interval():
    point = first_point(pooled(run_taking(1), run_taking(2), run_taking(4), run_taking(10)))
    assert (point.time.low, point.time.value, point.time.high) == (1, 3, 10)
    rate = (point.rate.low, point.rate.value, point.rate.high)
    assert rate == pytest.approx([100 * MIB / seconds for seconds in (10, 3, 1)])
    assert point.spread == point.time


def test_one_repetition_gives_the_percentiles_of_its_samples():
    run = document([link_row("k/m/r", 2, p10_seconds=1.5, p90_seconds=3)])
    point = first_point(pooled(run, run))  # a file that is given twice counts once
    assert (point.time.low, point.time.value, point.time.high) == (1.5, 2, 3)
    assert point.spread == point.time


@pytest.mark.parametrize(
    ("times", "expected"),
    [([10], (9, 10, 11)), ([10, 10.1, 9.9], (9, 10, 11)), ([10, 9.9, 20], (9, 10, 20))],
    ids=["one", "agreeing", "one far off"],
)
def test_the_rows_own_interval_covers_every_run(times, expected):
    samples = {"p10_seconds": 1, "p90_seconds": 99}
    runs = (document([row("a", t, **with_interval(t, 0.1), **samples)]) for t in times)
    point = first_point(pooled(*runs))
    assert (point.time.low, point.time.value, point.time.high) == pytest.approx(expected)


def test_a_whisker_is_as_tight_as_the_samples_whatever_interval_the_file_claims():
    claimed = {"low_seconds": 0.557, "high_seconds": 1.794}
    run = document([link_row("k/m/r", 1, p10_seconds=0.999, p90_seconds=1.013, **claimed)])
    assert rate_bar(first_point(pooled(run))).reading.relative_width < 0.015


@pytest.mark.parametrize("ends", [{"low_seconds": 9}, {"low_seconds": -1, "high_seconds": 1e300}])
def test_a_damaged_interval_is_not_used(ends):
    point = first_point(pooled(document([row("a", 10, **ends)])))
    assert (point.time, basis_of(point.case)) == (Interval(10, 10, 10), Basis.NONE)


@pytest.mark.parametrize(
    ("other", "tie"),
    [(Interval(12, 11, 13), True), (Interval(12, 11.1, 13), False), (Interval(10, 5, 6), True)],
    ids=["touching", "apart", "a mean beyond its percentiles"],
)
def test_a_tie_is_an_overlap(other, tie):
    assert overlap(Interval(10, 9, 11), other) == overlap(other, Interval(10, 9, 11)) == tie


def test_a_call_waits_when_most_samples_do():
    rows = [row(f"s/{share}", 1, waited_share=share) for share in (0.5, 0.6)] + [row("s/none", 1)]
    assert list(map(waits, pooled(document(rows)).run.cases.values())) == [False, True, None]


@pytest.mark.parametrize(
    ("context", "runs"),
    [
        ({"date": "2025-01-01T07:00:00+00:00"}, 1),
        ({"date": "2025-01-02T02:00:00+00:00"}, 2),
        ({"cumem_gpu_uuid": "another"}, 2),
        ({"cumem_driver_version": "600"}, 2),
        ({"cumem_numa_node": "1"}, 2),
        ({"cumem_method": "2"}, 2),
        ({"cumem_tuning": "staging_threads=4"}, 2),
        ({"host_name": "other"}, 2),
        ({"cumem_pcie_link": "Gen1 x16"}, 1),
    ],
)
def test_only_runs_of_one_machine_and_day_are_pooled(context, runs):
    assert len(pooled_runs_of(run_taking(1), run_taking(2, **context))) == runs


def test_a_gpu_is_followed_across_host_names():
    hosts = [run_taking(1, cumem_gpu_uuid="GPU-1", host_name=name) for name in ("node1", "f3a9c1")]
    assert len(pooled_runs_of(*hosts)) == 1


def test_two_machines_say_what_differs():
    old = {
        "cumem_method": "1",
        "cumem_driver_version": "570",
        "cumem_numa_node": "unknown",
        "cumem_pcie_link": "Gen5",
    }
    new = {
        "cumem_method": "2",
        "cumem_driver_version": "580",
        "cumem_numa_node": "1",
        "cumem_pcie_link": "Gen1",
    }
    before, after = (machine_of(Context(c, None)) for c in (old, new))
    conflicts = ["method 1 -> 2", "driver 570 -> 580", "NUMA node unknown -> 1"]
    assert list(map(str, before.conflicts(after))) == conflicts
    assert list(map(str, before.differences(after))) == [*conflicts, "PCIe link Gen5 -> Gen1"]
    assert machine_of(Context({"host_name": "theirs"}, None)).method is None


def test_a_doctors_file_joins_its_own_machine_whenever_it_ran():
    doctor = doctor_document("in_place", True, cumem_gpu_name="B", date="2026-01-01")
    machines = pooled_runs_of(
        doctor, run_taking(1, cumem_gpu_name="A"), run_taking(1, cumem_gpu_name="B")
    )
    assert [(m.name, bool(m.run.doctor)) for m in machines] == [("A", False), ("B", True)]


def test_a_doctors_file_joins_runs_of_any_tuning():
    doctor = doctor_document("in_place", True, cumem_tuning="none", cumem_link_blocks="16")
    tuned = run_taking(1, cumem_tuning="staging_threads=4", cumem_link_blocks="132")
    assert [bool(machine.run.doctor) for machine in pooled_runs_of(doctor, tuned)] == [True]


@pytest.mark.parametrize(
    ("h2d", "d2h", "least_seconds"),
    [(2, 1, 7.5), (8, 1, 22.5), (1, 1, 5), (2, 0, 4), (0, 1, 4)],
)
def test_the_ceiling_follows_the_bytes_each_way(h2d, d2h, least_seconds):
    machine = pooled(document([link_row("k/m/r", 50, h2d, d2h), *TRANSFERS]))
    ceiling = Link(machine).measured_ceiling(first_point(machine))
    assert ceiling.bytes_per_second == pytest.approx((h2d + d2h) * 100 * MIB / least_seconds)


def test_a_copy_kernel_that_beats_the_duplex_transfers_raises_the_ceiling():
    rows = [link_row("k/m/r", 50, 2, 1), link_row("stream_copy/host_alloc/zero_copy", 2, 1, 1)]
    machine = pooled(document([*rows, *TRANSFERS]))
    ceiling = Link(machine).measured_ceiling(first_point(machine))
    assert ceiling.bytes_per_second == pytest.approx(3 * 100 * MIB / 4)


@pytest.mark.parametrize(
    ("d2h", "transfers"),
    [
        (0, TRANSFERS[:1]),
        (0, [link_row("transfer_h2d/host_alloc/copy", 1, mib=1)]),
        (1, TRANSFERS[:3]),
    ],
    ids=["pageable", "small", "no duplex"],
)
def test_there_is_no_ceiling_without_transfers_that_fill_the_link(d2h, transfers):
    machine = pooled(ours([link_row("k/m/r", 50, 2, d2h), *transfers]))
    assert Link(machine).measured_ceiling(first_point(machine)) is None


def test_the_limit_on_paper_is_for_pcie_alone():
    duplex = [link_row("transfer_duplex/m/r", 1, 1, 1)]
    pcie = pooled(document(duplex, cumem_pcie_link_max="Gen4 x16"))
    both_ways = 2 * 16 * 16e9 * 128 / 130 / 8
    assert Link(pcie).paper_ceiling(first_point(pcie)).bytes_per_second == pytest.approx(
        both_ways, 1e-4
    )
    coherent = {"cumem_pageable_memory_access_uses_host_page_tables": "1"}
    grace = pooled(document(duplex, cumem_pcie_link_max="Gen4 x1", **coherent))
    assert Link(grace).paper_ceiling(first_point(grace)) is None


@pytest.mark.parametrize(
    ("gigabytes_a_second", "readings", "link"),
    [
        (25, {"cumem_pcie_link": "Gen5 x8"}, "Gen5 x8"),
        (25, {"cumem_pcie_link": "Gen1 x8"}, "Gen5 x8"),
        (1, {"cumem_pcie_link": "Gen1 x16"}, "Gen5 x16"),
        (12, {"cumem_pcie_link_under_load": "Gen3 x16"}, "Gen3 x16"),
        (55, {"cumem_pcie_link": "Gen5 x8"}, "Gen5 x16"),
        (55, {"cumem_pcie_link": "fast"}, "Gen5 x16"),
    ],
)
def test_the_limit_on_paper_is_that_of_the_negotiated_link(gigabytes_a_second, readings, link):
    transfer = row(
        "transfer_h2d/host_alloc/copy/size:1GiB",
        2**30 / gigabytes_a_second / 1e9,
        bytes_per_second=gigabytes_a_second * 1e9,
        bytes_to_device=2**30,
    )
    machine = pooled(ours([transfer], cumem_pcie_link_max="Gen5 x16", **readings))
    ceiling = Link(machine).ceiling(first_point(machine))
    assert ceiling.bytes_per_second == pytest.approx(signalling_rate(link))
    assert f"PCIe {link} " in ceiling.basis
    assert not Link(machine).is_beaten_by(first_point(machine))


@pytest.mark.parametrize("key", ["integrated", "pageable_memory_access_uses_host_page_tables"])
def test_pcie_is_not_mentioned_where_the_data_does_not_cross_it(key):
    link = {"cumem_pcie_link": "Gen4 x1", "cumem_pcie_link_max": "Gen5 x1"}
    for value, mentioned in (("0", True), ("1", False)):
        machine = pooled(ours(TRANSFERS, **link, **{f"cumem_{key}": value}))
        facts = main_facts([machine]) | other_facts([machine])
        assert ("PCIe" in machine.caption) == mentioned
        assert ("pcie" in " ".join(facts).lower()) == mentioned


def test_an_integrated_gpu_has_no_ceiling_to_beat():
    for integrated, has_ceiling in (("0", True), ("1", False)):
        machine = pooled(ours([link_row("k/m/r", 0.01), *TRANSFERS], cumem_integrated=integrated))
        link, kernel = Link(machine), first_point(machine)
        assert (link.ceiling(kernel) is not None, link.is_beaten_by(kernel)) == (has_ceiling,) * 2


def test_numbers_keep_three_digits_across_a_unit():
    assert [units.number(v) for v in (0.5, 74, 99.96, 4206)] == ["0.500", "74.0", "100", "4,206"]
    assert [units.duration(v) for v in (0.99996e-3, 3.38e-7)] == ["1.00 ms", "338 ns"]
    assert [units.amount(v) for v in (0, 1020 * MIB, -8192)] == ["0", "1020 MiB", "-8 KiB"]
