"""What `plot`, `report` and `advise` use of a run: the cases asked for that can be believed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cumem.analysis.link import Link, impossible_cases
from cumem.analysis.points import grouped
from cumem.analysis.pooling import PooledRun
from cumem.analysis.trust import cached_write_combined
from cumem.analysis.words import Words
from cumem.model import Case, Context, Run, Status

SET_ASIDE = "set aside: "
"""Starts the reason of a case that was measured, and that must not be ranked."""
OTHERS = "benchmarks"
"""The family of another project's benchmarks that have none."""


@dataclass(frozen=True, eq=False)
class View:
    whole: PooledRun
    """Health, ceilings and predicted costs draw on all of it."""
    kept: Collection[str] | None = None
    """The cases that were asked for; None for all."""
    asked: str = ""
    """The options that chose them."""
    label: str = ""
    """What the user calls it."""
    strategies: Sequence[str] = ()
    """Those that the user wants in the overview."""

    @cached_property
    def chosen(self) -> PooledRun:
        """The cases that were asked for, as measured."""
        if (kept := self.kept) is None:
            return self.whole
        return _edited(self.whole, lambda case: case if case.identity in kept else None)

    @cached_property
    def believed(self) -> PooledRun:
        """The whole run, with the cases set aside that must not win."""
        reasons = impossible_cases(self.whole)
        for name in cached_write_combined(self.chosen.run, self.whole.run):
            reasons[name] = "this host caches write-combined memory, so it is plain pinned memory"

        def edit(case: Case) -> Case:
            if reason := reasons.get(case.identity):
                return Case(case.identity, Status.SKIPPED, SET_ASIDE + reason)
            return case

        return _edited(self.whole, edit) if reasons else self.whole

    @cached_property
    def families(self) -> dict[str, list[Case]]:
        """The cases to draw and to conclude from."""
        cases = [self.believed.run.cases[name] for name in self.chosen.run.cases]
        if not self.whole.is_foreign:
            return grouped(cases, lambda case: case.name.family)
        by_stem = grouped(cases, _stem)
        return grouped(cases, lambda c: _stem(c) if len(by_stem[_stem(c)]) > 1 else OTHERS)

    @cached_property
    def words(self) -> Words:
        return Words(self.whole.catalogue)

    @cached_property
    def link(self) -> Link:
        return Link(self.believed)

    @property
    def caption(self) -> str:
        return self.whole.caption + (f" · only {self.asked}" if self.asked else "")


def _stem(case: Case) -> str:
    """`fill<int>/8` and `fill<float>/8` are one family."""
    return case.name.family.partition("<")[0] or case.name.family


def _edited(pooled: PooledRun, edit: Callable[[Case], Case | None]) -> PooledRun:
    def edited(run: Run) -> Run:
        cases = {name: new for name, case in run.cases.items() if (new := edit(case))}
        values = dict(run.context.values)
        if planned := run.context.planned_cases:  # or it would seem to have been cut short
            values["cumem_planned_cases"] = str(planned - len(run.cases) + len(cases))
        return replace(run, cases=cases, context=Context(values, run.context.date))

    return PooledRun(tuple(map(edited, pooled.runs)))
