"""The changes to a machine that can explain a regression."""

from cumem.reader.machine import GPU_NAME, GPU_UUID, HOST_NAME, METHOD, Machine

# A container has a new host name every night, and a new method is not the machine's doing.
_TOLD_APART = {GPU_NAME, GPU_UUID, HOST_NAME, METHOD}


def method_of(machine: Machine) -> str:
    """Summaries that were stored before methods had numbers name none."""
    return machine.method or "1"


def describe_changes(before: Machine, after: Machine) -> str:
    """Such as `driver 570.1 -> 580.2`; empty when nothing that both know differs."""
    differences = {d.key: d for d in before.differences(after) if d.both_known}
    changes = [str(d) for key, d in differences.items() if key not in _TOLD_APART]
    if before.gpu_name and not after.gpu_name:
        changes.insert(0, f"the GPU ({before.gpu_name}) is gone")
    elif GPU_NAME in differences:
        changes.insert(0, str(differences[GPU_NAME]))
    elif GPU_UUID in differences:
        changes.insert(0, "the GPU was replaced by another of the same model")
    return ", ".join(changes)


def describe_method_change(before: Machine, after: Machine) -> str:
    if method_of(before) == method_of(after):
        return ""
    return f"The method of measuring changed ({method_of(before)} -> {method_of(after)})"
