"""What the releases made public. It may grow, and may not lose or change anything.

Each release wrote its own folder of data/released/, with the host renamed: 0.1.0 is commit abb56dc,
and 0.2.0 is a95ddf0. Never write one again from newer code. The order of cases, wording and
borderline verdicts are not public, so they are not pinned.

    run.json.gz, doctor.json.gz  its recorded run on an H200; of 0.2.0's, a third of the rows
    workload.json.gz             what `advise --bench --save` kept, from 0.2.0 on
    cases.json.gz                the names that it lists, by the flag that it was given
    shapes.json                  the keys and types of its outputs, its CSV columns and its options
    history.zip                  9 made-up nights: a few rows of that run, with 0.5% of noise.
                                 0.2.0's have commits, and nights 2 to 5 are pruned
"""

import csv
import gzip
import json
import re
import shutil
from collections import defaultdict
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

from bench_program import BENCH, NO_GPU, has_gpu, rows_of, run_program, strict_json
from cumem import reader
from cumem.errors import InputError
from cumem.health import measure
from documents import mock_program

DATA = Path(__file__).parent / "data" / "released"
RELEASES = ("0.1.0", "0.2.0")
RUN, DOCTOR, WORKLOAD = "run.json.gz", "doctor.json.gz", "workload.json.gz"

PROGRAM = BENCH.absolute()  # some tests change the working folder
needs_bench = pytest.mark.skipif(not BENCH.exists(), reason="scripts/test builds the program")


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


def since_0_2(test):
    return pytest.mark.parametrize("release", RELEASES[1:])(test)


@cache
def stored(release, name):
    data = (DATA / release / name).read_bytes()
    return json.loads(gzip.decompress(data) if name.endswith(".gz") else data)


def pinned(name):
    """What each release that had this output wrote down about it."""
    found = [shapes[name] for r in RELEASES if name in (shapes := stored(r, "shapes.json"))]
    assert found
    return found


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
    released, shape = defaultdict(set), shape_of(*documents)
    for shapes in pinned(name):
        for path, types in shapes.items():
            released[path].update(types)
    # A path that ends in [] is an array's item, and an array of notes may be empty.
    lost = [path for path in released if path not in shape and not path.endswith("[]")]
    known = {path: types for path, types in released.items() if types != {"null"}}
    changed = {path: shape[path] for path in known if shape[path] - known[path]}
    assert (lost, changed) == ([], {})


def assert_keeps_columns(name, table, release=RELEASES[0]):
    """Scripts may count the leading columns; the counters after them are found by name."""
    released, columns = stored(release, "shapes.json")[name], next(csv.reader(table.splitlines()))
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
FROM_100_SAMPLES = {"p99_seconds", "latency_p99_seconds"}
JOB_SOURCES = "any,pageable,file"
# These are slow, and test_bench_interference.py runs them.
SLOW_FAMILIES = {"bystander", "queueing", "overlap", "large_pin"}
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
    --cumem_rounds=3 --cumem_time_budget=2.5 --cumem_round_log=rounds.jsonl --cumem_link_blocks=16
    --cumem_block_counts=16,256 --cumem_describe --cumem_sizes=1M..1G --cumem_sizes=2^12,1e9
    --cumem_sizes=1,048,576 --cumem_sizes=13.48GB --cumem_sizes=3-20MiB
    --cumem_workload=in=24MiB,out=4KiB,kernel=3ms,threads=4,rate=30,arrivals=spread,deadline=33ms
    --cumem_workload=in=1MiB,out=1MiB,source=pageable,buffers=new,passes=2,in_flight=2,split=yes
    --cumem_workload=in=1GiB,source=file,batches=2
