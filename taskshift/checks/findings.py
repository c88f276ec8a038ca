"""A chapter's judgement on one part of a claim, which its checks must support."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from taskshift.checks.results import Check, CheckFailed, insist

VERDICTS = ("definition", "holds", "amended", "fails")  # from best to worst


@dataclass(frozen=True)
class Finding:
    claim: str
    part: str
    verdict: str
    checks: Sequence[Check]

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS:
            raise ValueError(f"verdict must be one of {VERDICTS}, got {self.verdict!r}")
        context = f'The verdict "{self.verdict}" on {self.claim} ({self.part}) is not supported.'
        insist(self.checks, context)
        against = sum(check.kind == "counterexample" for check in self.checks)
        in_favour = len(self.checks) - against
        if self.verdict == "definition":
            supported, rule = not self.checks, "A definition has no checks."
        elif self.verdict == "holds":
            supported, rule = (
                in_favour > 0 and not against,
                "It needs a check, and no counterexample.",
            )
        else:
            supported = in_favour > 0 and against > 0
            rule = "It needs a counterexample, and a check of the replacement."
        if not supported:
            raise CheckFailed(f"{context} {rule}")

    def record(self) -> dict[str, Any]:
        checks = [check.record() for check in self.checks]
        return {"claim": self.claim, "part": self.part, "verdict": self.verdict, "checks": checks}


def worst(verdicts: Iterable[str]) -> str:
    """A claim's verdict, from those of its parts."""
    return max(verdicts, key=VERDICTS.index)
