"""What release abb56dc made public. It may grow, and may not lose or change anything.

That release wrote all of data/released/, with the host renamed. Never write it again from newer
code. The order of cases, wording and borderline verdicts are not public, so they are not pinned.

    run.json.gz, doctor.json.gz  its recorded run on an H200
    cases.json.gz                the names that it lists, by default and with every job source
    shapes.json                  the keys and types of its outputs, and its CSV columns
    history.zip                  9 made-up nights: a few rows of that run, with 0.5% of noise
"""

import csv
import gzip
import json
import shutil
from collections import defaultdict
from datetime import datetime, timezone
from functools import cache
from pathlib import Path

import pytest

from bench_program import BENCH, NO_GPU, has_gpu, launch, rows_of, strict_json
from cumem import reader
from cumem.errors import InputError

DATA = Path(__file__).parent / "data" / "released"
RUN, DOCTOR = DATA / "run.json.gz", DATA / "doctor.json.gz"

PROGRAM = BENCH.absolute()  # some tests change the working folder
needs_bench = pytest.mark.skipif(not BENCH.exists(), reason="scripts/test builds the program")


@cache
def stored(name):
    data = (DATA / name).read_bytes()
    return json.loads(gzip.decompress(data) if name.endswith(".gz") else data)


def shape_of(*documents):
    """The JSON types at each path, such as {".cases[].change": {"number", "null"}}."""
    types = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
    shape = defaultdict(set)

    def visit(value, path):
        shape[path].add(types.get(type(value), "number"))
        if isinstance(value, dict):
            for key, member in value.items():
                visit(member, f"{path}.{key}")
        elif isinstance(value, list):
            for item in value:
                visit(item, f"{path}[]")

    for document in documents:
        visit(document, "")
    return shape


def assert_keeps_shape(name, *documents):
    released, shape = stored("shapes.json")[name], shape_of(*documents)
    # A path that ends in [] is an array's item, and an array of notes may be empty.
    lost = [path for path in released if path not in shape and not path.endswith("[]")]
    changed = {path: shape[path] for path in released if shape[path] - set(released[path])}
    assert (lost, changed) == ([], {})


def assert_keeps_columns(name, table):
    """Scripts may count the leading columns; the counters after them are found by name."""
    released, columns = stored("shapes.json")[name], next(csv.reader(table.splitlines()))
    assert columns[: len(released["leading"])] == released["leading"]
    assert set(released["counters"]) - set(columns) == set()


# cumem_bench

ONE_CASE = "--benchmark_filter=^cpu_read/pageable/size:4KiB/"
HOST_CASES = "^(cpu_read|cpu_write|lifecycle|working_set|footprint)/(pageable|mlock)/"
HOST_RUN = [f"--benchmark_filter={HOST_CASES}", "--cumem_sizes=64KiB", "--benchmark_min_time=200x"]
GPU_CASE = "--benchmark_filter=^latency/device/"
TIMES_OUT = [ONE_CASE, "--benchmark_min_time=1000000000x", "--cumem_timeout=0.2"]
# A machine with no memory cgroup, or an older kernel, cannot give these.
OPTIONAL_COUNTERS = {
    f"{when}_{figure}_bytes" for when in ("held", "after") for figure in ("cgroup", "pinned")
}
FLAGS = """
    --cumem_sizes=4k,1.5MiB,1G --cumem_device=0 --cumem_numa_node=0 --cumem_host_budget=1GiB
    --cumem_managed_budget=64MiB --cumem_scratch=. --cumem_file=weights.bin --cumem_timeout=60
    --cumem_staging_threads=2 --cumem_staging_chunk=64KiB --cumem_populate_threads=2
    --cumem_job_batches=1,2 --cumem_job_passes=1,2 --cumem_job_sources=any,pageable,file
    --cumem_doctor=false --cumem_in_process --help -h --version --benchmark_filter=-^job/
    --benchmark_list_tests=true --benchmark_min_time=0.1 --benchmark_min_time=0.1s
    --benchmark_min_time=20x --benchmark_min_warmup_time=0.01 --benchmark_repetitions=2
    --benchmark_dry_run --benchmark_enable_random_interleaving --benchmark_report_aggregates_only
    --benchmark_display_aggregates_only --benchmark_format=console --benchmark_format=json
    --benchmark_format=csv --benchmark_out=run.json --benchmark_out_format=console
    --benchmark_out_format=json --benchmark_out_format=csv --benchmark_color=auto
    --benchmark_color=false --benchmark_counters_tabular --benchmark_time_unit=us
    --benchmark_context=rack=7,row=b --benchmark_perf_counters=CYCLES --v=1
"""


