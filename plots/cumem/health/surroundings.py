"""What else can slow a GPU's transfers, or make their figures untrue."""

from functools import partial

from cumem.analysis.link import paper_rate
from cumem.health.evidence import Evidence
from cumem.health.verdict import Check, State
from cumem.text.units import counted

# A GPU at its power cap works as designed, and a change of clocks also sets hardware_slowdown.
# Heat and the power brake have bits of their own.
_HARMLESS_THROTTLING = {"power_cap", "hardware_slowdown"}


def surroundings_checks(evidence: Evidence) -> list[Check]:
    """The likeliest cause of a low rate comes first. Only what can slow a copy has a `cause`."""
    checks = (_confidential_computing, _other_users, _numa, _throttling, _impossible_rates)
    return [check(evidence) for check in checks]


def _confidential_computing(evidence: Evidence) -> Check:
    check = partial(Check, "confidential_computing", "Confidential computing")
    mode = evidence.fact("confidential_computing")
    if mode is None:
        return check(State.UNKNOWN, "The run does not record whether confidential computing is on.")
    if mode == "off":
        return check(State.OK, "Confidential computing is off.")
    return check(
        State.NOTE,
        "Confidential computing is on.",
        "with confidential computing, the CPU encrypts every byte that crosses PCIe",
        "if it is not meant to be on, ask whoever runs the host",
    )


def _other_users(evidence: Evidence) -> Check:
    check = partial(Check, "other_users", "Other users")
    counts = {run.context.get("cumem_gpu_other_processes") for run in evidence.pooled.runs}
    if others := sorted(count for count in counts if count and count != "0"):
        return check(
            State.NOTE,
            f"Other processes were on the GPU: {others[-1]}.",
            "another process shares the GPU and its PCIe link",
            "find it with `nvidia-smi`, and measure again when it has ended",
        )
    if "0" in counts:
        return check(State.OK, "No other process was on the GPU.")
    return check(State.UNKNOWN, "The run does not record whether the GPU was shared.")


def _numa(evidence: Evidence) -> Check:
    check = partial(Check, "numa", "NUMA node")
    node, gpu_node = evidence.fact("numa_node"), evidence.fact("gpu_numa_node")
    if node and gpu_node and node != gpu_node:
        return check(
            State.NOTE,
            f"Host memory was on node {node}, and the GPU is on node {gpu_node}.",
            "the data comes from a far NUMA node",
            f"bind the application to node {gpu_node} with numactl",
        )
    if node and gpu_node:
        return check(State.OK, f"Host memory was on the GPU's own NUMA node, {node}.")
    text = "The run does not record on which NUMA node the GPU or its host memory is."
    if (evidence.fact("numa_nodes") or "").isdecimal():
        text = "Linux shows one NUMA node and none for the GPU; a hypervisor may hide a far one."
    return check(State.UNKNOWN, text)


def _throttling(evidence: Evidence) -> Check:
    check = partial(Check, "throttling", "Throttling")
    reasons = evidence.fact("gpu_throttle_reasons")
    if reasons is None:
        return check(State.UNKNOWN, "The run does not record whether the GPU was throttled.")
    if reasons == "none":
        return check(State.OK, "Nothing held the GPU's clocks down.")
    text = f"The GPU's clocks were held down by: {reasons.replace('_', ' ').replace(',', ', ')}."
    if set(reasons.split(",")) <= _HARMLESS_THROTTLING:
        return check(State.NOTE, text)
    return check(
        State.SICK,
        text,
        "the GPU is too hot, or its power supply is failing it",
        "see `nvidia-smi -q -d PERFORMANCE,TEMPERATURE,POWER`; check fans and power cables",
    )


def _impossible_rates(evidence: Evidence) -> Check:
    check = partial(Check, "impossible_rates", "Impossible rates")
    if impossible := evidence.impossible:
        name, why = next(iter(impossible.items()))
        return check(
            State.NOTE,
            f"{counted(len(impossible), 'case')} had an impossible rate, by a faulty clock or by"
            f" data cached on the GPU. First, {name}: {why}.",
            remedy="measure again; until then such a case is left out of every ranking",
        )
    if paper_rate(evidence.pooled.context) is None:
        return check(State.UNKNOWN, "Without the PCIe link's speed, not every rate can be checked.")
    return check(State.OK, "No case was faster than the PCIe link.")
