"""The analysis, against programs whose cured form is run on the same model."""

import json
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from advice_machine import Machine
from cumem.advice import Workload
from cumem.cli import build_parser
from cumem.commands._workload import workloads_from
from cumem.diagnose.diagnosis import Analysis
from cumem.diagnose.graph import Graph
from cumem.diagnose.prices import Prices
from cumem.diagnose.steps import find_steps
from cumem.diagnose.timeline import actions_of
from cumem.reader.profile import read_profile
from profiles import MIB, Program, write_database, write_trace

near = partial(pytest.approx, rel=0.03)


@pytest.fixture(params=["trace", "database"])
def diagnose(request, cumem, tmp_path):
    if request.param == "trace":
        pytest.importorskip("ijson")
    write = write_trace if request.param == "trace" else write_database
    machine = Machine()
    for kernel in ("read", "write"):
        machine.costing(f"stream_{kernel}/managed_global/prefetch", 0.5)
    run = machine.saved(tmp_path / "run.json")

    def answer(*programs):
        path = tmp_path / "profile"
        path.unlink(missing_ok=True)
        finished = cumem("diagnose", write(path, *programs), run, "--json")
        assert finished.code == 0, finished.err
        return json.loads(finished.out)

    answer.form = request.param
    return answer


def true_step(step):
    def total(count):
        program = Program().loop(step, count=count)
        return max(program.now, *program.streams.values())

    return (total(20) - total(10)) / 10


def kinds(answer):
    return [finding["kind"] for finding in answer["findings"]]


def upload(p, cured):
    p.cpu(3)
    p.copy(10, memory="Pinned" if cured else "Pageable")
    p.sync(7)
    p.kernel(4)
    p.sync()


def download_behind_kernels(p, cured):
    p.kernel(30)
    p.copy(10, "DtoH", "Pinned" if cured else "Pageable", by="cudaMemcpy")


def driver_calls(p, cured):
    p.copy(10, memory="Pinned" if cured else "Pageable", by="cuMemcpyHtoD_v2")
    p.kernel(4, by="cuLaunchKernel")
    p.sync(by="cuCtxSynchronize")


def running_ahead(p, cured):
    """Once the copy does not block, the CPU's work hides behind the GPU's."""
    p.cpu(8)
    p.copy(10, memory="Pinned" if cured else "Pageable")
    p.kernel(2)


def prefetching(p, cured, kernel=12):
    p.wait(7, 9)
    p.kernel(kernel)
    p.copy(10, memory="Pinned" if cured else "Pageable", stream=9)
    p.sync(7)


def joined_streams(p, cured):
    """The kernel must still wait for the copy when the CPU no longer does."""
    p.copy(10, memory="Pinned" if cured else "Pageable", stream=9)
    p.cpu(1)
    p.wait(7, 9)
    p.kernel(4)
    p.sync(7, by="cudaEventSynchronize")


def backward_thread(p, cured):
    p.copy(10, memory="Pinned" if cured else "Pageable", by="cudaMemcpy")
    p.kernel(1)
    p.switch(2, after=p.now)
    for _ in range(4):
        p.cpu(1)
        p.kernel(0.5, name="backward")
    p.switch(1, after=p.now)
    p.kernel(1, name="update")
    p.sync()


def loading_thread(p, cured, kernel=8):
    p.switch(1, after=p.clocks[2])
    p.switch(2, after=p.now)
    p.copy(10, memory="Pinned" if cured else "Pageable", stream=9, by="cudaMemcpy")
    p.switch(1)
    p.kernel(kernel)
    p.sync(7)


def locked_out(p, cured):
    """As on real drivers, a launch waits for another thread's pageable copy."""
    p.switch(1, after=p.clocks[2])
    p.switch(2, after=p.now)
    p.copy(10, memory="Pinned" if cured else "Pageable", stream=9)
    released = p.now
    p.sync(9)
    p.switch(1)
    p.cpu(0.5)
    p.streams[7] = max(p.streams[7], released)
    p.issue("kernel", 8)
    p.call("cudaLaunchKernel", until=released)
    p.sync(7)


def cuda_graph(p, cured):
    p.copy(10, memory="Pinned" if cured else "Pageable")
    for name in "abc":
        p.issue(name, 2)
    p.call("cudaGraphLaunch")
    p.sync()


def small_copies(p, cured, way="HtoD"):
    p.kernel(3)
    p.sync()
    for _ in range(1 if cured else 256):
        p.copy(1 if cured else 1 / 256, way, "Pinned" if cured else "Pageable")
        p.sync(7)
        p.cpu(0.004)


