"""Finds the cases that two commands have in common, and measures them in turns."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cumem.errors import CumemError, InputError, NotComparableError
from cumem.launcher import Bench
from cumem.turns import BudgetError, Pair, Program, Results, Side, compare_in_turns, timeout_for

_TIMING_SUFFIX = "/manual_time"


@dataclass
class Experiment:
    """What is asked, and what is known so far."""

    a: Program
    b: Program
    threshold: float
    budget_seconds: float
    only_in_a: list[str] = field(default_factory=list)
    only_in_b: list[str] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    results: Results = field(default_factory=dict)
    problem: str = ""
    """Why it ended early."""

    @property
    def machine(self) -> str:
        context = self.a.context
        names = (context.gpu_name, context.get("cumem_cpu_name")) if context else ()
        return " · ".join(filter(None, names))

    def measure(self, watch: Callable[["Experiment"], None]) -> None:
        """After an error or an interrupt, `results` keeps what was known."""

        def keep(results: Results) -> None:
            self.results = results
            watch(self)

        try:
            self.results = compare_in_turns(self.pairs, self.threshold, self.budget_seconds, keep)
        except BudgetError as error:
            advice = "choose fewer cases with --filter, or raise --time-budget"
            raise InputError(f"{error}; {advice}") from None
        except CumemError as error:
            if not self.results:
                raise
            self.problem = str(error)


def plan(
    commands: Sequence[Sequence[str]], case_filter: str | None, threshold: float, budget: float
) -> Experiment:
    flags = [] if case_filter is None else [f"--benchmark_filter={case_filter}"]
    a, b = (
        Program([*command, *flags], f"{letter} ({shlex.join(command)})")
        for letter, command in zip("AB", commands, strict=True)
    )
    in_a, in_b = (_cases(program, budget) for program in (a, b))
    if not in_a.keys() & in_b.keys():
        raise NotComparableError(
            f"A and B have no case in common: A's first is {next(iter(in_a))},"
            f" and B's {next(iter(in_b))}"
        )
    return Experiment(
        a,
        b,
        threshold,
        budget,
        only_in_a=[name for name in in_a if name not in in_b],
        only_in_b=[name for name in in_b if name not in in_a],
        pairs=[Pair(Side(a, name), Side(b, name)) for name in in_a if name in in_b],
    )


def _cases(program: Program, budget_seconds: float) -> dict[str, None]:
    """In their order. The program also checks its flags here, before anything is measured."""
    bench = Bench([*program.command, "--cumem_turns"], timeout_for(budget_seconds))
    try:
        lines = bench.list_cases()
    except CumemError as error:
        raise type(error)(f"{program.label}: {error}") from None
    names = [line.removesuffix(_TIMING_SUFFIX) for line in lines if line.endswith(_TIMING_SUFFIX)]
    if not names:
        raise InputError(f"{program.label} lists no case of cumem_bench")
    return dict.fromkeys(names)
