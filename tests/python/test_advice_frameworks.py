"""`--framework`: what is offered, what it costs, and the printed Python, which a GPU runs."""

import ast
import builtins
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import cache
from importlib.util import find_spec
from io import StringIO
from pathlib import Path

import numpy as np
import pytest

from advice_machine import MIB, MS, Machine, candidate
from bench_program import BENCH, has_gpu, run_program
from cumem.advice import Advisor, Workload
from cumem.advice.frameworks import FRAMEWORKS
from cumem.advice.in_framework import measuring_flags
from cumem.advice.terminal import render_decision
from cumem.analysis.pooling import PooledRun
from cumem.analysis.view import View
from cumem.cli import build_parser, main
from cumem.commands._workload import workloads_from
from cumem.model.names import parse_name
from cumem.reader import read_run
from documents import row
from measured_runs import saved_run, timed

RUN = Path(__file__).parents[2] / "results" / "h200" / "run.json.gz"
TORCH = FRAMEWORKS["torch"]
PLAIN, PINNED, RING = "pageable/copy", "host_alloc/copy", "pageable/staged"
BOTH = "--in 2MiB --out 2MiB --kernel-time 1ms"
WORKLOADS = [
    f"{BOTH} --source {source} --buffers {buffers} {pace}".strip()
    for source in ("any", "pageable", "file")
    for buffers in ("reused", "new")
    for pace in ("", "--in-flight 3", "--in-flight 2 --rate 30 --threads 2")
] + [
    f"{shape} {pace}".strip()
    for shape in ("--in 2MiB --kernel-time 1ms", "--out 2MiB --kernel-time 1ms")
    for pace in ("", "--in-flight 2", "--source pageable", "--buffers new --in-flight 2")
]
WORKLOADS += ["--in 1KiB --out 1KiB --source pageable --in-flight 2"]
WORKLOADS += [f"{BOTH} --source file --cache cold"]
WORKLOADS += [f"--size 1MiB --batches 9 --source {s}" for s in ("any", "pageable", "file")]


def stated(line):
    return workloads_from(build_parser().parse_args(["advise", *line.split()]))[0]


@cache
def advisor(framework):
    return Advisor(View(PooledRun((read_run(RUN),))), FRAMEWORKS[framework])


def recipes(framework, line):
    decision = advisor(framework).estimate(stated(line))
    return [each.recipe for each in decision.candidates]


def in_torch(machine, **workload):
    return Advisor(machine.view(), TORCH).decide(Workload(**workload))


def test_what_the_framework_cannot_do_is_not_offered():
    workload = {"in_bytes": 16 * MIB, "out_bytes": 8 * MIB, "kernel_seconds": MS}
    assert Machine().decide(Workload(**workload)).choice.strategy.is_zero_copy
    decision = in_torch(Machine(), **workload)
    offered = [PINNED, "register_anon/copy", RING, PLAIN]
    assert [each.name for each in decision.candidates] == offered
    assert not decision.left_out


@pytest.mark.parametrize(("ring", "choice"), [(1.92, PLAIN), (1.5, RING)])
def test_the_library_is_advised_only_beyond_a_tie(ring, choice):
    machine = Machine().costing(f"transfer_h2d/{RING}", ring, ring_bytes=MIB)
    decision = in_torch(machine, in_bytes=16 * MIB, source="pageable", buffers="new")
    assert (decision.candidates[0].name, decision.choice.name) == (RING, choice)
    assert ("import cumem_memory" in render_decision(decision)) == (choice == RING)


def test_the_pinned_pool_rounds_up_to_a_power_of_two():
    own = candidate(Machine().decide(Workload(in_bytes=20 * MIB)), PINNED)
    pooled = candidate(in_torch(Machine(), in_bytes=20 * MIB), PINNED)
    assert (own.pinned_bytes, pooled.pinned_bytes) == (20 * MIB, 32 * MIB)
    assert pooled.fixed_seconds == pytest.approx(own.fixed_seconds * 32 / 20)
    assert pooled.time == own.time


