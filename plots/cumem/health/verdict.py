"""What each check found, and what they come to."""

from dataclasses import dataclass
from enum import Enum

from cumem.text.units import counted


class State(Enum):
    OK = "ok"
    NOTE = "note"
    SICK = "sick"
    UNKNOWN = "unknown"


class Verdict(Enum):
    HEALTHY = "healthy"
    SICK = "sick"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Check:
    name: str
    """A stable token."""
    title: str
    state: State
    text: str
    """What was seen, as a sentence."""
    cause: str = ""
    remedy: str = ""
    is_vital: bool = False
    """A machine is not called healthy while this is unknown."""

    @property
    def explanation(self) -> list[str]:
        parts = {"Likely cause": self.cause, "Try": self.remedy}
        return [f"{label}: {text}." for label, text in parts.items() if text]


@dataclass(frozen=True)
class Health:
    checks: tuple[Check, ...]

    def having(self, state: State) -> list[Check]:
        return [check for check in self.checks if check.state is state]

    @property
    def verdict(self) -> Verdict:
        if self.having(State.SICK):
            return Verdict.SICK
        return Verdict.UNKNOWN if self._vital_unknowns else Verdict.HEALTHY

    @property
    def headline(self) -> str:
        if sick := self.having(State.SICK):
            more = f" {counted(len(sick) - 1, 'more check')} failed." if sick[1:] else ""
            return f"Sick: {_as_clause(sick[0].text)}{more}"
        if unknown := self._vital_unknowns:
            return f"Unknown: {_as_clause(unknown[0].text)}"
        notes, unknown = self.having(State.NOTE), self.having(State.UNKNOWN)
        text = f"Healthy, with {counted(len(notes), 'note')}" if notes else "Healthy"
        return text + (f"; {counted(len(unknown), 'check')} could not be made." if unknown else ".")

    def as_json(self) -> dict[str, object]:
        checks = [
            {
                "name": check.name,
                "state": check.state.value,
                "text": check.text,
                "cause": check.cause or None,
                "remedy": check.remedy or None,
            }
            for check in self.checks
        ]
        return {"verdict": self.verdict.value, "headline": self.headline, "checks": checks}

    @property
    def _vital_unknowns(self) -> list[Check]:
        return [check for check in self.having(State.UNKNOWN) if check.is_vital]


def _as_clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:] if sentence[1].islower() else sentence
