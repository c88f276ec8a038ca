"""The fast engines draw from the law of the dense one."""

import numpy as np
import pytest
from scipy import stats

import taskshift as ts
from taskshift.checks import ERROR_RATE
from taskshift.simulation.engines import flat_tail
from taskshift.simulation.engines.reduced import Reduced

SPARSE = ts.SparseSignal([1, -1], [1.0, -0.5])
SPIKE = ts.Spectrum([8, 0.5], [2, 9])
DECAY = ts.Spectrum(np.arange(1, 25) ** -0.7)
MEASURES = {
    "dual_norm": lambda fit: fit.dual_norm,
    "total": lambda fit: np.round(fit.total, 9),
    "cross": lambda fit: round(fit.risk - fit.bias - fit.task_shift_error, 9),
}
SPARSE_MEASURES = {
    "largest_off": lambda fit: abs(np.delete(fit.classification, fit.support)).max(),
    "peak": lambda fit: abs(np.delete(fit.classification, fit.support)).max() / fit.contamination,
    "its_index": lambda fit: fit.indices[abs(fit.classification).argmax()],
    "its_regression": lambda fit: fit.regression[abs(fit.classification).argmax()],
    "few_shot": lambda fit: ts.few_shot_risk(fit, 6),
}


def p_values(problem, engine, trials):
    measures = MEASURES | (SPARSE_MEASURES if len(problem.support) else {})
    ours, dense = (
        ts.sweep([problem], trials, rng=seed, engine=name, measures=measures).loc[:, "risk":]
        for seed, name in enumerate([engine, "dense"])
    )
    return {
        name: stats.ks_2samp(ours[name] * 1.0, dense[name] * 1.0, method="asymp").pvalue
        for name in ours
    }


@pytest.mark.parametrize(
    ("engine", "covariance", "signal", "noise"),
    [
        ("reduced", SPIKE, SPARSE, 0),
        ("reduced", SPIKE, SPARSE, 0.2),
        ("reduced", ts.Spectrum([3], [7]), ts.SparseSignal([2], [-2]), 0),
        ("reduced", ts.Spectrum([1, 9, 1, 0.1], [4, 1, 5, 1]), SPARSE, 0),
        ("reduced", SPIKE, ts.RademacherSignal(), 0),
        ("reduced", SPIKE, ts.RademacherSignal(np.linspace(0, 1, 11)), 0.1),
        ("reduced", SPIKE, ts.GaussianSignal(), 0),
        ("lazy", SPIKE, SPARSE, 0.2),
        ("lazy", DECAY, SPARSE, 0),
        ("lazy", DECAY, ts.RademacherSignal(), 0),
        ("lazy", ts.Spectrum([1.5, 1], [5, 15]), ts.GaussianSignal(), 0),
    ],
    ids=str,
)
def test_every_quantity_has_the_dense_law(engine, covariance, signal, noise):
    found = p_values(ts.Problem(covariance, signal, 5, noise), engine, 5000)
    assert min(found.values()) > ERROR_RATE, found


def test_those_sizes_expose_a_degree_of_freedom_too_many(monkeypatch):
    true = Reduced._degrees_of_freedom.func
    monkeypatch.setattr(Reduced, "_degrees_of_freedom", property(lambda self: true(self) + 1))
    assert min(p_values(ts.Problem(SPIKE, SPARSE, 5), "reduced", 5000).values()) < ERROR_RATE


@pytest.mark.parametrize("spike", [30, 1])
def test_the_huge_tail_branch_has_the_dense_law(monkeypatch, spike):
    monkeypatch.setattr(flat_tail, "WHOLE_TAIL_LIMIT", 0)
    problem = ts.Problem(ts.Spectrum([spike, 1], [2, 300]), SPARSE, 8)
    assert len(ts.draw(problem, rng=0, engine="reduced").indices) < 30
    found = p_values(problem, "reduced", 5000)
    assert min(found.values()) > ERROR_RATE, found


@pytest.mark.parametrize(
    ("covariance", "risk", "bias"),
    [
        (ts.Spiked(1.5, 0.6, 0.5), (0.0404, 0.0023), (0.0211, 0.0013)),
        (ts.Spiked(1.5, 0.3, 0.5), (0.2079, 0.0127), (0.0022, 0.0002)),
        (ts.Isotropic(1.5, 50), (0.0834, 0.0036), (0.0477, 0.0019)),
    ],
    ids=str,
)
def test_simulation_agrees_with_the_authors_script(covariance, risk, bias):
    """Means and deviations of 40 trials of github.com/tmlabonte/taskshift, at commit 13387a3."""
    problem = ts.Problem(covariance, ts.SparseSignal([0, 1], [0.2, -0.1]), 400)
    trials = ts.simulate(problem, 2000, rng=0)
    for ours, (mean, deviation) in [(trials.risk, risk), (trials.bias, bias)]:
        reach = stats.t.isf(ERROR_RATE / 2, 39) * deviation / np.sqrt(40)
        assert ours.mean() == pytest.approx(mean, abs=reach)
    assert trials.recovered.mean() > 0.95