"""


def without_gpu(*arguments, **options):
    return run_program(PROGRAM, *arguments, env=NO_GPU, **options)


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
    names = run_program(BENCH, env=variables).stdout.split()
    assert {name.split("/")[0] for name in names} == {"latency"}


@needs_bench
def test_case_names(release):
    for flag, released in stored(release, "cases.json.gz").items():
        flags = {"default": "", JOB_SOURCES: f"--cumem_job_sources={JOB_SOURCES}"}.get(flag, flag)
        names = without_gpu("--benchmark_list_tests", *flags.split()).stdout.split()
        assert set(released) - set(names) == set()


@needs_bench
def test_catalogue():
    assert_keeps_shape("catalogue", strict_json(without_gpu("--cumem_describe").stdout))
    assert_keeps_shape("catalogue", bench_json(ONE_CASE)["cumem_catalogue"])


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
    for row in document["benchmarks"]:
        assert {"low_seconds", "high_seconds", "rounds", "disturbed_rounds"} <= set(row)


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
def test_counters_of_gpu_cases(release):
    if not has_gpu():
        pytest.skip("no GPU")
    released = measured_rows_by_strategy(stored(release, RUN)["benchmarks"])
    families = {family for family, *_ in released} - SLOW_FAMILIES
    done = run_program(
        BENCH,
        "--benchmark_dry_run",
        "--benchmark_format=json",
        "--cumem_sizes=1MiB",
        "--cumem_job_batches=1",
        "--cumem_job_passes=1",
        f"--benchmark_filter=^({'|'.join(families)})/",
    )
    assert done.returncode == 0, done.stderr
    now = measured_rows_by_strategy(rows_of(done.stdout).values())
    assert {family for family, *_ in now} == families
    lost = {}
    for strategy in released.keys() & now.keys():  # another GPU may skip some
        rows = released[strategy]
        alike = [row for row in rows if "/size:1MiB/" in row["name"]] or rows
        keys = set.intersection(*map(set, alike)) - OPTIONAL_COUNTERS - FROM_100_SAMPLES
        lost |= {row["name"]: keys - set(row) for row in now[strategy] if keys - set(row)}
    assert lost == {}


@needs_bench
def test_doctors_answers():
    if not has_gpu():
        pytest.skip("no GPU")
    done = run_program(BENCH, "--cumem_doctor", "--benchmark_format=json")
    answers = strict_json(done.stdout)["doctor"]
    assert_keeps_shape("doctor", answers)
    released = [old for release in RELEASES for old in stored(release, DOCTOR)["doctor"]]
    assert {old["id"] for old in released} <= {new["id"] for new in answers}


# cumem.reader

STEADY = "vector_add/host_alloc/zero_copy/size:16MiB"


def test_stored_run_opens_whole(release):
    path = DATA / release / RUN
    run, document = reader.read_run(path), stored(release, RUN)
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
    assert (run.source, run.doctor, run.damage) == (str(path), (), None)
    assert (run.recovered, run.cut_short, run.failed, run.problems) == (False, False, [], [])

    context = run.context
    assert (context.gpu_name, context.planned_cases) == ("NVIDIA H200", len(rows))
    assert context.date == datetime.fromisoformat(document["context"]["date"])
    node = document["context"]["cumem_numa_node"]  # 0.1.0's is unknown
    assert context.values["cumem_numa_node"] == node
    assert context.get("cumem_numa_node") == (None if node == "unknown" else node)
    assert context.get("num_cpus") == "16"

    name = run.cases[STEADY].name
    assert (name.identity, name.family, name.memory) == (STEADY, "vector_add", "host_alloc")
    assert (name.route, name.strategy) == ("zero_copy", "host_alloc/zero_copy")
    assert name.parameters == {"size": "16MiB"}
    assert name.size == name.size_parameter("size") == 16 << 20


def test_stored_doctor_opens_whole(release):
    answers = reader.read_run(DATA / release / DOCTOR).doctor
    for answer, written in zip(answers, stored(release, DOCTOR)["doctor"], strict=True):
        for key in ("id", "question", "answer", "why", "advice"):
            assert getattr(answer, key) == written[key]
        for experiment, tried in zip(answer.experiments, written["experiments"], strict=True):
            for key in ("name", "outcome", "good", "detail"):
                assert getattr(experiment, key) == tried[key]
            assert experiment.figures == tried.get("figures", {})


def test_readers_functions(tmp_path):
    copy, other = Path(shutil.copy(DATA / RELEASES[0] / DOCTOR, tmp_path)), DATA / RELEASES[0] / RUN
    data = reader.read_bytes(path=copy)
    assert data == gzip.decompress(copy.read_bytes())
    assert reader.launch_files(paths=[tmp_path, other]) == [copy, other]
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
def history(release, tmp_path, monkeypatch):
    """The released history, as `history` in the working folder."""
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(DATA / release / "history.zip", "history")
    return Path("history")


def nights_in(history):
    return sorted(history.glob("*/*/nights/*"))


def write_runs(folder, night, *, rows=None, context=None):
    """A stored night's runs, dated after the last night. `rows` maps a case to its edit."""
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
    tonight = write_runs("tonight", nights_in(history)[-1])
    return cumem("track", tonight, "--history", history, "--json")


