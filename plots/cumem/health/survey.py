"""Every GPU of one machine, from every NUMA node and all at once, held against each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median

from cumem.analysis.link import D2H, H2D
from cumem.analysis.points import grouped
from cumem.analysis.pooling import PooledRun
from cumem.health import health_of
from cumem.health.evidence import Evidence
from cumem.health.verdict import Check, Health, State
from cumem.model import Context, Run
from cumem.text.units import listed, rate

# The context keys that mark a run as part of a survey.
SURVEY, DEVICE, TOGETHER = "health_survey", "health_device", "health_together"
ANY_NODE = "any"
CLEARLY_SLOWER = 0.75
"""Runs on one sound host have differed by a sixth."""
_MOST_GPUS = 64
_DIRECTIONS = {H2D: "H2D", D2H: "D2H"}


@dataclass(frozen=True)
class Gpu:
    device: int
    by_node: dict[str, Evidence]
    together: Evidence | None

    @cached_property
    def best_node(self) -> str:
        return max(self.by_node, key=lambda node: _sum_of_rates(self.by_node[node]))

    @property
    def own_node(self) -> str | None:
        return self.by_node[self.best_node].fact("gpu_numa_node")

    @property
    def home_node(self) -> str:
        """Its own, or where Linux does not say, the one that serves it best."""
        return self.own_node if self.own_node in self.by_node else self.best_node

    @property
    def home(self) -> Evidence:
        return self.by_node[self.home_node]

    @cached_property
    def health(self) -> Health:
        return health_of(self.home.pooled)

    @property
    def share_when_together(self) -> float | None:
        alone = self.home.pinned_rate(H2D)
        together = self.together.pinned_rate(H2D) if self.together else None
        return together / alone if together and alone else None


@dataclass(frozen=True)
class Survey:
    runs: tuple[Run, ...]

    @cached_property
    def gpus(self) -> list[Gpu]:
        gpus = []
        for device, runs in sorted(grouped(self.runs, _device_of).items()):
            together = [run for run in runs if run.context.get(TOGETHER)]
            alone = grouped((run for run in runs if not run.context.get(TOGETHER)), _node_of)
            by_node = {node: _evidence(own) for node, own in alone.items()}
            if by_node:
                gpus.append(Gpu(device, by_node, _evidence(together) if together else None))
        return gpus

    @property
    def nodes(self) -> list[str]:
        nodes = {node for gpu in self.gpus for node in gpu.by_node}
        return sorted(nodes, key=lambda node: (len(node), node))

    @cached_property
    def health(self) -> Health:
        across = (*self._odd_ones_out(), *self._placement(), *self._together(), self._coverage())
        checks = (*across, *self._checks_of_each_gpu())
        return Health(checks if len(self.gpus) > 1 else (*self._checks_of_each_gpu(), *across))

    def _odd_ones_out(self) -> Iterator[Check]:
        check = partial(Check, "odd_one_out", "Odd one out")
        models = grouped(self.gpus, lambda gpu: gpu.home.fact("gpu_name")).values()
        peers = [(gpu, model) for model in models for gpu in model if len(model) > 1]
        odd = {gpu.device: text for gpu, model in peers if (text := _lag(gpu, model))}
        for device, text in odd.items():
            yield check(
                State.SICK,
                f"GPU {device} is the odd one out: {text}.",
                "its own slot, riser, switch port or card, since the other GPUs share the rest",
                "swap it with another GPU, and see whether the fault follows the card or the slot",
            )
        if peers and not odd:
            yield check(State.OK, "GPUs of one model get much the same rates.")

    def _placement(self) -> Iterator[Check]:
        check = partial(Check, "placement", "Choice of node")
        choosing = [gpu for gpu in self.gpus if len(gpu.by_node) > 1]
        losses = {gpu.device: loss for gpu in choosing if (loss := _loss_on_worst_node(gpu))}
        if losses:
            text = "; ".join(f"GPU {device} {loss}" for device, loss in losses.items())
            remedy = "bind each process to its GPU's best node with numactl"
            yield check(State.NOTE, f"{text}.", remedy=remedy)
        elif choosing:
            yield check(State.OK, "Every node serves each GPU about as well as its best.")

    def _together(self) -> Iterator[Check]:
        check = partial(Check, "together", "All at once")
        if len(self.gpus) < 2:
            return
        shares = {g.device: share for g in self.gpus if (share := g.share_when_together)}
        if len(shares) < len(self.gpus):
            yield check(State.UNKNOWN, "Not every GPU was measured while the others copied.")
        elif slowed := {device: s for device, s in shares.items() if s < CLEARLY_SLOWER}:
            shared = "a PCIe switch or root port"
            if len(slowed) == len(shares):
                shared += ", or host memory is the limit"
            yield check(
                State.NOTE,
                f"With all copying at once, {_named(list(slowed))} kept"
                f" {listed([f'{share:.0%}' for share in slowed.values()], _MOST_GPUS)} of the rate"
                " measured alone.",
                f"GPUs share {shared}",
                "see `nvidia-smi topo -m`; give jobs that copy much GPUs that share nothing",
            )
        else:
            least = min(shares.values())
            yield check(State.OK, f"With all copying at once, each kept {least:.0%} or more.")

    def _coverage(self) -> Check:
        check = partial(Check, "coverage", "Coverage")
        context = self.runs[0].context
        count, nodes = gpu_count(context), numa_nodes(context)
        if count is None or not nodes:
            return check(State.UNKNOWN, "The program does not say which GPUs and nodes there are.")
        measured = {gpu.device: gpu.by_node for gpu in self.gpus}
        if absent := [device for device in range(count) if device not in measured]:
            return check(State.UNKNOWN, f"{_named(absent)} could not be measured.", is_vital=True)
        if partly := [d for d, own in measured.items() if nodes[1:] and set(nodes) - set(own)]:
            return check(State.UNKNOWN, f"{_named(partly)} could not be measured from every node.")
        return check(State.OK, "Every GPU that CUDA shows was measured, from every node.")

    def _checks_of_each_gpu(self) -> Iterator[Check]:
        """GPUs that are alike share a line, unless they are sick."""
        if len(self.gpus) == 1:
            yield from self.gpus[0].health.checks
            return
        for checks in zip(*(gpu.health.checks for gpu in self.gpus), strict=True):
            groups: dict[tuple[State, int | str], list[tuple[int, Check]]] = {}
            for gpu, check in zip(self.gpus, checks, strict=True):
                apart = gpu.device if check.state is State.SICK else check.cause
                groups.setdefault((check.state, apart), []).append((gpu.device, check))
            yield from map(_merged, groups.values())


def gpu_count(context: Context) -> int | None:
    count = context.amount("cumem_gpu_count")
    return count and min(count, _MOST_GPUS)


def numa_nodes(context: Context) -> list[str]:
    return [node for node in (context.get("cumem_numa_nodes") or "").split(",") if node.isdecimal()]


def _lag(gpu: Gpu, model: Sequence[Gpu]) -> str:
    for family, direction in _DIRECTIONS.items():
        own = gpu.home.pinned_rate(family)
        others = [
            r for other in model if other is not gpu and (r := other.home.pinned_rate(family))
        ]
        if own and others and own < CLEARLY_SLOWER * median(others):
            return (
                f"{rate(own)} {direction}, where the others of its model get {rate(median(others))}"
            )
    return ""


def _loss_on_worst_node(gpu: Gpu) -> str:
    best = gpu.by_node[gpu.best_node]
    shares = {
        (node, direction): far / near
        for node, evidence in gpu.by_node.items()
        for family, direction in _DIRECTIONS.items()
        if (far := evidence.pinned_rate(family)) and (near := best.pinned_rate(family))
    }
    if min(shares.values(), default=1) >= CLEARLY_SLOWER:
        return ""
    node, direction = min(shares, key=shares.__getitem__)
    share = shares[node, direction]
    return f"gets {share:.0%} of its {direction} rate on node {node} (best: {gpu.best_node})"


def _merged(alike: Sequence[tuple[int, Check]]) -> Check:
    devices, first = [device for device, _ in alike], alike[0][1]
    if all(check.text == first.text for _, check in alike):
        return replace(first, text=f"{_named(devices)}: {first.text}")
    return replace(first, text=f"GPU {devices[0]}: {first.text} Likewise {_named(devices[1:])}.")


def _named(devices: Sequence[int]) -> str:
    return f"GPU{'s' * (len(devices) > 1)} {listed(list(map(str, devices)), _MOST_GPUS)}"


def _sum_of_rates(evidence: Evidence) -> float:
    return sum(evidence.pinned_rate(family) or 0 for family in _DIRECTIONS)


def _evidence(runs: Sequence[Run]) -> Evidence:
    return Evidence(PooledRun(tuple(runs)))


def _device_of(run: Run) -> int:
    return run.context.amount(DEVICE) or 0


def _node_of(run: Run) -> str:
    return run.context.get("cumem_numa_node") or ANY_NODE
