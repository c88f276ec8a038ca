"""The outcome of a check, and the errors that stop a chapter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from taskshift.checks.estimates import Estimate


class CheckFailed(AssertionError):
    """The evidence does not support what a chapter says."""


class HypothesisBroken(ValueError):
    """The settings are outside the hypotheses of the statement being tested."""


@dataclass(frozen=True)
class Check:
    """``margins`` maps each condition to the share of its room left: it is met above 0."""

    name: str
    kind: str
    measured: Estimate
    expected: float
    rival_name: str
    rival: float
    settings: str
    detail: str
    margins: Mapping[str, float]
    slope_margin: float = 0  # above 0 when the numbers are log-log slopes
    relation: str = "="

    @property
    def unmet(self) -> list[str]:
        return [condition for condition, margin in self.margins.items() if not margin > 0]

    @property
    def passed(self) -> bool:
        return not self.unmet

    @property
    def side(self) -> str:
        """What stands before the expected value when that is a bound."""
        return "" if self.relation == "=" else f"{self.relation}\u00a0"

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        value, low, high = self.measured
        outcome = "passed" if self.passed else "FAILED. Not met: " + "; ".join(self.unmet)
        return (
            f"{self.name} ({self.kind}): {outcome}.\n"
            f"  expected {self.side}{self.expected:.6g}, "
            f"measured {value:.6g} in [{low:.6g}, {high:.6g}], "
            f"rival {self.rival:.6g} ({self.rival_name})\n"
            f"  {self.detail}\n  at {self.settings}"
        )

    def record(self) -> dict[str, Any]:
        """The check as it appears in ``claims.json``."""
        return {
            "name": self.name,
            "kind": self.kind,
            "measured": self.measured.value,
            "interval": [self.measured.low, self.measured.high],
            "relation": self.relation,
            "expected": self.expected,
            "rival": self.rival,
            "rival_name": self.rival_name,
            "margin": float(min(self.margins.values())),
            "settings": self.settings,
            "detail": self.detail,
        }


def require(statement: str, hypotheses: Mapping[str, Any]) -> None:
    """Raise, naming each hypothesis of ``statement`` that the settings break."""
    if broken := [name for name, holds in hypotheses.items() if not holds]:
        raise HypothesisBroken(f"These settings break {statement}: it needs {'; '.join(broken)}.")


def insist(checks: Sequence[Check], context: str) -> None:
    """Raise if any check failed."""
    if failed := [str(check) for check in checks if not check.passed]:
        raise CheckFailed("\n".join([context, *failed]))
