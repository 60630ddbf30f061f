"""What the rule for times makes of one night."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, expm1

import numpy as np

from cumem.gate.arrays import Flags, Floats, Indices
from cumem.gate.rule.baseline import MIN_NIGHTS
from cumem.gate.rule.limits import MAX_ERROR, MIN_CHANGE, OUTLIER_ERRORS
from cumem.gate.verdicts import UNPROVEN, CaseVerdict, Verdict


@dataclass(frozen=True)
class Assessment:
    """`time` and `change` are NaN for a case that the night did not time."""

    time: Floats
    change: Floats
    error: Floats
    limit: Floats
    """The largest change that the usual noise explains."""
    few_nights: Flags
    suspect: Flags
    """Slow, but not significantly."""
    slower: Flags
    onset: Indices
    """For a slower case, the night on which that began."""

    @property
    def faster(self) -> Flags:
        return (self.change < -self.limit) & ~self.slower

    def verdicts(self, positions: Mapping[str, int]) -> dict[str, CaseVerdict]:
        """`positions` gives each case's place in the arrays."""
        outlier = np.abs(self.change) > np.maximum(MIN_CHANGE, OUTLIER_ERRORS * self.error)
        reasons = (
            (np.isnan(self.change), Verdict.NEW, ""),
            (self.slower & outlier, Verdict.SLOWER, ""),
            (self.slower, Verdict.SLOWER, "over several nights"),
            (self.faster, Verdict.FASTER, ""),
            (self.few_nights, Verdict.INCONCLUSIVE, f"fewer than {MIN_NIGHTS} earlier nights"),
            (self.suspect & outlier, Verdict.INCONCLUSIVE, UNPROVEN),
            (self.error > MAX_ERROR, Verdict.INCONCLUSIVE, "too noisy"),
            (outlier, Verdict.INCONCLUSIVE, "an outlier"),
            (np.ones_like(outlier), Verdict.SAME, ""),
        )
        first_reason = np.argmax([cases for cases, _, _ in reasons], axis=0)
        verdicts = {}
        for name, at in positions.items():
            _, verdict, detail = reasons[first_reason[at]]
            change = None if verdict is Verdict.NEW else expm1(self.change[at])
            verdicts[name] = CaseVerdict(name, verdict, change, detail, exp(self.time[at]))
        return verdicts
