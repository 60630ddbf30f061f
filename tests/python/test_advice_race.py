"""Advice from a race: the choice among ties, the words, and the launch."""

import json

import pytest

from bench_program import BENCH, has_gpu, launch
from cumem.analysis.race.job import Job, job_of
from cumem.cli import build_parser
from cumem.commands._job import job_from, race_flags
from cumem.model.names import parse_name
from cumem.reader.catalogue import parse_description
from documents import failed_row, mock_program, skipped_row
from race_runs import CAMERA, LOADER, NAMES, saved_race, timed

PLAIN, REGISTERED, PINNED, RING = NAMES
CAMERA_OPTIONS = "--in 24MiB --out 4k --kernel-time 0.003s --threads 4 --rate 30 --deadline 33ms"
needs_bench = pytest.mark.skipif(not BENCH.exists(), reason="scripts/test builds the program")


@pytest.fixture
def advise(cumem, tmp_path):
    def run(rows, *options, **context):
        return cumem("advise", saved_race(tmp_path / "race.json", rows, **context), *options)

    return run


def words_of(finished):
    return " ".join(finished.out.split())


@pytest.mark.parametrize(
    ("times", "spread", "choice", "ties"),
    [
        ({PLAIN: 80, PINNED: 50, RING: 40}, 0.01, RING, []),
        ({PLAIN: 80, PINNED: 40.5, RING: 40}, 0.01, PINNED, [RING]),
        ({PLAIN: 40.6, PINNED: 40.5, RING: 40}, 0.01, PLAIN, [RING, PINNED]),
        ({PLAIN: 80, REGISTERED: 40, RING: 46}, 0.1, RING, [REGISTERED]),
        ({PLAIN: 80, REGISTERED: 40, RING: 46}, 0.01, REGISTERED, []),
        ({PLAIN: 48, RING: 40}, 0.2, RING, [PLAIN]),
        ({PLAIN: 80, "unheard_of/route": 40, RING: 40.1}, 0.01, RING, ["unheard_of/route"]),
    ],
    ids=["clear", "simpler", "plain", "stalls", "stalls and wins", "noisy", "not in the catalogue"],
)
def test_the_choice(advise, times, spread, choice, ties):
    rows = [timed(LOADER, name, time, spread) for name, time in times.items()]
    printed = json.loads(advise(rows, "--json").out)
    assert (printed["choice"], printed["ties"], printed["estimate"]) == (choice, ties, False)
    assert printed["speedup"] == pytest.approx(times[PLAIN] / times[choice])


def test_a_noisy_fastest_neither_ties_a_loser_nor_hides_a_clear_gain(advise):
    rows = [timed(LOADER, PLAIN, 40), timed(LOADER, PINNED, 22, 0.85), timed(LOADER, RING, 23)]
    printed = json.loads(advise(rows, "--json").out)
    assert (printed["choice"], printed["ties"]) == (RING, [PINNED])
    assert "What is simpler is not clearly faster than plain" in words_of(advise(rows))


@pytest.mark.parametrize(("disturbed", "is_said"), [(1, False), (2, True)])
def test_a_race_on_a_busy_machine_says_so(advise, disturbed, is_said):
    rows = [
        timed(LOADER, PLAIN, 80, rounds=5, disturbed_rounds=disturbed),
        timed(LOADER, RING, 40, rounds=5, disturbed_rounds=0),
    ]
    assert ("The machine was busy" in advise(rows).out) == is_said


def test_few_rounds_of_a_tie_are_a_caution_and_those_of_a_loser_are_not(advise):
    for milliseconds, is_said in ((40.1, True), (80, False)):
        rows = [timed(LOADER, PLAIN, 40, rounds=5), timed(LOADER, RING, milliseconds, rounds=2)]
        assert ("few rounds" in advise(rows).out) == is_said