def pinning(p, cured):
    if not cured:
        p.call("cudaHostAlloc", 9)
    p.copy(2, memory="Pinned")
    p.kernel(4)
    p.sync()
    if not cured:
        p.call("cudaFreeHost", 2)


def blocking_free(p, cured):
    p.cpu(6)
    p.kernel(10)
    if not cured:
        p.sync(by="cudaFree")


CURABLE = [
    *((step, "pageable_h2d") for step in (upload, driver_calls, running_ahead, prefetching)),
    *((step, "pageable_h2d") for step in (joined_streams, backward_thread, loading_thread)),
    (locked_out, "pageable_h2d"),
    (cuda_graph, "pageable_h2d"),
    (download_behind_kernels, "pageable_d2h"),
    (small_copies, "small_copies"),
    (partial(small_copies, way="DtoH"), "small_copies"),
    (pinning, "pinning"),
    (blocking_free, "blocking_free"),
]


@pytest.mark.parametrize("mark", ["ProfilerStep#", "iteration ", None])
@pytest.mark.parametrize(("step", "kind"), CURABLE)
def test_the_prediction_is_what_the_cured_program_takes(diagnose, step, kind, mark):
    now, cured = (true_step(partial(step, cured=cured)) for cured in (False, True))
    answer = diagnose(Program().loop(partial(step, cured=False), mark))
    assert kinds(answer) == [kind]
    assert answer["seconds"] == near(now / 1e3)
    assert answer["speedup"] == near(now / cured)
    assert answer["speedup_low"] < now / cured < answer["speedup_high"]
    assert answer["findings"][0]["saved_seconds"] == near((now - cured) / 1e3)


@pytest.mark.parametrize("step", [prefetching, loading_thread])
def test_a_copy_behind_kernels_saves_nothing(diagnose, step):
    answer = diagnose(Program().loop(partial(step, cured=False, kernel=25)))
    assert (kinds(answer), answer["dismissed"]) == ([], ["pageable_h2d"])
    assert (answer["speedup"], answer["worth_changing"]) == (1, False)


def test_findings_are_in_order_and_share_no_time(diagnose):
    def step(p, cured=False):
        memory = "Pinned" if cured else "Pageable"
        p.copy(4, memory=memory)
        p.kernel(5)
        p.copy(10, "DtoH", memory)
        p.sync()
        pinning(p, cured)

    answer = diagnose(Program().loop(step))
    assert kinds(answer) == ["pageable_d2h", "pinning", "pageable_h2d"]
    saved = sum(finding["saved_seconds"] for finding in answer["findings"])
    assert saved == near((true_step(step) - true_step(partial(step, cured=True))) / 1e3)
    assert answer["speedup"] == pytest.approx(answer["seconds"] / (answer["seconds"] - saved))


@pytest.mark.parametrize("mark", ["step ", None])
def test_start_up_is_kept_apart(diagnose, mark):
    program = Program()
    program.call("cudaHostAlloc", 300)
    program.copy(200)
    answer = diagnose(program.loop(lambda p: (p.kernel(10), p.sync()), mark))
    outside = {part["name"]: part["outside_seconds"] for part in answer["time"]}
    assert (kinds(answer), answer["seconds"]) == ([], near(0.01))
    assert (outside["pinning"], outside["pageable_h2d"]) == near((0.3, 0.4))


def test_warm_up_and_disturbed_steps_are_left_out(diagnose):
    pauses = iter([90, 70, 0, 0, 50, 0, 0, 0])
    program = Program().loop(lambda p: (p.cpu(next(pauses)), upload(p, False)), "step", count=8)
    answer = diagnose(program)
    assert (answer["steps"], answer["seconds"]) == (5, near(0.027))


def test_repeated_launches_between_two_copies_are_one_step(diagnose):
    program = Program()
    program.call("cudaMalloc", 500)
    program.copy(10)
    program.loop(lambda p: p.kernel(1), None, count=20).copy(10, "DtoH")
    answer = diagnose(program)
    assert (answer["steps"], answer["speedup"]) == (0, near(60 / 30))


def test_a_full_launch_queue_is_not_the_cpus_work(diagnose):
    def step(p):
        p.copy(10, memory="Pageable")
        p.kernel(10)
        first_done = p.streams[7]
        p.kernel(10, name="second")
        p.issue("third", 1)
        p.call("cudaLaunchKernel", until=first_done)
        p.cpu(1)
        p.sync()

    assert diagnose(Program().loop(step))["speedup"] == near(41 / 26)


def test_a_kept_buffer_also_saves_freeing_a_new_array(diagnose):
    def step(p):
        p.kernel(4)
        p.copy(10, "DtoH", by="cudaMemcpy")
        p.cpu(1)

    assert diagnose(Program().loop(step, "step"))["speedup"] == near(25 / 9)


