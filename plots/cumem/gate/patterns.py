"""Regular expressions for case names: those that users type, and those that the gate writes."""

import re
from collections.abc import Collection, Iterable

from cumem.errors import InputError
from cumem.names import identity

_SPECIAL = re.compile(r"[.\[\\()*+?{|^$]")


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
        expression = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(
            f"'{pattern}' is no case's name and no regular expression: {error}"
        ) from None
    return set(filter(expression.search, names))