def test_the_answer_has_the_gain_the_price_and_the_calls(advise):
    price = {"pinned_bytes": 38 << 20, "busy_cpus": 6.54, "setup_seconds": 0.38}
    finished = advise([timed(LOADER, PLAIN, 80), timed(LOADER, RING, 40, **price)])
    for sentence in (
        "147 MiB in from ordinary memory, new buffers for each batch, a 40 ms kernel, 2 in flight.",
        'Use "Title of pageable/staged" (pageable/staged): 40.0 ms a batch, or 25.0 a second.',
        "2.00\N{MULTIPLICATION SIGN} as fast as plain cudaMemcpy, which takes 80.0 ms.",
        "paid back after 10 batches",
        "38 MiB of pinned memory, 6.5 busy CPUs and 380 ms to set up, once.",
        "Once - set up pageable/staged for pageable Each batch - run pageable/staged",
    ):
        assert sentence in words_of(finished)
    assert "estimate" not in finished.out
    assert max(map(len, finished.out.splitlines())) <= 100


@needs_bench
@pytest.mark.parametrize("buffers", ["reused", "new"])
@pytest.mark.parametrize("source", ["any", "pageable", "file"])
def test_a_recipe_has_the_calls_for_the_parts_of_the_job_and_no_others(source, buffers):
    def recipe(way, **parts):
        own = Job(source=source, buffers=buffers, **parts).tailor(way)
        return " ".join(own.setup + own.batch)

    ways = parse_description(launch(BENCH, "--cumem_describe").stdout).ways(source, buffers)
    assert ways
    for way in ways:
        assert recipe(way, in_bytes=4, out_bytes=4) == " ".join(way.setup + way.batch)
        assert "output" not in recipe(way, in_bytes=4, kernel_seconds=1)
        assert "input" not in recipe(way, out_bytes=4, kernel_seconds=1)
        assert "launch" in recipe(way, in_bytes=4, kernel_seconds=1)
        if way.route in ("copy", "staged") or source == "file":
            assert "launch" not in recipe(way, in_bytes=4)


def test_a_race_with_no_output_is_not_told_to_read_one(advise):
    assert "read the output" not in advise([timed(LOADER, PLAIN, 80)]).out
    assert "read the output" in advise([timed(CAMERA, PLAIN, 8)]).out


def test_the_worst_of_several_races_is_the_worst_of_all(advise):
    rows = [timed(CAMERA, PLAIN, 8, latency_max_seconds=worst) for worst in (0.01, 0.09, 0.02)]
    assert json.loads(advise(rows, "--json").out)["ranking"][0]["latency_max_seconds"] == 0.09


def test_races_with_two_grids_are_not_pooled(cumem, tmp_path):
    rows = [timed(CAMERA, PLAIN, 8)]
    files = [saved_race(tmp_path / f"{n}.json", rows, cumem_link_blocks=n) for n in ("16", "132")]
    assert "zero-copy grid 16 -> 132" in cumem("advise", *files).err


def test_a_winner_that_stalls_comes_with_one_that_does_not(advise):
    said = words_of(advise([timed(LOADER, REGISTERED, 40), timed(LOADER, RING, 46)]))
    assert "waits for all running kernels" in said
    assert 'The best without one is "Title of pageable/staged"' in said


def test_meeting_the_deadline_comes_before_a_low_mean(advise):
    rows = [
        timed(CAMERA, PLAIN, 200, batches_per_second=70, missed_deadline_share=1),
        timed(CAMERA, RING, 9, batches_per_second=120, missed_deadline_share=0.02),
        timed(CAMERA, PINNED, 11, batches_per_second=120, missed_deadline_share=0),
    ]
    said = words_of(advise(rows))
    assert "(host_alloc/copy): a batch is done 11.0 ms after it arrives" in said
    assert "which misses 2.0% of deadlines" in said
    assert "Plain cudaMemcpy does not keep up: it does 70.0 batches a second of 120" in said
    assert "No strategy meets every deadline" in words_of(advise(rows[:2]))
    assert "No strategy keeps up" in words_of(advise(rows[:1]))


@pytest.mark.parametrize(("late", "choice"), [(4, RING), (5, PINNED)])
def test_one_hiccup_of_the_host_does_not_change_the_choice(advise, late, choice):
    rows = [
        timed(CAMERA, RING, 9, batches=100, missed_deadline_share=late / 100),
        timed(CAMERA, PINNED, 11, batches=100, missed_deadline_share=0),
    ]
    assert f"({choice}): a batch is done" in words_of(advise(rows))