@pytest.mark.parametrize(("mebibytes", "added"), [(16, 0), (64, 64 * MS)])
def test_a_large_new_output_pays_its_page_faults(mebibytes, added):
    own = Machine().decide(Workload(out_bytes=mebibytes * MIB)).baseline
    plain = in_torch(Machine(), out_bytes=mebibytes * MIB).baseline
    assert plain.time.value == pytest.approx(own.time.value + added)


def test_a_new_output_is_charged_once_with_new_buffers():
    kept, new = (
        advisor("torch").estimate(stated(f"--out 256MiB --buffers {buffers}")).baseline.time.value
        for buffers in ("reused", "new")
    )
    assert new == pytest.approx(kept, rel=0.02)


def test_page_faults_can_make_a_batch_late_or_hide_behind_the_kernel():
    paced = {"out_bytes": 64 * MIB, "rate": 1}
    own = Machine().decide(Workload(**paced)).baseline.time.value
    paced["deadline_seconds"] = own + 32 * MS
    assert Machine().decide(Workload(**paced)).baseline.missed_share == 0
    assert in_torch(Machine(), **paced).baseline.missed_share == 1
    hidden = in_torch(Machine(), out_bytes=64 * MIB, kernel_seconds=1, threads=4).baseline
    assert hidden.time.value == pytest.approx(1, rel=0.01)


def test_a_measurement_is_corrected_for_page_faults_and_the_deadline_judged_again(tmp_path, cumem):
    job = "in:0B/out:64MiB/rate:10/deadline:30ms"
    rows = [
        timed(job, PLAIN, 12, missed_deadline_share=0),
        timed(job, PINNED, 4, missed_deadline_share=0),
        row("lifecycle/pageable/size:1MiB", 0.5 * MS),
    ]
    run = saved_run(tmp_path / "run.json", rows)
    ranking = json.loads(cumem("advise", run, "--framework=torch", "--json").out)["ranking"]
    assert [each["seconds"] / MS for each in ranking] == pytest.approx([4, 12 + 32])
    assert [each["missed_deadline_share"] for each in ranking] == [0, 1]


def test_a_kept_output_does_not_hold_on_to_a_models_graph():
    torch = pytest.importorskip("torch")
    for idiom in TORCH.idioms:
        if "copy_" in idiom.download:
            names = {"y": torch.ones(1, requires_grad=True) * 2, "host_out": torch.empty(1)}
            exec(idiom.download, names)
            assert not names["host_out"].requires_grad


def test_the_terminal_and_the_json_have_the_same_program():
    def printed(*options):
        with redirect_stdout(StringIO()) as output:
            assert main(["advise", str(RUN), "--size=8m", "--framework=cupy", *options]) == 0
        return output.getvalue()

    answer = json.loads(printed("--json"))
    (chosen,) = (each for each in answer["ranking"] if each["strategy"] == answer["choice"])
    assert re.search("```python\n(.*)```", printed(), re.DOTALL)[1] == chosen["recipe"]
    assert answer["framework"] == "cupy"


def provided(text):
    lists = re.findall(r"^#   (\w[\w, ]*)(?:\(.*\))?:", text, re.MULTILINE)
    return {name for names in lists for name in names.split(", ")}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_every_idiom_is_printed_and_needs_just_the_names_that_it_asks_for(framework):
    found = [recipe for line in WORKLOADS for recipe in recipes(framework, line)]
    assert {recipe.idiom for recipe in found} == set(FRAMEWORKS[framework].idioms)
    for recipe in found:
        used, bound = set(), set(dir(builtins))
        for node in ast.walk(ast.parse(recipe.text)):
            match node:
                case ast.Name(ctx=ast.Store()):
                    bound.add(node.id)
                case ast.Name():
                    used.add(node.id)
                case ast.alias() | ast.FunctionDef():
                    bound.add(getattr(node, "asname", None) or node.name)
                case ast.arg():
                    bound.add(node.arg)
        assert used - bound == provided(recipe.text), recipe.text


