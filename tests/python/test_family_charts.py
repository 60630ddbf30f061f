"""The charts and sentences of workloads, interference, scattered blocks and stored files."""

import pytest

import family_runs as runs
from chart_runs import (
    ascii_of,
    concluded,
    drawn,
    link_row,
    ours,
    sample,
    sheets_of,
    svg_texts,
    views_of,
    with_interval,
)
from cumem.report.review import review_of
from documents import write
from measured_runs import CAMERA, LOADER, timed


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (
            "bystander",
            runs.bystander(),
            (
                "A launch beside another thread takes up to 11,000x as long as alone: 90.0 ms with"
                " 'cudaHostAlloc, being allocated'. With 'cudaHostRegister (huge pages), being"
                " allocated' it takes 5.00 ms."
            ),
        ),
        ("bystander_1GiB", runs.bystander(), "360 ms with 'cudaHostAlloc, being allocated'."),
        (
            "queueing",
            runs.queueing(),
            "'cudaHostAlloc, zero-copy, behind one piece' it takes 20.0 µs",
        ),
        (
            "queueing",
            runs.queueing(),
            "paced chunks' it takes 80.0 µs, and the large one 5.20 ms in place of 4.80 ms.",
        ),
        (
            "overlap",
            runs.overlap(),
            "6.0x as long as alone: 600 µs with 'cudaHostAlloc, zero-copy'",
        ),
        ("overlap", runs.overlap(1.05), "No case clearly takes 10% longer than it does alone."),
        ("overlap_transfer", runs.overlap(), "2.0x as long as alone: 10.0 ms"),
        ("transfer_duplex_directions", runs.duplex(), "20.0 GB/s to the host and 50.0 GB/s to the"),
        ("transfer_duplex_directions", runs.duplex(45e9), "at most 10% apart"),
        (
            "blocks_h2d",
            runs.blocks(),
            "'By a kernel' is fastest at 1 KiB, 8 KiB and 32 KiB; 'Batched' is fastest at 256 KiB.",
        ),
        ("blocks_h2d", runs.blocks(), "loop 0.339 GB/s; submitting takes them 5.00 µs and 6.15 ms"),
        ("file_store", runs.file_store(), "'Through a ring' is fastest, at 5.37 GB/s: 4.0x as"),
        ("large_pin_by_size", runs.large_pin(), "At 2049 MiB, cudaHostRegister (mmap) is fastest"),
    ],
)
def test_a_familys_sentence(name, content, said):
    assert said in concluded(name, content)
    (run,) = review_of(views_of(content), "").runs
    assert any(said in ascii_of(each.text) for each in run.findings + run.lesser_findings)


def test_a_chart_of_the_other_sides_time_does_not_repeat_the_familys_summary():
    content = runs.overlap()
    content["cumem_catalogue"]["families"][-1]["summary"] = "The time is a kernel's."
    sheets = sheets_of(content)
    main, other = (sheets[name].chart.notes[0] for name in ("overlap", "overlap_transfer"))
    assert main == "overlap: The time is a kernel's."
    assert other.endswith("the time is the transfer's.")
    assert "kernel" not in other


def with_workload(command):
    content = sample("^(?!stall|gather|latency|file|job)")
    measured = runs.described(runs.camera_rows())
    measured["context"] = content["context"] | {
        "cumem_command_line": command,
        "cumem_planned_cases": "4",
    }
    return content, measured


def test_the_users_own_job_leads_and_agrees_with_advise(cumem, tmp_path):
    contents = with_workload("cumem_bench --cumem_workload=in=24MiB")
    (run,) = review_of(views_of(*contents), "").runs
    assert [each.topic for each in run.otherwise] == ["Other jobs"]
    assert "run host_alloc/copy" in run.decision.calls
    asked = cumem("advise", write(tmp_path / "measured.json", contents[1]))
    advice = " ".join(asked.out.split())
    assert "(host_alloc/copy)" in run.decision.headline  # not the fastest, but simpler and tied
    assert run.decision.headline in advice
    assert {g.topic: g.text for g in run.decision.grounds}["The price"] in advice


def test_the_example_job_of_a_full_run_does_not_lead():
    (run,) = review_of(views_of(*with_workload("cumem_bench")), "").runs
    assert run.decision.headline.startswith("For arrays of")


def test_a_workload_shows_its_choice_and_prices():
    texts = set(svg_texts(drawn("workload", runs.camera())))
    wanted = {"10.1 ms, use this", "61.0 ms, falls behind", "Deadline: 33 ms", "96 MiB", "2.5"}
    assert wanted <= texts


def test_each_job_gets_a_chart_and_an_impossible_time_none():
    rows = [*runs.camera_rows(), timed(LOADER, "register_anon/copy", 45)]
    assert len(sheets_of(runs.described(rows))) == 2
    too_fast = runs.described(
        [timed(CAMERA, "host_alloc/copy", 0.001)], cumem_pcie_link_max="Gen5 x16"
    )
    assert sheets_of(too_fast) == {}


def test_a_measured_bound_is_the_ceiling_of_what_it_bounds():
    rows = [
        link_row("link_bound", 0.004, 2, 1),
        link_row("vector_add/host_alloc/copy", 0.008, 2, 1),
        link_row("stream_copy/host_alloc/copy", 0.008, 1, 1),
        link_row("disk_bound/read:4MiB", 0.05),
        link_row("file_load/mmap_copy/cache:cold", 0.1),
    ]
    assert "50% of this run's copy-engine rate" in concluded("vector_add_ranked", ours(rows))
    assert "ceiling" not in concluded("stream_copy_ranked", ours(rows))
    assert "The disk: 2.10 GB/s" in svg_texts(drawn("file_load", ours(rows)))


def test_a_bound_that_a_kernel_outruns_is_no_ceiling():
    rows = [
        link_row("link_bound", 0.004, 2, 1),
        link_row("vector_add/host_alloc/copy", 0.003, 2, 1),
    ]
    assert "ceiling" not in concluded("vector_add_ranked", ours(rows))


def test_a_kernel_within_the_interval_of_its_bound_is_level_with_it():
    rows = [
        link_row("link_bound", 0.004, 2, 1, **with_interval(0.004, 0.2)),
        link_row("vector_add/host_alloc/copy", 0.0036, 2, 1),
    ]
    assert "is level with this run's copy-engine rate" in concluded("vector_add_ranked", ours(rows))


@pytest.mark.parametrize(
    ("transfer", "reason"), [("host_alloc", "the best outruns"), ("pageable", "it needs every")]
)
def test_a_chart_says_why_it_has_no_ceiling(transfer, reason):
    rows = [link_row(f"transfer_h2d/{transfer}/copy", 0.0048), link_row("k/m/r", 0.004)]
    assert f"No ceiling: {reason}" in " ".join(sheets_of(ours(rows))["k_ranked"].chart.notes)


def test_blocks_of_one_length_are_ranked():
    content = runs.blocks()
    content["benchmarks"] = [case for case in content["benchmarks"] if ":1KiB" in case["name"]]
    assert concluded("blocks_h2d", content).startswith("'By a kernel' is fastest at 1 KiB.")
    assert {"33.6", "0.339"} <= set(svg_texts(drawn("blocks_h2d", content)))