def without_gpu(*arguments, **options):
    return launch(PROGRAM, *arguments, env=NO_GPU, **options)


def bench_json(*arguments):
    return strict_json(without_gpu("--benchmark_format=json", *arguments).stdout)


@needs_bench
@pytest.mark.parametrize("flag", FLAGS.split())
def test_flag_is_accepted(flag, tmp_path):
    if "numa" in flag and not Path("/sys/devices/system/node/node0").exists():
        pytest.skip("this kernel shows no NUMA node")
    (tmp_path / "weights.bin").write_bytes(bytes(4096))
    done = without_gpu("--benchmark_list_tests", flag, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@needs_bench
def test_variables_stand_for_google_benchmarks_flags():
    variables = {"BENCHMARK_FILTER": "^latency/device/", "BENCHMARK_LIST_TESTS": "true"}
    names = launch(BENCH, env=variables).stdout.split()
    assert {name.split("/")[0] for name in names} == {"latency"}


@needs_bench
@pytest.mark.parametrize("sources", ["default", "any,pageable,file"])
def test_case_names(sources):
    flags = [] if sources == "default" else [f"--cumem_job_sources={sources}"]
    names = without_gpu("--benchmark_list_tests", *flags).stdout.split()
    assert set(stored("cases.json.gz")[sources]) - set(names) == set()


@needs_bench
@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([ONE_CASE], 0),
        ([ONE_CASE, "--cumem_host_budget=1KiB"], 0),
        (TIMES_OUT, 1),
        ([ONE_CASE, "--benchmark_out=/dev/full"], 1),
        (["--benchmark_list_tests", "--no_such_flag"], 2),
        ([ONE_CASE, "--cumem_sizes=many"], 2),
        ([ONE_CASE, "--cumem_numa_node=1023"], 2),
        ([ONE_CASE, "--cumem_file=absent.bin"], 2),
        (["--benchmark_filter=^no_such_family/"], 2),
        ([GPU_CASE], 3),
        (["--cumem_doctor"], 3),
    ],
    ids=str,
)
def test_bench_exit_code(arguments, code, tmp_path):
    assert without_gpu(*arguments, cwd=tmp_path).returncode == code


@needs_bench
def test_context_and_the_rows_of_host_cases():
    document = bench_json(*HOST_RUN)
    assert document["context"]["cumem_schema"] == "1"
    assert_keeps_shape("context", document["context"])
    assert_keeps_shape("host rows", {row["name"]: row for row in document["benchmarks"]})


@needs_bench
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("skipped", [GPU_CASE]),
        ("failed", TIMES_OUT),
        ("repeated", [ONE_CASE, "--benchmark_repetitions=2"]),
    ],
)
def test_other_kinds_of_row(kind, arguments):
    rows = bench_json(*arguments)["benchmarks"]
    assert_keeps_shape(f"{kind} rows", {row["name"]: row for row in rows})


@needs_bench
def test_bench_csv_columns():
    assert_keeps_columns("bench csv", without_gpu(*HOST_RUN, "--benchmark_format=csv").stdout)


def measured_rows_by_strategy(rows):
    """Keyed by family and strategy: the parts of a name that are not key:value."""
    groups = defaultdict(list)
    for row in rows:
        if not row.get("skipped"):
            groups[tuple(part for part in row["name"].split("/") if ":" not in part)].append(row)
    return groups