def test_loading_weights_is_not_the_loop(diagnose):
    program = Program().loop(lambda p: (p.copy(4), p.kernel(0.01, name="cast")), None, count=50)
    answer = diagnose(program.loop(lambda p: (p.kernel(10), p.sync()), None))
    assert (kinds(answer), answer["seconds"]) == ([], near(0.01))


def test_steps_may_differ_in_their_kernels_and_their_sizes(diagnose):
    shapes = cycle([(8, 1), (10, 1), (12, 28)])

    def step(p):
        kernels, size = next(shapes)
        p.copy(size, by="cudaMemcpy")
        p.loop(lambda p: p.kernel(0.5), "batch_norm_block", kernels).sync()

    answer = diagnose(Program().loop(step, None, count=12))
    assert (answer["steps"], answer["speedup"]) == (9, near(25 / 10))


def test_a_step_that_was_cut_short_is_left_out(diagnose):
    program = Program().loop(partial(upload, cured=False), "step", count=3)
    answer = diagnose(program.loop(lambda p: p.kernel(0.01), "step", count=1))
    assert answer["seconds"] == near(0.027)


@pytest.mark.parametrize(
    "work", [lambda p: p.call("cudaHostAlloc", 19.8), lambda p: p.copy(9.5, stream=9)]
)
def test_a_background_thread_that_nothing_waits_for_saves_nothing(diagnose, work):
    def step(p):
        p.switch(2, after=p.now)
        work(p)
        p.switch(1)
        p.cpu(20)
        p.kernel(1)
        p.sync(7)

    assert kinds(diagnose(Program().loop(step))) == []


def test_the_work_between_small_copies_stays(diagnose):
    def step(p):
        for _ in range(100):
            p.cpu(0.055)
            p.copy(1 / 1024, memory="Pinned")
        p.sync()

    assert diagnose(Program().loop(step, "step"))["speedup"] == near(65 / 45)


@pytest.mark.parametrize(("step", "goes_on"), [(upload, False), (running_ahead, True)])
def test_the_lines_guard_a_buffer_whose_copy_is_not_awaited(diagnose, step, goes_on):
    (finding,) = diagnose(Program().loop(partial(step, cured=False)))["findings"]
    assert any("copied" in line for line in finding["lines"]) == goes_on


def test_an_allocation_and_its_free_are_one_fix(diagnose):
    answer = diagnose(Program().loop(lambda p: (p.call("cudaMalloc", 2), blocking_free(p, False))))
    assert (kinds(answer), answer["speedup"]) == (["blocking_free"], near(18 / 10))


def test_the_advise_command_states_a_steady_step(diagnose):
    command = diagnose(Program().loop(partial(upload, cured=False)))["advise_command"]
    (workload,) = workloads_from(build_parser().parse_args(command.split()[1:]))
    assert workload == Workload(10 * MIB, source="pageable", kernel_seconds=0.004)


def test_where_the_time_goes(diagnose):
    answer = diagnose(Program().loop(partial(upload, cured=False)))
    times = {part["name"]: part["seconds"] * 1e3 for part in answer["time"]}
    assert times == near({"kernels": 4, "pageable_h2d": 20, "idle": 3})
    assert [(f["count"], f["mean_bytes"]) for f in answer["findings"]] == [(1, 10 * MIB)]


def test_processes_are_told_apart(diagnose):
    idle = Program(100, 0).loop(lambda p: (p.kernel(10), p.sync()))
    slow = Program(200, 1)
    slow.cpu(1000)
    answer = diagnose(idle, slow.loop(partial(upload, cured=False)))
    found = [(p["process"], p["gpus"][0]["id"], kinds(p)) for p in answer["processes"]]
    assert found == [("200", 1, ["pageable_h2d"]), ("100", 0, [])]
    assert answer["speedup"] == near(27 / 12)


def test_operations_without_their_calls_are_still_priced(diagnose):
    program = Program().loop(partial(upload, cured=False), None)
    program.calls = []
    assert diagnose(program)["speedup"] == near(27 / 12)


