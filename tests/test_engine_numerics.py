"""The engines stay accurate on awkward spectra, and refuse what they cannot do."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import taskshift as ts
from taskshift.simulation.engines import lazy
from taskshift.simulation.engines.choice import choose_engine

SIGNAL = ts.SparseSignal([0, 1], [1.0, -0.5])
QUICK = settings(max_examples=150, deadline=None, derandomize=True, database=None)


@st.composite
def problems(draw):
    n = draw(st.integers(2, 12))
    exponents = draw(st.lists(st.floats(-6, 6), min_size=1, max_size=20))
    tail = max(n + 1 - len(exponents), 0) + draw(st.sampled_from([0, 0, 1, 30]))
    eigenvalues = draw(st.permutations([10**x for x in exponents] + [1.0] * tail))
    support = draw(st.lists(st.integers(0, n), min_size=1, max_size=3, unique=True))
    amplitudes = [draw(st.sampled_from([-30, 1, 0.01])) for _ in support]
    signals = [ts.SparseSignal(support, amplitudes), ts.RademacherSignal(), ts.GaussianSignal()]
    signal, noise = draw(st.sampled_from(signals)), draw(st.sampled_from([0, 0.3]))
    return ts.Problem(ts.Spectrum(eigenvalues), signal, n, noise)


@QUICK
@given(problems(), st.sampled_from(["auto", "dense", "lazy"]))
def test_the_regression_interpolator_is_a_projection(problem, engine):
    fit = ts.draw(problem, rng=0, engine=engine)
    assert np.isfinite([fit.risk, fit.bias, fit.task_shift_error, fit.dual_norm]).all()
    if len(fit.indices) == problem.d:
        # Its error is orthogonal to the rows of X, and both interpolators lie in their span.
        error, length = fit.regression - fit.theta, np.linalg.norm(fit.theta)
        for model in (fit.regression, fit.classification):
            assert abs(error @ model) <= 1e-3 * length * np.linalg.norm(model)


@QUICK
@given(problems())
def test_the_prediction_is_finite_and_obeys_the_triangle_inequality(problem):
    predicted = ts.predict(problem)
    risk, bias, shift = np.sqrt([predicted.risk, predicted.bias, predicted.task_shift_error])
    assert abs(risk - bias) <= shift * (1 + 1e-9) < np.inf


@pytest.mark.parametrize("largest", [1e2, 1e12])
def test_dense_matches_high_precision_even_for_a_tiny_bias(largest):
    problem = ts.Problem(ts.Spectrum([largest, 1], [2, 10]), SIGNAL, 6)
    fit = choose_engine(problem, "dense").fit(np.random.default_rng(0), None)
    data = ts.sample(problem, rng=0)
    with mpmath.workdps(80):
        X, theta = mpmath.matrix(data.X.tolist()), mpmath.matrix(data.theta.tolist())
        error = X.T * mpmath.lu_solve(X * X.T, X * theta) - theta
        bias = sum(value * error[j] ** 2 for j, value in enumerate(fit.eigenvalues.tolist()))
    assert fit.bias == pytest.approx(float(bias), rel=1e-6, abs=0)


@pytest.mark.parametrize("engine", ["lazy", "reduced"])
def test_a_tiny_bias_is_not_lost_to_rounding(engine):
    def bias(largest):
        problem = ts.Problem(ts.Spectrum([largest, 1], [2, 500]), SIGNAL, 20)
        return ts.draw(problem, rng=0, engine=engine).bias

    assert bias(1e16) == pytest.approx(bias(1e8) * 1e-16, rel=1e-3, abs=0)


def test_the_lazy_solver_meets_its_tolerance_on_one_matrix(monkeypatch):
    class Stored:
        def __init__(self, n, d, rng):
            matrix = rng.standard_normal((n, d))
            self.times, self.transposed_times = matrix.dot, matrix.T.dot

    monkeypatch.setattr(lazy, "HiddenMatrix", Stored)
    problem = ts.Problem(ts.PolynomialDecay(1.5, 0.9), SIGNAL, 100)
    rough = ts.draw(problem, rng=0, engine="lazy")
    monkeypatch.setattr(lazy, "TOLERANCE", 1e-12)
    exact = ts.draw(problem, rng=0, engine="lazy")
    for quantity in ("risk", "bias", "task_shift_error", "contamination"):
        assert getattr(rough, quantity) == pytest.approx(getattr(exact, quantity), rel=1e-3)


def test_lazy_solves_both_label_vectors_against_one_matrix():
    """For isotropic data the risk is then the bias plus the shift, to the solver's tolerance."""
    trials = ts.simulate(ts.Problem(ts.Isotropic(1.5), SIGNAL, 16), 200, rng=0, engine="lazy")
    assert trials.risk == pytest.approx(trials.bias + trials.task_shift_error, rel=1e-3)


def test_a_solver_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(lazy, "MAX_ITERATIONS", 1)
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        ts.draw(ts.Problem(ts.PolynomialDecay(1.5, 0.5), SIGNAL, 100), rng=0, engine="lazy")


@pytest.mark.parametrize(
    ("covariance", "n", "engine"),
    [
        (ts.Spiked(1.5, 0.3, 0.5), 2500, "reduced"),
        (ts.Spectrum([1, 5, 1], [10**30, 2, 10]), 100, "reduced"),
        (ts.PolynomialDecay(1.5, 0.5), 400, "lazy"),
        (ts.PolynomialDecay(1.5, 0.5), 10, "dense"),
    ],
)
def test_auto_picks_the_cheapest_engine(covariance, n, engine):
    assert ts.simulate(ts.Problem(covariance, SIGNAL, n), 1, rng=0).engine == engine


@pytest.mark.parametrize(
    ("covariance", "n", "options", "error", "message"),
    [
        (ts.PolynomialDecay(1.5, 0.5), 100, {"engine": "reduced"}, ValueError, "flat tail"),
        (ts.Isotropic(1.5), 100, {"engine": "fast"}, ValueError, "engine must be one of"),
        (ts.Isotropic(1.5), 100, {"trials": 0}, ValueError, "trials must be at least 1"),
        (ts.Isotropic(1.5), 100, {"rng": "0"}, TypeError, "rng must be a whole number"),
        (ts.Isotropic(1.5), 100, {"measures": {"risk": len}}, ValueError, "rename it"),
        (ts.Isotropic(2), 10**6, {"engine": "dense"}, MemoryError, r'GB.*engine="reduced"'),
        (ts.PolynomialDecay(2, 0.5), 10**7, {}, MemoryError, r"GB.*predict"),
    ],
)
def test_what_cannot_be_simulated_is_refused(covariance, n, options, error, message):
    with pytest.raises(error, match=message):
        ts.simulate(ts.Problem(covariance, SIGNAL, n), **options)


def test_a_measure_that_draws_does_not_change_the_trials():
    problem = ts.Problem(ts.Spiked(1.5, 0.3, 0.5), SIGNAL, 100)
    measures = {"refit": lambda fit: ts.few_shot_risk(fit, 5)}
    measured = ts.simulate(problem, 5, rng=np.random.default_rng(3), measures=measures)
    assert measured.risk.tolist() == ts.simulate(problem, 5, rng=3).risk.tolist()