@pytest.mark.parametrize("summaries", ["kept", "deleted"])
def test_history_takes_a_further_night(cumem, history, summaries):
    records = [*history.rglob("*.gz"), *history.glob("*/*/accepted/*")]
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


@since_0_2
def test_a_regression_names_its_commits_and_the_machine_its_health(cumem, history):
    judged = strict_json(track_further_night(cumem, history).out)
    (case,) = (case for case in judged["cases"] if case["name"] == REGRESSED)
    assert (case["last_good_commit"], case["first_bad_commit"]) == ("commit8", "commit9")
    assert judged["baseline_nights"] == 9
    assert_keeps_shape("track", judged)


@since_0_2
def test_compare_json(cumem, history):
    first, *_, last = nights_in(history)
    finished = cumem("compare", write_runs("a", first), write_runs("b", last), "--json")
    assert (finished.code, verdicts_of(finished)[REGRESSED]) == (1, "slower")
    assert_keeps_shape("compare", strict_json(finished.out))


@since_0_2
def test_status(cumem, history):
    options = f"--history {history} --stale-after 99999 --json --prometheus gauges.prom"
    finished = cumem("status", *options.split())
    (node,) = strict_json(finished.out)["nodes"]
    assert (finished.code, node["state"], node["regressions"]) == (1, "regressed", [REGRESSED])
    assert_keeps_shape("status", strict_json(finished.out))
    gauges = re.findall(
        r'^(\w+)\{machine="node1",gpu=', Path("gauges.prom").read_text(), re.MULTILINE
    )
    assert set(*pinned("gauges")) <= set(gauges)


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
    old, new = write_runs("old", night), write_runs("new", night, rows={OTHER: edit})
    finished = cumem("compare", old, new, "--json")
    assert finished.code == code
    assert verdicts.items() <= verdicts_of(finished).items()
    assert_keeps_shape("gate", strict_json(finished.out))


@pytest.mark.parametrize(
    ("context", "code"), [({"cumem_gpu_name": "NVIDIA T4"}, 3), ({"cumem_planned_cases": "99"}, 4)]
)
def test_exit_codes_of_runs_that_cannot_be_judged(cumem, history, context, code):
    night = nights_in(history)[0]
    old, new = write_runs("old", night), write_runs("new", night, context=context)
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
        ("accept transfer --history history --dry-run", 0, ""),
        ("compare run run --filter transfer --threshold 5% --across-machines", 0, ""),
        ("track run --history history --commit abc --require-baseline", 1, ""),
        ("status --history history", 1, ""),
        ("prune --history history --older-than 30", 0, ""),
        ("prune --history history --dry-run", 0, ""),
        ("plot one.json -o charts --filter vector_add --size 16MiB", 0, "charts/*.png"),
        ("health one.json", 4, ""),
        ("health absent.json", 2, ""),
        ("status --history absent", 2, ""),
        ("advise one.json --in 1MiB", 2, ""),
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
def test_command_line(cumem, release, history, line, code, files):
    write_runs("run", nights_in(history)[-1])
    write_one_case(release, "one.json")
    finished = cumem(*line.split())
    assert finished.code == code, finished.err
    assert [pattern for pattern in files.split() if not any(Path().glob(pattern))] == []


@pytest.mark.parametrize(("command", "options"), pinned("options")[-1].items())
def test_options(cumem, command, options):
    assert set(options) <= set(re.findall(r"-[\w-]+", cumem(command, "--help").out))