@pytest.mark.skipif(not BENCH.exists(), reason="scripts/test builds the program")
@pytest.mark.parametrize(
    ("line", "faults"),
    [
        ("--in 3MiB", 0),
        ("--out 40MiB", 1),
        ("--out 40MiB --buffers new", 2),
        ("--size 40MiB --source file", 1),
    ],
)
def test_the_program_lists_the_cases_that_the_framework_needs(line, faults):
    workload = stated(line)
    flags = measuring_flags(TORCH, workload, workload.flags())
    names = list(
        map(parse_name, run_program(BENCH, *flags, "--benchmark_list_tests").stdout.split())
    )
    own = [name for name in names if name.family != "lifecycle"]
    assert {name.strategy for name in own} == {i.strategy for i in TORCH.idioms_for(workload)}
    assert {name.size for name in own} == {workload.size}
    assert len(names) - len(own) == faults


class Application:
    """The names that a recipe asks for. Its kernel is slow, so that a missing wait shows."""

    BATCHES = 7
    CYCLES = 2_000_000

    def __init__(self, framework, workload, folder):
        self.is_torch, self.workload, self.folder = framework == "torch", workload, folder
        self.module = __import__(framework)
        self.count = (workload.in_bytes or workload.out_bytes) // 4
        self.seen, self.consumed = [], []

    def values(self, batch):
        return np.arange(self.count, dtype=np.int32) + 1000 * batch

    def batches(self):
        workload = self.workload
        kept = [np.empty(self.count, np.int32) for _ in range(workload.in_flight)]
        for batch in range(self.BATCHES):
            if workload.source == "file":
                from safetensors.numpy import save_file  # noqa: PLC0415

                if not (path := self.folder / f"{self.count}-{batch}.safetensors").exists():
                    save_file({"x": self.values(batch)}, path)
                yield str(path)
            elif workload.source == "pageable" and workload.in_bytes:
                array = kept[batch % len(kept)]
                array[...] = self.values(batch)
                yield self.module.from_numpy(array) if self.is_torch else array
            else:
                yield batch

    def fill(self, array, batch):
        np.asarray(array)[...] = self.values(batch)

    def model(self, x, out=None):
        if self.is_torch:
            self.module.cuda._sleep(self.CYCLES)  # noqa: SLF001
        else:
            spin_kernel()((1,), (1,), (np.int64(self.CYCLES),))
        if isinstance(x, int):
            where = {"device": "cuda"} if self.is_torch else {}
            x = self.module.arange(self.count, dtype=self.module.int32, **where) + 1000 * x
        x = x["x"] if isinstance(x, dict) else x
        self.seen.append(x * 1)
        return self.module.add(x, 1, out=out)

    def names(self):
        shape, dtype = (self.count,), self.module.int32
        return {
            **dict.fromkeys(("in_shape", "out_shape"), shape),
            **dict.fromkeys(("in_dtype", "out_dtype"), dtype),
            "batches": self.batches(),
            "fill": self.fill,
            "model": self.model,
            "consume": lambda output: self.consumed.append(np.asarray(output).copy()),
        }

    def run(self, text):
        names = self.names()
        exec(text, {name: names[name] for name in provided(text)})
        seen = [x.cpu().numpy() if self.is_torch else x.get() for x in self.seen]
        wanted = np.stack([self.values(batch) for batch in range(self.BATCHES)])
        assert np.array_equal(seen, wanted), text
        assert not self.workload.out_bytes or np.array_equal(self.consumed, wanted + 1), text


@cache
def spin_kernel():
    source = """extern "C" __global__ void spin(long long cycles) {
        for (long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    return __import__("cupy").RawKernel(source, "spin")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return tmp_path_factory.mktemp("safetensors")


@pytest.mark.parametrize("line", WORKLOADS)
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_printed_programs_move_every_batch_on_a_gpu(framework, line, files):
    if not (BENCH.exists() and has_gpu()):
        pytest.skip("no GPU")
    pytest.importorskip(framework)
    if "file" in line:
        pytest.importorskip("safetensors")
    runnable = [
        recipe
        for recipe in recipes(framework, line)
        if find_spec("cumem_memory") or not recipe.idiom.needs_library
    ]
    assert runnable
    for recipe in runnable:
        with ThreadPoolExecutor(1) as thread:  # a recipe may change its thread's current stream
            thread.submit(Application(framework, recipe.workload, files).run, recipe.text).result()
