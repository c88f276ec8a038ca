"""Each kind passes a true claim, and fails a wrong one and a run that is too noisy."""

import numpy as np
import pytest

from taskshift import checks
from taskshift.checks.findings import Finding, worst


def normal(mean, deviation, size=200):
    return np.random.default_rng(0).normal(mean, deviation, size)


@pytest.mark.parametrize(
    ("right", "rival", "relation", "passes"),
    [
        ([1, 2 + 1e-12], [1, 3], "=", True),
        ([1, 2 + 1e-6], [1, 3], "=", False),
        ([1, 2], [1, 2], "=", False),
        ([1, np.nan], [1, 3], "=", False),
        ([1, 5], [1, 1], "≤", True),
        ([1, 1.9], [1, 1], "≤", False),
        ([1, 5], [2, 2], "≤", False),
        ([0, 2], [0, 3], "≥", True),
        ([0, 2.1], [0, 3], "≥", False),
    ],
)
def test_identity(right, rival, relation, passes):
    check = checks.identity("", [1, 2], right, rival=("", rival), relation=relation, at="")
    assert check.passed is passes


@pytest.mark.parametrize(
    ("mean", "deviation", "unmet"),
    [(1, 0.1, None), (1.2, 0.1, "contains the expected"), (1, 10, "excludes the rival")],
)
def test_exact_value(mean, deviation, unmet):
    check = checks.exact_value("", checks.mean(normal(mean, deviation)), 1, rival=("", 2), at="")
    assert unmet in check.unmet[0] if unmet else check.passed


def limit(bottom, top, deviation, rival=2):
    rungs = {10: checks.mean(normal(bottom, 0.01)), 1000: checks.mean(normal(top, deviation))}
    return checks.limit("", rungs, 1, tolerance=0.05, reason="made up", rival=("", rival), at="")


@pytest.mark.parametrize(
    ("arguments", "unmet"),
    [
        ((1.5, 1.01, 0.01), None),
        ((1.5, 1.1, 0.01), "within the tolerance"),
        ((1.5, 1.0, 0.5), "within the tolerance"),
        ((1.02, 1.02, 0.01), "below the bottom one"),
        ((1.5, 1.01, 0.01, 1.04), "of the rival"),
    ],
)
def test_limit(arguments, unmet):
    check = limit(*arguments)
    assert unmet in check.unmet[0] if unmet else check.passed


@pytest.mark.parametrize(
    ("exponent", "deviation", "side", "rival", "passes"),
    [
        (-0.5, 0.1, "both", -1, True),
        (-0.8, 0.1, "upper", -1.5, True),
        (-0.8, 0.1, "both", -1.5, False),
        (-0.8, 0.1, "lower", 0, False),
        (-0.2, 0.1, "upper", -1, False),
        (-0.2, 0.1, "lower", 0.5, True),
        (-0.5, 5, "both", -1, False),
        (-0.5, 0.1, "both", -0.6, False),
    ],
)
def test_rate(exponent, deviation, side, rival, passes):
    n = np.repeat([10.0, 100, 1000, 10000], 50)
    measured = 3 * n**exponent * np.exp(normal(0, deviation))
    check = checks.rate("", n, measured, n**-0.5, side=side, rival=("", n**rival), at="")
    assert check.passed is passes


def test_a_counterexample_needs_its_evidence_and_its_hypotheses():
    met = {"n is large": True}
    assert checks.counterexample(limit(1.5, 1, 0.01), hypotheses=met)
    assert not checks.counterexample(limit(1.5, 2, 0.01), hypotheses=met)
    assert not checks.counterexample(limit(1.5, 1, 5), hypotheses=met)
    with pytest.raises(checks.HypothesisBroken, match="needs t is small"):
        checks.counterexample(limit(1.5, 1, 0.01), hypotheses=met | {"t is small": False})


def test_a_verdict_must_be_supported():
    good, bad = limit(1.5, 1, 0.01), limit(1.5, 1.2, 0.01)
    against = checks.counterexample(good, hypotheses={"h": True})
    assert Finding("c", "p", "amended", [good, against]).record()["verdict"] == "amended"
    for verdict, evidence in [
        ("holds", []),
        ("holds", [good, against]),
        ("amended", [good]),
        ("fails", [against]),
        ("definition", [good]),
    ]:
        with pytest.raises(checks.CheckFailed, match="not supported"):
            Finding("c", "p", verdict, evidence)
    with pytest.raises(checks.CheckFailed, match=r"expected 1, measured 1\.2"):
        Finding("c", "p", "holds", [bad])
    assert worst(["holds", "fails", "amended"]) == "fails"


def test_intervals_have_the_stated_error_rate():
    assert checks.proportion([True] * 100).low == pytest.approx((1e-6 / 2) ** (1 / 100))
    assert checks.mean([0, 2]).high == pytest.approx(1 + 1 / np.tan(np.pi * 1e-6 / 2))
    assert checks.median(range(21)) == (10, 0, 20)
    with pytest.raises(ValueError, match="too few"):
        checks.median(range(20))
    with pytest.raises(ValueError, match="NaN"):
        checks.mean([1, np.nan])