def write_one_case(release, path):
    document = stored(release, RUN)
    rows = [row for row in document["benchmarks"] if row["name"].startswith(STEADY)]
    context = document["context"] | {"cumem_planned_cases": "1"}
    Path(path).write_text(json.dumps({"context": context, "benchmarks": rows}))


def test_report_csv_columns(cumem, release, tmp_path):
    write_one_case(release, tmp_path / "one.json")
    cumem("report", tmp_path / "one.json", "-o", tmp_path / "review.html")
    table = (tmp_path / "review.cases.csv").read_text("utf-8-sig")
    assert_keeps_columns("report csv", table, release)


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


def printed_json(cumem, command, path, options=""):
    finished = cumem(command, DATA / path, "--json", *options.split())
    assert finished.code == 0, finished.err
    return strict_json(finished.out)


def advise_json(cumem, release, options):
    return printed_json(cumem, "advise", f"{release}/{RUN}", options)


def test_advice_json(cumem, release):
    workloads = [
        "--size 16MiB --batches 100 --passes 4 --source any",
        "--size 1GiB --source pageable",
        "--size 16MiB --source file --cache warm",
        "--size 16MiB --source file --cache cold",
    ]
    assert_keeps_shape("advice", *(advise_json(cumem, release, options) for options in workloads))


def test_several_sizes_get_a_list(cumem, release):
    answers = advise_json(cumem, release, "--size 1M,4M..16M")
    assert [answer["workload"]["size_bytes"] >> 20 for answer in answers] == [1, 4, 8, 16]


def test_check_json(cumem, release):
    assert_keeps_shape("check", advise_json(cumem, release, "--check"))


CAMERAS = "--in 24MiB --out 4KiB --kernel-time 3ms --threads 4 --rate 30 --deadline 33ms"
WORKLOADS = [
    f"{CAMERAS} --arrivals spread",
    "--in 16MiB --source pageable --buffers new --in-flight 2 --passes 2 --split",
    "--in 1GiB --source file --cache cold",
]


@since_0_2
def test_a_workload_is_estimated_or_answered_from_its_measurement(cumem, release):
    estimated = [advise_json(cumem, release, options) for options in WORKLOADS]
    saved = [printed_json(cumem, "advise", f"{release}/{WORKLOAD}", o) for o in ("", CAMERAS)]
    assert [answer["estimate"] for answer in estimated + saved] == [True] * 3 + [False] * 2
    assert saved[0]["choice"] == saved[1]["choice"]
    assert_keeps_shape("decision", *estimated, *saved)


def test_a_workload_is_estimated_from_the_first_release(cumem):
    assert all(advise_json(cumem, RELEASES[0], options)["choice"] for options in WORKLOADS)


@needs_bench
@pytest.mark.parametrize("options", [*WORKLOADS[:2], "--file weights.bin"])
def test_advice_from_the_program_needs_a_gpu(cumem, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    Path("weights.bin").write_bytes(bytes(4096))
    more = "--save saved.json --time-budget 1 -- --cumem_timeout=60"
    finished = cumem("advise", "--bench", PROGRAM, *options.split(), *more.split())
    assert finished.code == 4, finished.err


CHECKS = """to_device to_host duplex link throttling confidential_computing other_users numa
    impossible_rates"""


@since_0_2
def test_health_json(cumem, release):
    judged = printed_json(cumem, "health", f"{release}/{RUN}")
    assert judged["verdict"] == "healthy"
    assert set(CHECKS.split()) <= {check["name"] for check in judged["machines"][0]["checks"]}
    assert_keeps_shape("health", judged)


def test_health_of_several_gpus(cumem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(measure, "_AT_ONCE_SECONDS", 600.0)  # no test machine is too slow for it
    plan = {"gpus": [{"node": 0}, {"node": 1}], "far": 1.1, "log": "log"}
    monkeypatch.setenv("MOCK_MACHINE", json.dumps(plan))
    program = mock_program(Path("bench"), "mock_machine.py")
    measured = cumem("health", "--bench", program, "--json", "--save", "kept", "--chart", "m.svg")
    for finished in (measured, cumem("health", "kept", "--json")):
        assert finished.code == 0, finished.err
        assert_keeps_shape("health --bench", strict_json(finished.out))
    assert Path("m.svg").exists()