def test_a_forgiven_miss_is_shown_beside_a_strategy_that_had_none(advise):
    rows = [
        timed(CAMERA, RING, 9, batches=250, missed_deadline_share=0.004),
        timed(CAMERA, PINNED, 11, batches=250, missed_deadline_share=0),
    ]
    said = words_of(advise(rows))
    assert "It missed 0.4% of deadlines" in said
    assert 'missed none is "Title of host_alloc/copy"' in said
    assert "9.00 ms ±1% 0.4%" in said


def test_falling_behind_alike_is_no_gain(advise):
    rows = [
        timed(CAMERA, PLAIN, 200, 0.1, batches_per_second=70),
        timed(CAMERA, RING, 180, 0.1, batches_per_second=75),
    ]
    assert "Not clearly faster than plain cudaMemcpy, which does 70.0" in words_of(advise(rows))


def test_what_failed_was_skipped_or_cannot_be_true_never_wins(advise):
    rows = [
        timed(LOADER, PLAIN, 80),
        timed(LOADER, RING, 0.4),
        failed_row(f"workload/{PINNED}/{LOADER}", "wrong\x1b[2J"),
        skipped_row(f"workload/{REGISTERED}/{LOADER}", "over the budget"),
    ]
    finished = advise(rows)
    assert (finished.code, "failed" in finished.err) == (0, True)
    assert "(pageable/copy): 80.0 ms" in words_of(finished)
    assert all(why in words_of(finished) for why in ("cannot be true", r"wrong\x1b", "the budget"))
    assert "What failed might have been faster: host_alloc/copy." in words_of(finished)
    assert advise(rows[1:]).code == 2


@pytest.mark.parametrize(
    ("host", "said"), [(1 << 30, "the machine has 1 GiB"), (3 << 30, "of the machine's 3 GiB")]
)
def test_pinning_much_of_the_machine_gets_a_caution(advise, host, said):
    rows = [timed(LOADER, PINNED, 40, pinned_bytes=2 << 30)]
    assert said in words_of(advise(rows, cumem_host_memory_bytes=str(host)))
    assert "Caution" not in advise(rows, cumem_host_memory_bytes=str(64 << 30)).out


def test_a_stated_job_finds_its_race_and_no_other(advise):
    rows = [timed(LOADER, RING, 40), timed(CAMERA, PINNED, 9)]
    assert [each["choice"] for each in json.loads(advise(rows, "--json").out)] == [RING, PINNED]
    same = json.loads(advise(rows, "--json", *CAMERA_OPTIONS.split()).out)
    assert (same["choice"], same["estimate"]) == (PINNED, False)
    other = advise(rows, *CAMERA_OPTIONS.replace("24MiB", "25MiB").split())
    assert (other.code, "the run lacks" in words_of(other)) == (2, True)


@pytest.fixture
def race(cumem, tmp_path, monkeypatch):
    """Returns the finished command and the program's arguments."""
    program, log = mock_program(tmp_path / "bench", "race_runs.py"), tmp_path / "log"
    result = saved_race(tmp_path / "result", [timed(CAMERA, PLAIN, 20), timed(CAMERA, PINNED, 9)])

    def run(*options, status=0, errors=""):
        plan = {"log": str(log), "race": not status and str(result), "status": status}
        monkeypatch.setenv("MOCK_RACE", json.dumps({**plan, "errors": errors}))
        return cumem("advise", "--bench", program, *options), json.loads(log.read_text())

    return run


def test_a_race_is_launched_answered_and_kept(race, cumem, tmp_path):
    kept = tmp_path / "kept.json"
    finished, flags = race(*CAMERA_OPTIONS.split(), "--save", kept, "--", "--cumem_device=1")
    job = "in=25165824B,out=4096B,source=any,kernel=3000000ns"
    assert flags[:3] == [
        "--cumem_device=1",
        f"--cumem_workload={job},threads=4,rate=30.0,deadline=33000000ns",
        "--cumem_time_budget=20",
    ]
    assert (finished.code, "(host_alloc/copy)" in finished.out) == (0, True)
    assert kept.read_bytes() == (tmp_path / "result").read_bytes()
    assert cumem("advise", kept).out == finished.out


