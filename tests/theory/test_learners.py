import math
from dataclasses import replace

import pytest

import taskshift as ts
from taskshift.theory import learners

SIGNAL = ts.SparseSignal([0, 1], [1.2, -0.5])
MU = math.sqrt(2 / math.pi) / 1.3


def isotropic(p, n, beta, **axes):
    return ts.Problem(ts.Isotropic(beta), SIGNAL, n, learner=ts.MinNorm(p), **axes)


def test_boundary_by_hand():
    assert [learners.lp_boundary(p) for p in (1, 1.25, 2)] == [math.inf, 2.5, 1]
    for p in 0.99, 2.01:
        with pytest.raises(ValueError, match="from 1 to 2"):
            learners.lp_boundary(p)


def test_the_predicted_survival_changes_at_the_boundary():
    boundary = learners.lp_boundary(1.4)
    below, above = (learners.lp_survival(isotropic(1.4, 10**18, boundary + x)) for x in (-0.3, 0.1))
    assert below == pytest.approx(MU, rel=0.03)
    assert above == pytest.approx([0, 0], abs=0.01)


def test_lp_survival_is_that_of_predict():
    problem = isotropic(1.3, 10**4, 1.7, label_noise=0.1, labels=ts.Grades(3))
    assert learners.lp_survival(problem) == pytest.approx(ts.predict(problem).survival)


def test_lp_survival_matches_a_simulation():
    problem = isotropic(1.3, 40, 1.5)
    measured = ts.simulate(problem, 100, rng=0).survival.mean(axis=0)
    assert learners.lp_survival(problem) == pytest.approx(measured, abs=0.035)


def test_ridge_b_matches_a_simulation():
    n = 10**10
    spectrum = ts.Spectrum([2.5 * n, 0.4 * n, 1], counts=[1, 1, n**2])
    problem = ts.Problem(spectrum, SIGNAL, n, learner=ts.Ridge(0.7 * n**2))
    b = learners.ridge_b(problem)
    assert MU * b / (1 + b) == pytest.approx(ts.draw(problem, rng=0).survival, rel=1e-3)
    assert learners.ridge_b(replace(problem, learner=ts.MinNorm())) == pytest.approx([2.5, 0.4])


def test_other_learners_are_refused():
    with pytest.raises(ValueError, match="below 2"):
        learners.lp_survival(isotropic(2, 100, 1.5))
    with pytest.raises(ValueError, match="MaxMargin"):
        learners.lp_survival(replace(isotropic(2, 100, 1.5), learner=ts.MaxMargin()))
    with pytest.raises(ValueError, match="MinNorm"):
        learners.ridge_b(isotropic(1.5, 100, 1.5))


@pytest.mark.parametrize(("learner", "total"), [(ts.MinNorm(), 36), (ts.Ridge(14), 50)])
def test_ridge_b_by_hand(learner, total):
    # At n = 5, k* = 2 and the tail sums to 36.
    problem = ts.Problem(ts.Spectrum([80, 40, 2, 0.5], [1, 1, 12, 24]), SIGNAL, 5, learner=learner)
    assert total * learners.ridge_b(problem) == pytest.approx([400, 200])


def test_the_share_is_that_of_a_problem_with_equal_amplitudes():
    signal = ts.SparseSignal(range(5), [0.7, -0.7, 0.7, 0.7, -0.7])
    problem = ts.Problem(ts.Isotropic(1.7), signal, 300, learner=ts.MinNorm(1.3))
    expected = learners.lp_survival(problem)[0] * signal.strength / math.sqrt(2 / math.pi)
    assert learners.lp_share(1.3, 300, problem.d, 5) == pytest.approx(expected)


@pytest.mark.parametrize(("p", "d", "name"), [(2, 500, "p"), (0.9, 500, "p"), (1.3, 100, "d")])
def test_the_share_refuses_what_it_does_not_describe(p, d, name):
    with pytest.raises(ValueError, match=f"{name} must"):
        learners.lp_share(p, 100, d, 3)


def test_the_share_is_served_from_the_smallest_settings():
    assert 0 < learners.lp_share(1, 2, 500, 1) < learners.lp_share(1, 100, 500, 1) < 1
    for n, t, name in (1, 3, "n"), (100, 0, "t"):
        with pytest.raises(ValueError, match=f"{name} must"):
            learners.lp_share(1.3, n, 500, t)
