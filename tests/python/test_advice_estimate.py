"""A job's estimate, from the run that abb56dc recorded on an H200 and from an invented one."""

import json

import pytest

from advice_machine import MS, Machine, sized_rows
from documents import document, write
from edited_runs import RECORDED, edited_run

CAMERA = "--in 24MiB --out 4KiB --kernel-time 3ms --threads 4 --rate 30 --deadline 33ms"


@pytest.fixture
def estimate(cumem):
    def run(options, path=RECORDED):
        printed = json.loads(cumem("advise", path, "--json", *options.split()).out)
        ranking = {entry["strategy"]: entry for entry in printed["ranking"]}
        return printed | {"ranking": ranking, "chosen": ranking.get(printed["choice"])}

    return run


@pytest.mark.parametrize("source", ["any", "pageable"])
@pytest.mark.parametrize("buffers", ["reused", "new"])
def test_a_camera_never_unregisters_or_frees_each_frame(estimate, source, buffers):
    chosen = estimate(f"{CAMERA} --source {source} --buffers {buffers}")["chosen"]
    calls = " ".join(chosen["steps"][1]["calls"])
    assert (chosen["stalls"], "Unregister" in calls, "FreeHost" in calls) == (False, False, False)
    assert chosen["missed_deadline_share"] is None


def test_an_estimate_does_not_promise_a_deadline(estimate):
    printed = estimate(CAMERA)
    assert printed["chosen"]["missed_deadline_share"] is None
    assert "no worst case" in printed["cautions"][0]
    assert estimate(CAMERA.replace("33ms", "1ms"))["chosen"]["missed_deadline_share"] == 1


def test_a_job_that_falls_behind_is_late_and_has_no_speedup(estimate):
    printed = estimate(CAMERA.replace("--rate 30", "--rate 100"))
    assert {entry["missed_deadline_share"] for entry in printed["ranking"].values()} == {1}
    assert printed["speedup"] is None
    rates = [entry["batches_per_second"] for entry in printed["ranking"].values()]
    assert rates == sorted(rates, reverse=True)


def test_batches_that_overlap_use_both_directions_of_the_link_at_once(estimate):
    def seconds(job):
        ranking = estimate(f"{job} --source pageable")["ranking"]
        return ranking["register_anon/copy"]["seconds"]

    many = "--threads 16 --in-flight 2"
    inward, outward = seconds(f"--in 16MiB {many}"), seconds(f"--out 16MiB {many}")
    assert (
        max(inward, outward) <= seconds(f"--in 16MiB --out 16MiB {many}") < 0.7 * (inward + outward)
    )
    assert seconds("--in 16MiB --out 16MiB") > inward + outward


def test_new_buffers_can_come_from_a_warm_pool(estimate):
    job = "--in 64MiB --out 1MiB --kernel-time 2ms"
    chosen, reused = estimate(f"{job} --buffers new")["chosen"], estimate(job)["chosen"]
    assert (chosen["strategy"], chosen["stalls"]) == ("host_pool/copy", False)
    assert chosen["seconds"] == pytest.approx(reused["seconds"], rel=0.05)
    once, each_batch = (" ".join(step["calls"]) for step in chosen["steps"])
    assert ("PoolCreate" in once, "PoolCreate" in each_batch) == (True, False)


def test_a_ring_has_a_set_up(estimate, tmp_path):
    printed = estimate("--in 1MiB --source file", Machine().saved(tmp_path / "run.json"))
    assert printed["chosen"]["setup_seconds"] > 0
    assert 'To do it once, use "Mapped, registered' in printed["cautions"][0]


@pytest.mark.parametrize(("spread", "ties"), [(0.01, []), (0.45, ["file/mmap_register"])])
def test_an_estimate_is_no_surer_than_its_rows(estimate, tmp_path, spread, ties):
    ends = {"low_seconds": 0.7 * (1 - spread), "high_seconds": 0.7 * (1 + 2 * spread)}
    machine = Machine().costing("file_load/pread_staged/cache:warm", 0.7, release_seconds=0, **ends)
    assert estimate("--in 8MiB --source file", machine.saved(tmp_path / "r.json"))["ties"] == ties


@pytest.mark.parametrize(
    ("options", "said"),
    [("", True), ("--kernel-time 1s", False), ("--in-flight 2", False), ("--source file", False)],
)
def test_it_says_when_the_time_is_mostly_the_cpus(estimate, options, said):
    cautions = " ".join(estimate(f"--in 256MiB {options}")["cautions"])
    assert ("a batch to write the input" in cautions) is said


def test_weights_are_priced_by_the_file_rate(estimate, cumem):
    warm, cold = (estimate(f"--in 15GB --source file --cache {c}") for c in ("warm", "cold"))
    assert (warm["choice"], warm["estimate"]) == ("file/pread_staged", True)
    assert 0.3 < warm["chosen"]["seconds"] < 0.4
    assert cold["chosen"]["seconds"] > 7
    assert "60 times the largest that was measured" in warm["cautions"][0]
    assert "This is an estimate" in cumem("advise", RECORDED, "--in=15GB", "--source=file").out


