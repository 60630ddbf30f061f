"""Where the time goes, in a steady step and outside the steady steps."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cumem.diagnose.cures import SAME_STALL
from cumem.diagnose.graph import Graph
from cumem.diagnose.timeline import RELEASES, Cover, Role, Span
from cumem.model.profile import FAULTS, Call, Operation, Process, Work

_CPU_PARTS = {Role.PIN: "pinning", Role.ALLOCATE: "allocating"} | dict.fromkeys(RELEASES, "freeing")
_ORDER = {work: place for place, work in enumerate(Work)}


class Part(NamedTuple):
    name: str
    device: int | None
    """None for the CPU's work."""
    seconds: float
    outside_seconds: float


def breakdown(process: Process, graph: Graph, steady: Sequence[Span]) -> tuple[list[Part], float]:
    """The parts, which can overlap, and the whole time outside the steady steps."""
    events: list[Call | Operation] = [*process.operations, *process.calls]
    first = min(graph.times[0], *(event.start for event in events))
    last = max(steady[-1][1], *(event.end for event in events))

    def part(name: str, device: int | None, spans: Sequence[Span]) -> Part:
        cover = Cover(spans, SAME_STALL if name == "managed_faults" else 0)
        inside = sum(cover.within(*step) for step in steady)
        return Part(name, device, inside / len(steady), max(0, cover.within(first, last) - inside))

    on_gpus: dict[int, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for operation in sorted(process.operations, key=lambda each: _ORDER[each.work]):
        name = "managed_faults" if operation.work in FAULTS else operation.work.value
        on_gpus[operation.device][name].append((operation.start, operation.end))
    on_cpu = defaultdict(list)
    for tasks in graph.threads.values():
        for task in tasks:
            if task.role in _CPU_PARTS:
                on_cpu[_CPU_PARTS[task.role]].append((task.call.start + task.waited, task.call.end))
    whole, parts = part("", None, [(first, last)]), []
    for device, kinds in sorted(on_gpus.items()):
        parts += [part(name, device, spans) for name, spans in kinds.items()]
        busy = part("", device, [span for spans in kinds.values() for span in spans])
        idle = (max(0, a - b) for a, b in zip(whole[2:], busy[2:], strict=True))
        parts.append(Part("idle", device, *idle))
    return parts + [
        part(name, None, on_cpu[name]) for name in sorted(on_cpu)
    ], whole.outside_seconds