def test_a_race_that_cannot_be_kept_is_still_answered(race):
    finished, _ = race("--in", "1m", "--save", "/dev/full")
    assert (finished.code, "(host_alloc/copy)" in finished.out) == (4, True)


def test_a_race_in_which_everything_failed_is_no_bad_usage(race, tmp_path):
    saved_race(tmp_path / "result", [failed_row(f"workload/{PLAIN}/{CAMERA}", "it crashed")])
    finished, _ = race("--in", "1m")
    assert (finished.code, "it crashed" in finished.out) == (4, True)


def test_a_compilers_message_is_shown_whole(race):
    errors = "cumem_bench: k.cu does not compile:\nk.cu(3): error: expected a ;\n  out[i] = 1\n"
    finished, flags = race("--kernel-file", "my k.cu", status=2, errors=errors)
    assert (finished.code, "--cumem_kernel=my k.cu" in flags) == (2, True)
    assert "k.cu(3): error: expected a ;\n" in finished.err


@pytest.mark.parametrize(
    ("status", "errors", "said"),
    [(3, "cumem_bench: no usable GPU: none\n", "no usable GPU"), (1, "", "left no result")],
)
def test_a_race_that_cannot_run(race, status, errors, said):
    finished, _ = race("--in", "1m", status=status, errors=errors)
    assert (finished.code, finished.out, said in finished.err) == (4, "", True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--in 1m", "give a stored RUN"),
        ("--bench x", "give --in or --out"),
        ("--bench x --in 0 --out 0B", "give --in or --out"),
        ("--bench x run.json --in 1m", "not both"),
        ("--bench x --size 1m", "state your own job with --in"),
        ("--bench x --in 1m,2m", "more than one size"),
        ("--bench x --in 1m --kernel-time 3", "with a unit"),
        ("--bench x --in 1m --kernel-time 11s", "10 s at most"),
        ("--bench x --in 1m --rate nan", "rate must be from"),
        ("--bench x --in 1m --rate 0", "rate must be from"),
        ("--bench x --in 1m --threads 65", "from 1 to 64"),
        ("--bench x --in 1m --arrivals spread", "needs --rate"),
        ("--bench x --in 1m --batches 9", "drop --batches"),
        ("--bench x --in 1m --source file --cache cold", "cached files"),
        ("--bench x --in 1m --save .", "cannot write"),
        ("--bench x --out 1m --source file", "needs --in"),
        ("run.json --in 1m --kernel-file k.cu", "only a race"),
    ],
)
def test_bad_usage(cumem, line, said):
    finished = cumem("advise", *line.split())
    assert (finished.code, finished.out) == (2, "")
    assert said in finished.err


@needs_bench
@pytest.mark.parametrize(
    "line",
    [
        f"{CAMERA_OPTIONS} --arrivals spread",
        "--in 13.48GB --source file",
        "--in 147MiB --source pageable --buffers new --kernel-time 2.5ms --in-flight 2",
        "--out 1m --rate 29.97 --passes 3 --split --kernel-time 1us",
    ],
)
def test_the_program_takes_a_job_as_it_was_meant(line):
    args = build_parser().parse_args(["advise", *line.split()])
    job = job_from(args)
    listed = launch(BENCH, *race_flags(args, job), "--benchmark_list_tests").stdout.split()
    names = list(map(parse_name, listed))
    assert {job_of(name) for name in names} == {job}
    ways = parse_description(launch(BENCH, "--cumem_describe").stdout).ways(job.source, job.buffers)
    assert {name.strategy for name in names} <= {way.name for way in ways}
    assert [way.baseline for way in ways].count(True) == 1


@needs_bench
def test_a_real_race(cumem):
    if not has_gpu():
        pytest.skip("no GPU")
    job = ["--in=4MiB", "--out=4KiB", "--kernel-time=200us", "--time-budget=5"]
    printed = json.loads(cumem("advise", "--bench", BENCH, *job, "--json").out)
    assert (printed["baseline"], printed["estimate"]) == (PLAIN, False)
    assert printed["choice"] in {entry["strategy"] for entry in printed["ranking"]}
    assert [each for each in printed["not_ranked"] if each["reason"].startswith("failed")] == []
