"""Is A faster than B? The one way to find out, for `ab`, the advice and the gate."""

from cumem.turns.comparison import (
    BudgetError,
    Pair,
    Results,
    Side,
    Unmeasured,
    compare_in_turns,
    timeout_for,
)
from cumem.turns.program import NoTime, Program
from cumem.turns.sequential import Answer, Change

__all__ = [
    "Answer",
    "BudgetError",
    "Change",
    "NoTime",
    "Pair",
    "Program",
    "Results",
    "Side",
    "Unmeasured",
    "compare_in_turns",
    "timeout_for",
]
