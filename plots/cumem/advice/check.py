"""Holds the model against the measured workloads of a run, which it never reads."""

from dataclasses import dataclass
from statistics import median

from cumem.advice.advisor import Advisor
from cumem.advice.decision import Candidate, Decision
from cumem.advice.measured import measured_decisions
from cumem.advice.workload import JOB

NEAR_FASTEST = 0.10


@dataclass(frozen=True)
class Prediction:
    strategy: str
    predicted_seconds: float
    measured_seconds: float

    @property
    def error(self) -> float:
        return self.predicted_seconds / self.measured_seconds - 1


@dataclass(frozen=True)
class CheckedWorkload:
    estimate: Decision
    predictions: tuple[Prediction, ...]
    """The advised strategy's comes first."""
    fastest: Candidate

    @property
    def advised(self) -> Prediction:
        return self.predictions[0]

    @property
    def loss(self) -> float:
        """How much longer the advised strategy took than the fastest one."""
        return self.advised.measured_seconds / self.fastest.time.value - 1

    @property
    def fastest_was_offered(self) -> bool:
        offered = (self.advised.strategy, *(each.name for each in self.estimate.ties))
        return self.fastest.name in offered


@dataclass(frozen=True)
class Check:
    points: tuple[CheckedWorkload, ...]
    unchecked: int
    """Measured cases without a prediction, or whose workload lacks the advised one or a second."""

    @property
    def near_fastest(self) -> int:
        return sum(point.loss <= NEAR_FASTEST for point in self.points)

    @property
    def median_error(self) -> float:
        return median(abs(each.error) for point in self.points for each in point.predictions)

    @property
    def advised_median_error(self) -> float:
        return median(abs(point.advised.error) for point in self.points)


def check(advisor: Advisor) -> Check:
    points, unchecked = [], 0
    for measured in (*measured_decisions(advisor.view, JOB), *advisor.measured):
        unchecked += len(measured.candidates)
        # The model cannot time the user's own kernel, and with one strategy it could not be wrong.
        if measured.workload.code or len(measured.candidates) < 2:
            continue
        estimate = advisor.estimate(measured.workload)
        times = {_key(each): each.time.value for each in measured.candidates}
        if estimate.choice and _key(estimate.choice) in times:
            ordered = sorted(estimate.candidates, key=lambda each: each is not estimate.choice)
            predictions = tuple(
                Prediction(each.name, each.time.value, times[_key(each)])
                for each in ordered
                if _key(each) in times
            )
            points.append(CheckedWorkload(estimate, predictions, measured.candidates[0]))
            unchecked -= len(predictions)
    return Check(tuple(points), unchecked)


def _key(candidate: Candidate) -> tuple[str, str]:
    return candidate.name, candidate.strategy.output