@pytest.mark.parametrize("diagnose", ["database"], indirect=True)
@pytest.mark.parametrize(("cause", "speedup"), [("Fault", 30 / 14), ("Prefetch", 1), ("Evict", 1)])
def test_managed_memory_stalls_kernels_and_threads(diagnose, cause, speedup):
    def migrate(p, way, start):
        for piece in range(100):
            span = (start + piece / 10, start + piece / 10 + 0.05)
            p.operations.append((f"{cause} {way}", 0, *span, None, 4 * MIB // 100))

    def step(p):
        migrate(p, "HtoD", p.now + 0.1)
        p.kernel(16)
        p.sync()
        migrate(p, "DtoH", p.now)
        p.cpu(14)

    answer = diagnose(Program().loop(step, "step"))
    assert answer["speedup"] == near(speedup)
    assert kinds(answer) == ["managed_faults"] * (speedup > 1)


@pytest.mark.parametrize("diagnose", ["trace"], indirect=True)
class TestPyTorch:
    def test_pinning_each_batch_is_a_cpu_copy(self, diagnose):
        def step(p):
            p.call("aten::pin_memory", 9)
            upload(p, cured=True)

        answer = diagnose(Program().loop(step))
        assert (kinds(answer), answer["speedup"]) == (["pinning"], near(21 / 12))

    def test_a_slow_loader_sets_the_pace(self, diagnose):
        def step(p):
            with p.range("enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"):
                p.cpu(40 - p.now % 40)
            upload(p, cured=False)

        assert kinds(diagnose(Program().loop(step))) == []

    def test_the_profilers_own_work_is_taken_out(self, diagnose):
        def step(p):
            upload(p, cured=False)
            for _ in range(500):
                with p.range("aten::view", "cpu_op"):
                    p.cpu(0.01)

        answer = diagnose(Program().loop(step))
        assert answer["profiled_seconds"] == near(0.032)
        assert 0.027 < answer["seconds"] < answer["profiled_seconds"] - 0.0005

    def test_the_operator_and_the_users_line_are_named(self, diagnose):
        def step(p):
            with (
                p.range("train.py(3): main", "python_function"),
                p.range("train.py(12): load", "python_function"),
                p.range("torch/nn/modules/module.py(99): to", "python_function"),
                p.range("typing.py(9): inner", "python_function"),
                p.range("aten::to", "cpu_op"),
                p.range("aten::copy_", "cpu_op"),
            ):
                p.cpu(0.1)
                p.copy(10)

        (finding,) = diagnose(Program().loop(step))["findings"]
        assert (finding["operator"], finding["source"]) == ("aten::to", "train.py(12): load")


ACTIONS = st.one_of(
    st.tuples(st.just("cpu"), st.floats(0, 5)),
    st.tuples(st.just("kernel"), st.floats(0, 5), st.integers(7, 9)),
    st.tuples(
        st.just("copy"),
        st.floats(0.001, 5),
        st.sampled_from(["HtoD", "DtoH"]),
        st.sampled_from(["Pageable", "Pinned"]),
        st.integers(7, 9),
    ),
    st.tuples(st.just("sync"), st.sampled_from([None, 7, 8]), st.sampled_from([None, "cudaFree"])),
    st.tuples(st.just("wait"), st.integers(7, 9), st.integers(7, 9)),
    st.tuples(st.just("switch"), st.integers(1, 3)),
)


@given(st.lists(ACTIONS, max_size=20), st.sampled_from(["step", None]), st.integers(1, 4))
def test_any_program_replays_to_its_measured_times(tmp_path_factory, actions, mark, count):
    def step(p):
        p.kernel(1)
        for name, *arguments in actions:
            getattr(p, name)(*arguments)
        p.switch(1)

    path = write_database(
        tmp_path_factory.mktemp("replay") / "p", Program().loop(step, mark, count)
    )
    (process,) = read_profile(path).processes.values()
    calls = actions_of(process)
    graph = Graph(process, calls, find_steps(process, calls))
    measured = np.diff([graph.times[moment] for moment in graph.step_ends])
    assert graph.replay(np.array(graph.weights)) == pytest.approx(measured, abs=1e-9)
    diagnosis = Analysis("", process).diagnose(Prices(None))
    assert sum(finding.saved for finding in diagnosis.findings) <= diagnosis.seconds


# PyTorch 2.11 on an H100: a step's milliseconds without the profiler, as it is and once pinned.
RECORDED = {
    "round_trip": (12.59, 5.30),
    "loading_thread": (18.89, 4.81),
    "new_array": (39.25, 2.83),
    "side_stream": (15.24, 5.71),
}


@pytest.mark.parametrize("name", RECORDED)
def test_recorded_programs_gain_what_is_predicted(cumem, name):
    pytest.importorskip("ijson")
    data, (now, cured) = Path(__file__).parent / "data", RECORDED[name]
    trace, run = data / f"traces/{name}.json.gz", data / "released/0.2.0/run.json.gz"
    answer = json.loads(cumem("diagnose", trace, run, "--json").out)
    assert answer["speedup"] == pytest.approx(now / cured, rel=0.2)
