"""Regular expressions for case names: those that users type, and those that the gate writes."""

import difflib
import re
import signal
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from cumem.errors import InputError
from cumem.model.names import identity
from cumem.text.console import quoted

_SPECIAL = re.compile(r"[.\[\\()*+?{|^$]")
_CPU_SECONDS = 0.7
_NAMES_AT_A_TIME = 2000
_LONGEST_COMPARED = 200


def literal(text: str) -> str:
    """Escaped for Python and for `--benchmark_filter`, a POSIX extended expression, alike."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def any_of(expressions: Iterable[str]) -> str:
    choices = list(expressions)
    return choices[0] if len(choices) == 1 else f"({'|'.join(choices)})"


def exactly(names: Iterable[str]) -> str:
    return f"^{any_of(map(literal, names))}$"


def matching(names: Collection[str], pattern: str) -> set[str]:
    # A whole name means that case alone, even if it is a prefix of others or holds brackets.
    if exact := {pattern, identity(pattern)}.intersection(names):
        return exact
    if not pattern:
        raise InputError("the pattern is empty; '.' matches every case")
    try:
        with _time_limit():
            expression = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(
            f"{quoted(pattern)} is no case's name and no regular expression: {error}"
        ) from None
    listed, found = list(names), set[str]()
    for start in range(0, len(listed), _NAMES_AT_A_TIME):
        with _time_limit():
            found.update(filter(expression.search, listed[start : start + _NAMES_AT_A_TIME]))
    return found


def nearest_hint(names: Collection[str], pattern: str) -> str:
    """The end of a message on a pattern that matches none of `names`."""
    nearest = difflib.get_close_matches(pattern[:_LONGEST_COMPARED].lower(), names, cutoff=0)
    return f"; the nearest are {', '.join(nearest)}" if nearest else ""


@contextmanager
def _time_limit() -> Iterator[None]:
    """Python backtracks, so that even `(.*)*!` would take years."""

    def refuse(*_: object) -> None:
        raise InputError(
            f"the pattern is too slow to match; the limit is {_CPU_SECONDS} s of CPU time for"
            f" {_NAMES_AT_A_TIME} names"
        )

    earlier = signal.signal(signal.SIGVTALRM, refuse)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
