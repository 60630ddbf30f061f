"""A workload as a Python program, in one idiom of a framework."""

from dataclasses import dataclass
from textwrap import indent

from cumem.advice.frameworks import Framework, Idiom
from cumem.advice.workload import Workload
from cumem.model.catalogue import WorkloadStrategy


@dataclass(frozen=True)
class Recipe:
    framework: Framework
    idiom: Idiom
    workload: Workload
    strategy: WorkloadStrategy

    @property
    def text(self) -> str:
        """It runs as it is, once the names in its first comment are defined."""
        workload, imports = self.workload, {*self.framework.imports, *self.idiom.imports}
        if workload.in_flight > 1:
            imports |= {"from collections import deque", "from itertools import cycle"}
        if workload.in_flight > 1 and workload.rate:
            imports.add("from concurrent.futures import ThreadPoolExecutor")
        own_stream = [
            f"# Make the rest a function, and call it in each of your {workload.threads} threads.",
            self.framework.own_stream,
        ]
        parts = [
            _lines("# You provide:", *(f"#   {line}" for line in self._provided())),
            _lines(*sorted(imports, key=lambda line: (line.startswith("from"), line))),
            _lines(*own_stream) if workload.threads > 1 else "",
            *self.idiom.helpers,
            *(self._overlapped() if workload.in_flight > 1 else self._one_at_a_time()),
            self.idiom.clean_up,
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    @property
    def _fills(self) -> bool:
        return self.workload.source == "any" and bool(self.workload.in_bytes)

    @property
    def _renews(self) -> bool:
        return self.workload.source == "any" and self.workload.buffers == "new"

    @property
    def _bounces_output(self) -> bool:
        workload = self.workload
        return self.strategy.bounces and workload.output_is_pageable and bool(workload.out_bytes)

    @property
    def _arrays(self) -> dict[str, str]:
        """A batch's host arrays, and the expressions that make them."""
        output, arrays = {"shape": "out_shape", "dtype": "out_dtype"}, {}
        if self._fills:
            arrays["host_in"] = self.idiom.allocate.format(shape="in_shape", dtype="in_dtype")
        if self.workload.out_bytes and not self.idiom.new_output:
            arrays["host_out"] = self.idiom.allocate.format(**output)
        if self._bounces_output:
            arrays["result"] = self.framework.allocate.format(**output)
        return arrays

    @property
    def _held(self) -> str:
        """The names of all of a batch's arrays."""
        on_gpu = ["x"] * bool(self.workload.in_bytes) + ["y"] * bool(self.workload.out_bytes)
        return ", ".join([*self._arrays, *on_gpu])

    def _provided(self) -> list[str]:
        workload, array = self.workload, self.framework.host_array
        batches = "any iterable, with an item for each batch"
        if workload.source == "file":
            batches = "an iterable of paths to safetensors files"
        elif workload.in_bytes and not self._fills:
            batches = f"an iterable of contiguous {array}s"
            if self.idiom.clean_up:
                turns = f"the same {workload.in_flight} in turn"
                batches += f", {turns if workload.in_flight > 1 else 'the same one each time'}"
        argument = "x" if workload.in_bytes else "batch"
        model = f"model({argument}): your work on the GPU"
        if workload.out_bytes and self.idiom.zero_copy_output:
            model = f"model({argument}, out): your work on the GPU, which writes into out"
        elif workload.out_bytes:
            model += ", which returns a new array there"
        overwritten = self.idiom.zero_copy_output or not self.framework.record_stream
        if workload.in_bytes and overwritten:
            model += "; it must not keep x"
        said = {
            f"batches: {batches}": True,
            "in_shape, in_dtype: those of a batch's input": self._fills,
            "(the two input arrays are the rows of one)": workload.size
            and workload.source != "file",
            f"fill(host_in, batch): writes the input into a {array}": self._fills,
            model: True,
            "out_shape, out_dtype: those of its output": "host_out" in self._arrays,
            f"consume(output): reads a {array}, and copies what it keeps": workload.out_bytes,
        }
        return list(filter(said.get, said))

    def _allocations(self) -> str:
        return _lines(*(f"{name} = {made}" for name, made in self._arrays.items()))

    def _fill(self) -> str:
        return _lines(self._allocations() * self._renews, "fill(host_in, batch)" * self._fills)

    def _upload(self) -> str:
        host = "host_in" if self._fills else "batch"
        return self.idiom.upload.format(host=host) if self.workload.in_bytes else ""

    def _compute(self) -> str:
        argument = "x" if self.workload.in_bytes else "batch"
        if not self.workload.out_bytes:
            return f"model({argument})"
        if self.idiom.zero_copy_output:
            return f"y = on_gpu(host_out)\nmodel({argument}, out=y)"
        return f"y = model({argument})"

    def _download(self, waits: bool) -> str:
        wanted = self.workload.out_bytes and self.idiom.download_waits == waits
        return self.idiom.download if wanted else ""

    def _consume(self) -> str:
        if self._bounces_output:
            return (
                "result[...] = host_out  # the output is to end in pageable memory\nconsume(result)"
            )
        return "consume(host_out)" if self.workload.out_bytes else ""

    def _one_at_a_time(self) -> list[str]:
        returns_to_pool = self._renews and self.idiom.rounds_up
        body = _lines(
            self._fill(),
            self._upload(),
            self._compute(),
            self._download(waits=False),
            self._download(waits=True) or f"{self.framework.current_stream}.synchronize()",
            self._consume(),
            f"del {self._held}  # back to the pinned pool" * returns_to_pool,
        )
        loop = _block("for batch in batches:", body)
        return [_lines(self._allocations() * (not self._renews), loop)]

    def _overlapped(self) -> list[str]:
        """Only the copies run on side streams, so a model with a state is still safe."""
        framework, workload = self.framework, self.workload
        kept = {"side": framework.new_stream, **({} if self._renews else self._arrays)}
        held, on_main = f"side, {self._held}", framework.on_main_stream

        def on_side(lines: str) -> str:
            return lines and _block(framework.on_side_stream, lines)

        record = framework.record_stream.format("x")
        if record and workload.source == "file":
            record = _block("for tensor in x.values():", framework.record_stream.format("tensor"))
        start = _lines(
            self._fill(),
            on_side(self._upload()),
            _lines(framework.wait.format("main", "side"), record) * bool(workload.in_bytes),
            _block(on_main, self._compute()) if on_main else self._compute(),
            framework.wait.format("side", "main"),
            on_side(self._download(waits=False)),
        )
        finish = _lines(
            '"""Its arguments keep the batch\'s arrays alive until the GPU is done with them."""',
            on_side(self._download(waits=True)) or "side.synchronize()",
            self._consume(),
        )
        pool, entry, oldest = "", f"({held})", "finish(*pending.popleft())"
        if workload.rate:  # or a batch would wait for the next one's arrival
            pool = "finisher = ThreadPoolExecutor(1)"
            entry, oldest = f"finisher.submit(finish, {held})", "pending.popleft().result()"
        lane, names = _lines(*(f"{made}," for made in kept.values())), ", ".join(kept)
        if len(kept) > 1:
            lane, names = _block("(", lane) + "\n)", f"({names})"
        return [
            _block(f"def finish({held}):", finish),
            _lines(
                f"main = {framework.current_stream}",
                _block(
                    "lanes = [", f"{lane.removesuffix(',')}\nfor _ in range({workload.in_flight})"
                ),
                "]",
                pool,
                "pending = deque()",
                _block(
                    f"for batch, {names} in zip(batches, cycle(lanes)):",
                    _lines(
                        start,
                        f"pending.append({entry})",
                        _block("if len(pending) == len(lanes):", oldest),
                    ),
                ),
                _block("while pending:", oldest),
            ),
        ]


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _block(head: str, body: str) -> str:
    return f"{head}\n{indent(body, '    ')}"