def test_60_gb_fits_an_h200_and_200_do_not(estimate):
    assert estimate("--in 60GB --source pageable")["not_ranked"] == []
    assert estimate("--in 60GB --source file")["choice"] == "file/pread_staged"
    too_large = estimate("--in 200GB --source file")
    assert (too_large["choice"], "do not fit" in too_large["not_ranked"][0]["reason"]) == (
        None,
        True,
    )


def test_a_single_load_is_not_sent_through_a_long_set_up(estimate):
    cautions = " ".join(estimate("--in 6GB --source pageable")["cautions"])
    assert 'To do it once, use "Pageable, staged through a ring"' in cautions


def test_a_tie_goes_to_what_does_not_pin_most_of_the_machine(estimate):
    printed = estimate("--in 60GB --source pageable")
    assert (printed["choice"], printed["ties"]) == ("pageable/staged", ["register_anon/copy"])


@pytest.mark.parametrize("job", ["--size 700GB", "--in 700GB --kernel-time 1s"])
def test_pinning_more_than_the_machine_has(cumem, tmp_path, job):
    known = edited_run(tmp_path / "run.json", host_memory_bytes=str(128 << 30))
    for path, said in ((known, "the machine has 128 GiB"), (RECORDED, "does not record whether")):
        words = " ".join(cumem("advise", path, *job.split()).out.split())
        assert said in words
        assert "2,800 times the largest that was measured" in words


def test_an_impossible_row_does_not_decide(cumem, estimate, tmp_path):
    slowed = {"^(vector_add|transfer_h2d)/pageable/copy/size:256MiB": 0.001}
    path = edited_run(tmp_path / "run.json", slowed)
    assert estimate("--in 256MiB --source pageable", path)["choice"] != "pageable/copy"
    arrays = cumem("advise", path, "--size=256MiB", "--batches=100", "--json")
    assert json.loads(arrays.out)["ranking"][0]["strategy"] != "pageable/copy"
    assert "cannot be true" in arrays.err


@pytest.mark.parametrize(
    ("options", "strategy", "milliseconds"),
    [
        # For 10 MiB the CPU writes for 2 ms; a pinned copy takes 5, and a plain one 20.
        ("", "host_alloc/copy", 2 + 5 + 4),
        ("--in-flight 2", "host_alloc/copy", (2 + 5 + 4) / 2),
        ("--in-flight 4", "host_alloc/copy", 5),
        ("--in-flight 4", "pageable/copy", 2 + 20),
        ("--threads 2 --rate 10", "host_alloc/copy", 2 + 5 + 4 + 5 / 2),
        ("--threads 2 --rate 10 --arrivals spread", "host_alloc/copy", 2 + 5 + 4),
        ("--passes 3", "host_alloc/zero_copy", 2 + 3 * 6 + 4),
        ("--source pageable", "host_alloc/copy", 3 + 5 + 4),
        ("--buffers new --in-flight 4", "host_alloc/copy", 100 + 2 + 5 + 4),
    ],
)
def test_the_model(estimate, tmp_path, options, strategy, milliseconds):
    machine = Machine()
    for name, cost in {
        "pageable/copy": 2,
        "host_alloc/copy": 0.5,
        "host_alloc/zero_copy": 0.6,
    }.items():
        machine.rows += sized_rows(f"transfer_h2d/{name}", cost)
    printed = estimate(
        f"--in 10MiB --kernel-time 4ms {options}", machine.saved(tmp_path / "r.json")
    )
    assert printed["ranking"][strategy]["seconds"] == pytest.approx(milliseconds * MS)
    assert "the run lacks" in printed["not_ranked"][0]["reason"]


def test_a_wild_figure_costs_its_strategy_alone(cumem, estimate, tmp_path):
    machine = Machine().costing("file_load/mmap_register/cache:warm", 1, release_seconds=1e305)
    machine.costing("cpu_write/managed_global/pages:device", 1e40)
    path = machine.saved(tmp_path / "run.json")
    assert list(estimate("--in 1TiB --source file", path)["ranking"]) == ["file/pread_staged"]
    arrays = json.loads(cumem("advise", path, "--size=8m", "--json").out)
    assert arrays["ranking"][0]["strategy"] == "pageable/copy"


def test_a_route_that_unregisters_in_every_batch_is_said_to_stall(cumem, tmp_path):
    machine = Machine().costing("vector_add/pageable/chunks", 0.5)
    routes = [{"name": "chunks", "batch": ["cudaHostRegister a chunk, then cudaHostUnregister it"]}]
    catalogue = {"routes": routes, "strategies": [{"name": "pageable/chunks"}]}
    content = {**document(machine.rows, **machine.context), "cumem_catalogue": catalogue}
    finished = cumem("advise", write(tmp_path / "run.json", content), "--size=8m", "--json")
    printed = json.loads(finished.out)
    best = printed["ranking"][0]
    assert (best["strategy"], best["free_stalls"]) == ("pageable/chunks", True)
    assert "waits for all running kernels" in printed["cautions"][0]
