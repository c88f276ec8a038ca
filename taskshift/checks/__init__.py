"""Measurements and expectations in, verdicts out. Nothing here knows a theorem."""

from taskshift.checks.estimates import (
    ERROR_RATE,
    Estimate,
    geometric_mean,
    known,
    ladder,
    mean,
    median,
    per_trial,
    proportion,
    quantile,
    upper_quartile,
)
from taskshift.checks.kinds import (
    NOISE,
    UNANIMOUS,
    counterexample,
    exact_value,
    identity,
    limit,
    rate,
)
from taskshift.checks.results import Check, CheckFailed, HypothesisBroken, require

__all__ = [
    "ERROR_RATE",
    "NOISE",
    "UNANIMOUS",
    "Check",
    "CheckFailed",
    "Estimate",
    "HypothesisBroken",
    "counterexample",
    "exact_value",
    "geometric_mean",
    "identity",
    "known",
    "ladder",
    "limit",
    "mean",
    "median",
    "per_trial",
    "proportion",
    "quantile",
    "rate",
    "require",
    "upper_quartile",
]