@needs_bench
def test_counters_of_gpu_cases():
    if not has_gpu():
        pytest.skip("no GPU")
    done = launch(
        BENCH,
        "--benchmark_dry_run",
        "--benchmark_format=json",
        "--cumem_sizes=1MiB",
        "--cumem_job_batches=1",
        "--cumem_job_passes=1",
        f"--benchmark_filter=^({'|'.join(released_families())})/",
    )
    assert done.returncode == 0, done.stderr
    released = measured_rows_by_strategy(stored(RUN.name)["benchmarks"])
    now = measured_rows_by_strategy(rows_of(done.stdout).values())
    assert {family for family, *_ in now} == set(released_families())
    lost = {}
    for strategy in released.keys() & now.keys():  # another GPU may skip some
        rows = released[strategy]
        alike = [row for row in rows if "/size:1MiB/" in row["name"]] or rows
        keys = set.intersection(*map(set, alike)) - OPTIONAL_COUNTERS - {"p99_seconds"}
        lost |= {row["name"]: keys - set(row) for row in now[strategy] if keys - set(row)}
    assert lost == {}


def released_families():
    return sorted({name.split("/")[0] for name in stored("cases.json.gz")["default"]})


@needs_bench
def test_doctors_answers():
    if not has_gpu():
        pytest.skip("no GPU")
    done = launch(BENCH, "--cumem_doctor", "--benchmark_format=json")
    answers = strict_json(done.stdout)["doctor"]
    assert_keeps_shape("doctor", answers)
    assert {old["id"] for old in stored(DOCTOR.name)["doctor"]} <= {new["id"] for new in answers}


# cumem.reader

STEADY = "vector_add/host_alloc/zero_copy/size:16MiB"


def test_stored_run_opens_whole():
    run, document = reader.read_run(RUN), stored(RUN.name)
    rows = {row["name"].removesuffix("/manual_time"): row for row in document["benchmarks"]}
    assert list(run.cases) == list(rows)
    for identity, row in rows.items():
        case = run.cases[identity]
        assert (case.identity, case.label) == (identity, "")
        assert case.reason == row.get("skip_message", "")
        assert case.bytes_per_second == row.get("bytes_per_second")
        if row.get("skipped"):
            assert (case.status.value, case.measured) == ("skipped", False)
            assert (case.seconds, case.times, dict(case.counters)) == (None, (), {})
            continue
        assert (case.status.value, case.measured) == ("measured", True)
        assert case.times == (case.seconds,) == pytest.approx((row["real_time"] / 1e9,))
        counters = list(row)[list(row).index("time_unit") + 1 :]
        assert all(case.counters[key] == row[key] for key in counters if key != "bytes_per_second")
    assert (run.source, run.doctor, run.damage) == (str(RUN), (), None)
    assert (run.recovered, run.cut_short, run.failed, run.problems) == (False, False, [], [])

    context = run.context
    assert (context.gpu_name, context.planned_cases) == ("NVIDIA H200", len(rows))
    assert context.date == datetime(2026, 12, 25, 14, 21, 21, tzinfo=timezone.utc)
    assert (context.values["cumem_numa_node"], context.get("cumem_numa_node")) == ("unknown", None)
    assert context.get("num_cpus") == "16"

    name = run.cases[STEADY].name
    assert (name.identity, name.family, name.memory) == (STEADY, "vector_add", "host_alloc")
    assert (name.route, name.strategy) == ("zero_copy", "host_alloc/zero_copy")
    assert name.parameters == {"size": "16MiB"}
    assert name.size == name.size_parameter("size") == 16 << 20


def test_stored_doctor_opens_whole():
    answers = reader.read_run(DOCTOR).doctor
    for answer, written in zip(answers, stored(DOCTOR.name)["doctor"], strict=True):
        for key in ("id", "question", "answer", "why", "advice"):
            assert getattr(answer, key) == written[key]
        for experiment, tried in zip(answer.experiments, written["experiments"], strict=True):
            for key in ("name", "outcome", "good", "detail"):
                assert getattr(experiment, key) == tried[key]
            assert experiment.figures == tried.get("figures", {})


def test_readers_functions(tmp_path):
    copy = Path(shutil.copy(DOCTOR, tmp_path))
    data = reader.read_bytes(path=copy)
    assert data == gzip.decompress(copy.read_bytes())
    assert reader.launch_files(paths=[tmp_path, RUN]) == [copy, RUN]
    run = reader.parse_run(data=data, source="typed")
    assert run.source == "typed"
    assert reader.read_runs(paths=[tmp_path]) == [reader.read_run(path=copy)] == [run]
    with pytest.raises(InputError):
        reader.parse_run(b"[]", "typed")
    assert issubclass(InputError, ValueError)


# The history and the cumem commands

