"""The changes to a machine that can explain a regression."""

from collections.abc import Sequence
from math import expm1, log
from statistics import median

from cumem.gate.night import MEMORY_REFERENCE, Night
from cumem.reader.machine import GPU_NAME, GPU_UUID, HOST_NAME, METHOD, Machine

# A container has a new host name every night, and a new method is not the machine's doing.
_TOLD_APART = {GPU_NAME, GPU_UUID, HOST_NAME, METHOD}
_NOTABLE_MEMORY = 0.1


def describe_changes(before: Machine, after: Machine) -> str:
    """Such as `driver 570.1 -> 580.2`; empty when nothing that both know differs."""
    differences = {d.key: d for d in before.differences(after) if d.both_known}
    changes = [str(d) for key, d in differences.items() if key not in _TOLD_APART]
    if before.gpu_name and not after.gpu_name:
        changes.insert(0, f"the GPU ({before.gpu_name}) is gone")
    elif GPU_NAME in differences:
        changes.insert(0, str(differences[GPU_NAME]))
    elif GPU_UUID in differences:
        changes.insert(0, "the GPU is another of the same model")
    return ", ".join(changes)


def describe_method_change(before: Machine, after: Machine) -> str:
    if before.method == after.method:
        return ""
    return (
        f"The method of measuring changed ({before.method or 'none'} -> {after.method or 'none'})"
    )


def describe_cause(good: Night, bad: Night) -> str:
    causes = [describe_changes(good.machine, bad.machine)]
    if (memory := reference_change([good], bad, MEMORY_REFERENCE)) > _NOTABLE_MEMORY:
        causes.append(f"a busy host (a plain read of its memory took {expm1(memory):+.0%})")
    return ", ".join(filter(None, causes))


def describe_host(earlier: Sequence[Night], night: Night) -> str:
    """A sentence; empty unless the host's memory was notably slower or faster."""
    if abs(memory := reference_change(earlier, night, MEMORY_REFERENCE)) <= _NOTABLE_MEMORY:
        return ""
    return (
        f"A plain read of the host's memory took {expm1(memory):+.0%}:"
        " other load on the host, or a change to it, moves every case that reads memory."
    )


def reference_change(earlier: Sequence[Night], night: Night, key: str) -> float:
    """The log ratio of a fixed piece of work's time; 0 where that is unknown."""
    before = [each.references[key] for each in earlier if key in each.references]
    return log(night.references[key] / median(before)) if before and key in night.references else 0
