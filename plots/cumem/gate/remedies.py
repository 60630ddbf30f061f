"""The commands that reproduce a regression and that accept it."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from cumem.model import Context
from cumem.model.patterns import any_of, literal

_SELECTION_OR_OUTPUT = re.compile(r"--(benchmark_(filter|format|out)|cumem_doctor)")
_LATER_COPY = re.compile(r"#\d+$")  # the reader's mark on a second benchmark of one name


@dataclass(frozen=True)
class Remedies:
    program: tuple[str, ...] = ()
    """With its arguments; empty when the run does not name it."""
    doctors_cases: frozenset[str] = frozenset()
    history_options: tuple[str, ...] = ()
    """How `cumem accept` finds the machine; empty without a history."""

    def reproduce(self, names: Sequence[str], labels: Sequence[str] = ()) -> str:
        """`labels` stand for every case that has one as a part of its name."""
        cases = [_selector(name) for name in names if name not in self.doctors_cases]
        cases += (f"(.*/)?{_selector(label)}" for label in labels)
        flags = [f"--benchmark_filter=^{any_of(cases)}(/|$)"] if cases else []
        if self.doctors_cases.intersection(names):
            flags.append("--cumem_doctor")
        program = self.program or ("PROGRAM",)
        return "; ".join(shlex.join([*program, flag]) for flag in flags)

    def accept(self, names: Sequence[str], labels: Sequence[str] = ()) -> str:
        if not self.history_options:
            return ""
        cases = [*map(literal, names), *(f"(.*/)?{literal(label)}(/.*)?" for label in labels)]
        pattern = f"^{any_of(cases)}$"
        return shlex.join(["cumem", "accept", pattern, *self.history_options, "--reason=WHY"])


def program_of(context: Context) -> tuple[str, ...]:
    """The command that made a run, less its filter and its outputs."""
    with suppress(ValueError):
        if words := shlex.split(context.get("cumem_command_line") or ""):
            return tuple(word for word in words if not _SELECTION_OR_OUTPUT.match(word))
    executable = context.get("executable")
    return (executable,) if executable else ()


def _selector(name: str) -> str:
    """The program's own name has timing suffixes before `threads:`, and at its end."""
    return literal(_LATER_COPY.sub("", name)).replace("/threads:", "(/.*)?/threads:")
