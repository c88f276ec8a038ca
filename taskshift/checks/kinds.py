"""The five kinds of check. Each must also reject a rival: the nearest plausible wrong formula.

A rival is a pair of its name and its value. ``at`` describes the settings, for the reader.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from taskshift.checks.estimates import Estimate, known, logarithms, slope
from taskshift.checks.results import Check, require

ROUNDING = 1e-9
SLOPE_MARGIN = 0.15
# The usual reasons for a limit's tolerance.
NOISE = "the finite-n gap is negligible at the top, so this is room for sampling noise"
UNANIMOUS = "even unanimous trials leave an interval about half this wide"


def identity(
    name: str,
    left: ArrayLike,
    right: ArrayLike,
    *,
    rival: tuple[str, ArrayLike],
    at: object,
    relation: Literal["=", "≤", "≥"] = "=",
    scale: ArrayLike | None = None,
) -> Check:
    """The relation holds to rounding on every draw, and with the rival on the right it does not.

    Rounding is relative to the larger side, or to ``scale`` where the terms cancel.
    """
    lefts, rights, rivals = (x.ravel() for x in np.broadcast_arrays(left, right, rival[1]))
    sides = np.array([lefts, rights, rivals], dtype=float)

    def violations(other: Any) -> Any:
        size = np.maximum(abs(sides[0]), abs(other)) if scale is None else np.ravel(scale)
        with np.errstate(invalid="ignore"):  # NaN fails the check below
            excess = (sides[0] - other) / np.maximum(size, np.finfo(float).tiny)
        return np.maximum({"=": abs(excess), "≤": excess, "≥": -excess}[relation], 0)

    worst, of_rival = float(violations(sides[1]).max()), violations(sides[2])
    measured, expected, rejected = sides[:, of_rival.argmax()].tolist()
    detail = (
        f"Measured {relation} expected in {len(lefts)} comparison(s); the largest relative "
        f"violation is {worst:.1g}. Shown: the one worst for the rival."
    )
    margins = {
        "the sides agree to rounding": _room(worst, ROUNDING),
        "the rival is rejected": _room(1000 * ROUNDING, float(of_rival.max())),
    }
    return Check(
        name,
        "identity",
        measured=known(measured),
        expected=expected,
        rival_name=rival[0],
        rival=rejected,
        settings=str(at),
        detail=detail,
        margins=margins,
        relation=relation,
    )


def exact_value(
    name: str, measured: Estimate, expected: float, *, rival: tuple[str, float], at: object
) -> Check:
    """The interval contains a value known exactly at this n, and excludes the rival."""
    margins = {
        "the interval contains the expected value": _room(*_distance_and_reach(measured, expected)),
        "the interval excludes the rival": _room(*_distance_and_reach(measured, rival[1])[::-1]),
    }
    detail = "The interval must contain the expected value and exclude the rival."
    return Check(
        name, "exact value", measured, float(expected), *_named(rival), str(at), detail, margins
    )


def limit(
    name: str,
    rungs: Mapping[Any, Estimate],
    expected: float,
    *,
    tolerance: float,
    reason: str,
    rival: tuple[str, float],
    at: object,
    scale: float | None = None,
) -> Check:
    """The gap shrinks up the ladder, and the whole top interval is within the tolerance.

    The tolerance is a fraction of the limit, or of ``scale`` where the limit is 0.
    """
    band = tolerance * abs(expected if scale is None else scale)
    if len(rungs) < 2 or not band > 0 or not reason:
        raise ValueError("a limit needs two rungs, a positive tolerance and scale, and a reason")
    bottom, top = rungs[min(rungs)], rungs[max(rungs)]
    gap, first_gap = _farthest(top, expected), _nearest(bottom, expected)
    margins = {
        "the whole top interval is within the tolerance": _room(gap, band),
        "the top gap is clearly below the bottom one": _room(gap, first_gap),
        "none of the top interval is within the tolerance of the rival": _room(
            band, _nearest(top, rival[1])
        ),
    }
    detail = (
        f"The gap is at least {first_gap:.2g} on the bottom rung ({min(rungs):,.10g}) and at most "
        f"{gap:.2g} on the top one ({max(rungs):,.10g}), where the interval's half-width is "
        f"{(top.high - top.low) / 2:.2g}. Tolerance {band:.2g}: {reason}."
    )
    return Check(name, "limit", top, float(expected), *_named(rival), str(at), detail, margins)


def rate(
    name: str,
    sizes: ArrayLike,
    measured: ArrayLike,
    bound: ArrayLike,
    *,
    side: Literal["upper", "lower", "both"],
    rival: tuple[str, ArrayLike],
    at: object,
    margin: float = SLOPE_MARGIN,
) -> Check:
    """Measured ÷ bound does not grow (upper), shrink (lower) or either (both) with the size.

    Pass single trials. The log-log slope's whole interval must be on the right side of the
    margin, and the rival's whole interval on the wrong side.
    """
    x, y = logarithms(sizes), logarithms(measured)
    ratios = y - logarithms(np.broadcast_to(bound, y.shape))
    found = slope(x, ratios)
    of_rival = slope(x, y - logarithms(np.broadcast_to(rival[1], y.shape)))
    worst = {"upper": found.high, "lower": -found.low, "both": _farthest(found, 0)}[side]
    best = {"upper": of_rival.low, "lower": -of_rival.high, "both": _nearest(of_rival, 0)}[side]
    margins = {
        "the slope's whole interval is within the margin": min(_room(worst, margin), 1),
        "the rival's whole interval is beyond the margin": _room(margin, best),
    }
    allowed = {"upper": "below ", "lower": "above −", "both": "within ±"}[side]
    tightness = "tight" if _farthest(found, 0) < margin else "not shown to be tight"
    if _nearest(found, 0) > margin:
        tightness = "loose"
    detail = (
        f"The numbers are log-log slopes of measured ÷ bound, which must be {allowed}{margin:g}. "
        f"The bound is {tightness}; the ratio at the largest size is "
        f"{math.exp(ratios[x == x.max()].mean()):.2g}."
    )
    return Check(
        name,
        "rate",
        measured=found,
        expected=0.0,
        rival_name=rival[0],
        rival=of_rival.value,
        settings=str(at),
        detail=detail,
        margins=margins,
        slope_margin=margin,
        relation={"upper": "≤", "lower": "≥", "both": "="}[side],
    )


def counterexample(evidence: Check, *, hypotheses: Mapping[str, Any]) -> Check:
    """Within the paper's hypotheses, the printed value is excluded and a corrected one confirmed.

    ``evidence`` is a check of the corrected value whose rival is the printed one.
    """
    if not hypotheses:
        raise ValueError("a counterexample must list the hypotheses that it meets")
    require(f'the counterexample "{evidence.name}"', hypotheses)
    detail = f"{evidence.detail} Hypotheses met: {'; '.join(hypotheses)}."
    return replace(evidence, kind="counterexample", detail=detail)


def _room(used: float, allowed: float) -> float:
    """Positive exactly when ``used < allowed``, and not when either is NaN."""
    return 1 - used / allowed if allowed > 0 else -math.inf


def _distance_and_reach(estimate: Estimate, point: float) -> tuple[float, float]:
    """How far ``point`` is from the estimate, and how far the interval reaches toward it."""
    value, low, high = estimate
    reach = high - low if point == value else high - value if point > value else value - low
    return abs(point - value), reach


def _farthest(estimate: Estimate, point: float) -> float:
    return float(np.max([estimate.high - point, point - estimate.low]))


def _nearest(estimate: Estimate, point: float) -> float:
    return float(np.max([estimate.low - point, point - estimate.high, 0]))


def _named(rival: tuple[str, float]) -> tuple[str, float]:
    return rival[0], float(rival[1])