ACCEPTED = "vector_add/pageable/staged/size:16MiB"  # twice as slow from night 7, and accepted then
REGRESSED = "transfer_h2d/host_alloc/copy/size:16MiB"  # twice as slow from night 9
OTHER = "lifecycle/host_alloc/size:16MiB"


@pytest.fixture
def history(tmp_path, monkeypatch):
    """The released history, as `history` in the working folder."""
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(DATA / "history.zip", "history")
    return Path("history")


def nights_in(history):
    return sorted(history.glob("*/*/nights/*"))


def write_launches(folder, night, *, rows=None, context=None):
    """A stored night's launches, dated after the last night. `rows` maps a case to its edit."""
    Path(folder).mkdir()
    for number, path in enumerate(sorted(night.glob("launch-*"))):
        document = json.loads(gzip.decompress(path.read_bytes()))
        document["context"] |= {"date": f"2025-03-10T02:0{number}:00+00:00", **(context or {})}
        for row in document["benchmarks"]:
            edit = (rows or {}).get(row["name"].removesuffix("/manual_time"))
            row.update(edit(row) if edit else {})
        Path(folder, f"{number}.json").write_text(json.dumps(document))
    return folder


def verdicts_of(finished):
    return {case["name"]: case["verdict"] for case in strict_json(finished.out)["cases"]}


def track_further_night(cumem, history):
    tonight = write_launches("tonight", nights_in(history)[-1])
    return cumem("track", tonight, "--history", history, "--json")


@pytest.mark.parametrize("summaries", ["kept", "deleted"])
def test_history_takes_a_further_night(cumem, history, summaries):
    records = [*history.rglob("*.json.gz"), *history.glob("*/*/accepted/*")]
    before, nights = {path: path.read_bytes() for path in records}, nights_in(history)
    if summaries == "deleted":
        for night in nights:
            (night / "summary.json").unlink()

    finished = track_further_night(cumem, history)

    verdicts = verdicts_of(finished)
    assert (finished.code, finished.err) == (1, "")
    assert verdicts.pop(REGRESSED) == "slower"
    assert verdicts.pop(ACCEPTED) in {"same", "inconclusive"}
    assert verdicts[STEADY] == "same"
    assert set(verdicts.values()) <= {"same", "inconclusive"}
    assert {path: path.read_bytes() for path in records} == before
    assert nights_in(history)[:-1] == nights
    assert_keeps_shape("gate", strict_json(finished.out))


def test_it_is_the_acceptance_that_clears_the_slower_case(cumem, history):
    (acceptance,) = history.glob("*/*/accepted/*")
    acceptance.unlink()
    assert verdicts_of(track_further_night(cumem, history))[ACCEPTED] == "slower"


def test_trend_shows_every_stored_night_and_the_acceptance(cumem, history):
    assert cumem("trend", "--history", history, "-o", "trend.html").code == 0
    page = Path("trend.html").read_text()
    expected = [f"2025-03-0{day}" for day in range(1, 10)] + ["the ring now uses 4 threads"]
    assert [text for text in expected if text not in page] == []


def scaled(factor):
    times = ("real_time", "cpu_time", "_seconds")
    return lambda row: {key: row[key] * factor for key in row if key.endswith(times)}


def renamed(_row):
    return dict.fromkeys(("name", "run_name"), "unheard_of/manual_time")


def failed(_row):
    return {"error_occurred": True, "error_message": "it broke"}


@pytest.mark.parametrize(
    ("edit", "verdicts", "code"),
    [
        (scaled(1), {OTHER: "same"}, 0),
        (scaled(2), {OTHER: "slower"}, 1),
        (scaled(0.5), {OTHER: "faster"}, 0),
        (failed, {OTHER: "lost"}, 1),
        (renamed, {OTHER: "missing", "unheard_of": "new"}, 0),
        (lambda row: renamed(row) | failed(row), {"unheard_of": "failed"}, 4),
    ],
)
def test_plain_verdicts_of_compare(cumem, history, edit, verdicts, code):
    night = nights_in(history)[0]
    old, new = write_launches("old", night), write_launches("new", night, rows={OTHER: edit})
    finished = cumem("compare", old, new, "--json")
    assert finished.code == code
    assert verdicts.items() <= verdicts_of(finished).items()
    assert_keeps_shape("gate", strict_json(finished.out))


