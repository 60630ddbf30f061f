"""What a chart's title says."""

import pytest

from chart_runs import MIB, concluded, link_row, ours, with_interval
from documents import row
from family_runs import interference

PLAIN, PINNED, HUGE, RING = (
    "pageable/copy",
    "host_alloc/zero_copy",
    "register_huge/zero_copy",
    "pageable/staged",
)


def transfers(milliseconds, **fields):
    times = {name: ms / 1000 for name, ms in milliseconds.items()}
    return ours(
        [link_row(f"k/{n}", t, **with_interval(t, 0.03), **fields) for n, t in times.items()]
    )


@pytest.mark.parametrize(
    ("milliseconds", "title"),
    [
        (
            {PINNED: 2, HUGE: 3, PLAIN: 20},
            "'cudaHostAlloc, zero-copy' is fastest, at 52.4 GB/s: 10x as fast as plain cudaMemcpy.",
        ),
        (
            {PINNED: 2, "managed_global/fault": 20},
            (
                "'cudaHostAlloc, zero-copy' is fastest, at 52.4 GB/s;"
                " 'Managed (attach global), migrated on demand' gets 5.24 GB/s."
            ),
        ),
        (
            {PINNED: 2, HUGE: 2.02, "host_pool/zero_copy": 2.04, PLAIN: 20},
            (
                "3 kinds of pinned memory (zero-copy) tie for fastest, at 51.4 to 52.4"
                " GB/s: 9.8x to 10x as fast as plain cudaMemcpy."
            ),
        ),
        ({PINNED: 2, HUGE: 2.02, RING: 2.04}, "All 3 tie, at 51.4 to 52.4 GB/s."),
        ({PINNED: 2, PLAIN: 2.04}, "Nothing clearly beats plain cudaMemcpy, at 51.4 GB/s."),
        ({PLAIN: 2}, "Plain cudaMemcpy reaches 52.4 GB/s."),
    ],
)
def test_a_title_states_the_conclusion(milliseconds, title):
    assert concluded("k_ranked", transfers(milliseconds)) == title


def test_a_noisy_fastest_does_not_hide_what_a_steady_strategy_proves():
    times = {RING: (2e-3, 0.5), PINNED: (2.1e-3, 0.01), PLAIN: (2.8e-3, 0.01)}
    rows = [
        link_row(f"k/{name}", time, **with_interval(time, own))
        for name, (time, own) in times.items()
    ]
    assert "1.3x to 1.4x as fast as plain" in concluded("k_ranked", ours(rows))


@pytest.mark.parametrize("tied", [[PINNED, HUGE], [PINNED, HUGE, RING]])
def test_a_tie_reads_the_same_whoever_came_first(tied):
    titles = {
        concluded(
            "k_ranked", transfers({PLAIN: 20} | dict(zip(order, (2, 2.02, 2.04), strict=False)))
        )
        for order in (tied, tied[::-1])
    }
    (title,) = titles
    assert "tie for fastest" in title


@pytest.mark.parametrize(("cpus", "said"), [(8.6, True), (1.0, False)])
def test_cpus_are_a_price_only_beyond_the_callers(cpus, said):
    assert (
        "keeps 9 CPUs busy" in concluded("k_ranked", transfers({RING: 2, PLAIN: 9}, busy_cpus=cpus))
    ) == said


def test_device_memory_is_no_candidate():
    rows = [
        row(f"latency/{m}", t) for m, t in (("device", 1e-7), ("host_alloc", 1e-6), ("pageable", 1))
    ]
    assert concluded("latency", ours(rows)).startswith("cudaHostAlloc is fastest, at 1.00 µs")


def test_a_title_against_size_quotes_measured_sizes_and_a_peak_between_them():
    def title(rates):
        rows = [link_row(f"k/{PINNED}", mib * MIB / rate, mib=mib) for mib, rate in rates.items()]
        return concluded("k_by_size", ours(rows))

    assert "1.00 GB/s at 1 MiB and 5.00 GB/s at 64 MiB" in title({1: 1e9, 16: 4.9e9, 64: 5e9})
    assert "9.00 GB/s at 16 MiB" in title({1: 1e9, 16: 9e9, 64: 5e9})


def test_memory_that_does_not_come_back_leads():
    held = {"asked_bytes": 64 * MIB, "held_rss_anon_bytes": 64 * MIB}
    titles = [
        concluded(
            "footprint", ours([row("footprint/m/size:64MiB", 1, **held, unreturned_bytes=kept)])
        )
        for kept in (0, 32 * MIB)
    ]
    assert titles[0].startswith("Watch RSS")
    assert titles[1].startswith("Memory did not come back from 'm' (32 MiB).")


def test_the_parts_of_rss_count_as_one_figure():
    def footprint(memory, *seen):
        figures = ("rss_anon", "rss_file", "rss_shmem", "cgroup")
        held = {f"held_{figure}_bytes": MIB * (figure in seen) for figure in figures}
        return row(f"footprint/{memory}/size:1MiB", 1, asked_bytes=MIB, **held)

    rows = [
        footprint("pageable", "rss_anon", "cgroup"),
        footprint("host_alloc", "rss_shmem", "cgroup"),
        footprint("host_pool", "rss_file"),
        footprint("device"),
    ]
    assert concluded("footprint", ours(rows)).startswith("Watch RSS, which counts 3 of 3 kinds")


@pytest.mark.parametrize(("milliseconds", "is_said"), [(1.96, True), (1.7, False)])
def test_a_ceiling_that_a_kernel_passes_by_more_than_noise_is_left_out(milliseconds, is_said):
    transfer = link_row("transfer_h2d/host_alloc/copy", 2e-3)
    content = ours([transfer, link_row(f"k/{PINNED}", milliseconds / 1e3)])
    assert ("ceiling" in concluded("k_ranked", content)) == is_said


def test_a_case_whose_interval_reaches_its_time_alone_is_not_called_harmed():
    def title(share):
        name = f"overlap/{PINNED}/kernel:memory/size:1MiB"
        rows = [row(name, 2, idle_seconds=1.5, **with_interval(2, share))]
        return concluded("overlap", interference("overlap", rows))

    assert "as long as alone" in title(0.1)
    assert title(0.3).startswith("No case clearly")


def test_a_steady_remedy_counts_beside_a_noisy_one():
    ways = {RING: (1, 0.9), HUGE: (1.1, 0.01), PINNED: (1.8, 0.01)}
    rows = [
        row(
            f"overlap/{way}/kernel:memory/size:1MiB",
            time,
            idle_seconds=1,
            **with_interval(time, share),
        )
        for way, (time, share) in ways.items()
    ]
    assert "it takes 1.00 s" in concluded("overlap", interference("overlap", rows))