@pytest.mark.parametrize(
    ("context", "code"), [({"cumem_gpu_name": "NVIDIA T4"}, 3), ({"cumem_planned_cases": "99"}, 4)]
)
def test_exit_codes_of_runs_that_cannot_be_judged(cumem, history, context, code):
    night = nights_in(history)[0]
    old, new = write_launches("old", night), write_launches("new", night, context=context)
    assert cumem("compare", old, new).code == code


GATE_OUTPUTS = "--json --markdown summary.md --junit junit.xml"


@pytest.mark.parametrize(
    ("line", "code", "files"),
    [
        ("--version", 0, ""),
        ("--help", 0, ""),
        ("accept transfer --history history --reason why --machine node1", 0, ""),
        ("accept transfer --history history --reason why --all-machines", 0, ""),
        (f"compare run run {GATE_OUTPUTS}", 0, "summary.md junit.xml"),
        (
            f"track run --history history --machine node1 {GATE_OUTPUTS} --html trend.html",
            1,
            "summary.md junit.xml trend.html",
        ),
        ("trend --history history --output trend.html --nights 3", 0, "trend.html"),
        ("plot one.json -o charts --format png,svg,pdf", 0, "charts/*.png */*.svg */*.pdf"),
        ("plot one.json --output charts --separate --note draft", 0, "charts/*.png"),
        ("report one.json -o review.html", 0, "review.html review.findings.md review.cases.csv"),
        ("report one.json --output review.html --separate --note draft", 0, "review.html"),
        ("no_such_command", 2, ""),
        ("compare run run --no-such-option", 2, ""),
        ("compare run absent.json", 2, ""),
        ("track absent.json --history history", 2, ""),
        ("trend --history absent -o trend.html", 2, ""),
        ("accept no_such_case --history history --reason why", 2, ""),
        ("advise one.json --size 1MiB", 2, ""),
        ("plot absent.json -o charts", 2, ""),
        ("report absent.json -o review.html", 2, ""),
    ],
)
def test_command_line(cumem, history, line, code, files):
    write_launches("run", nights_in(history)[-1])
    write_one_case("one.json")
    finished = cumem(*line.split())
    assert finished.code == code, finished.err
    assert [pattern for pattern in files.split() if not any(Path().glob(pattern))] == []


def write_one_case(path):
    document = stored(RUN.name)
    rows = [row for row in document["benchmarks"] if row["name"].startswith(STEADY)]
    context = document["context"] | {"cumem_planned_cases": "1"}
    Path(path).write_text(json.dumps({"context": context, "benchmarks": rows}))


def test_report_csv_columns(cumem, tmp_path):
    write_one_case(tmp_path / "one.json")
    cumem("report", tmp_path / "one.json", "-o", tmp_path / "review.html")
    assert_keeps_columns("report csv", (tmp_path / "review.cases.csv").read_text("utf-8-sig"))


@needs_bench
def test_nightly(cumem, history, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    options = f"""--history {history} --machine node2 --filter ^cpu_read/pageable/ --launches 2
        --timeout 300 --no-doctor {GATE_OUTPUTS} --html trend.html
        -- --cumem_sizes=4KiB --benchmark_dry_run"""
    finished = cumem("nightly", "--bench", PROGRAM, *options.split())
    assert finished.code == 0, finished.err
    assert verdicts_of(finished)["cpu_read/pageable/size:4KiB"] == "new"
    assert_keeps_shape("gate", strict_json(finished.out))
    assert all(Path(name).exists() for name in ("summary.md", "junit.xml", "trend.html"))


def advise_json(cumem, options):
    finished = cumem("advise", RUN, "--json", *options.split())
    assert finished.code == 0, finished.err
    return strict_json(finished.out)


def test_advice_json(cumem):
    workloads = [
        "--size 16MiB --batches 100 --passes 4 --source any",
        "--size 1GiB --source pageable",
        "--size 16MiB --source file --cache warm",
        "--size 16MiB --source file --cache cold",
    ]
    assert_keeps_shape("advice", *(advise_json(cumem, options) for options in workloads))


def test_check_json(cumem):
    assert_keeps_shape("check", advise_json(cumem, "--check"))
