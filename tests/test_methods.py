import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

import taskshift as ts
from taskshift.methods.refitting import least_squares, rescale
from taskshift.methods.ridge_path import RidgePath
from taskshift.methods.support import above_threshold, significant, top_t, z_scores


def test_top_t_ranks_by_absolute_value():
    assert top_t(np.array([0.1, -3, 2, -0.5]), 2).tolist() == [1, 2]


def test_the_threshold_is_in_each_features_own_units():
    coefficients, eigenvalues = np.array([0.5, -0.6, 0.4, 1.5]), np.array([4, 4, 4, 0.25])
    assert above_threshold(coefficients, eigenvalues).tolist() == [0, 1]


def test_significance_is_two_sided_and_corrected_for_d_tests():
    assert significant(np.array([1.95, -1.97]), d=1).tolist() == [1]
    assert significant(np.array([3.47, -3.49]), d=100).tolist() == [1]


def test_rescaling_keeps_signs_and_drops_the_rest():
    rescaled = rescale(np.array([1.0, -2.0, 3.0]), np.array([0, 1]), strength=2)
    assert rescaled == pytest.approx(np.sqrt(2 * np.pi) * np.array([1, -2, 0]))


def test_least_squares_uses_only_the_support():
    X = np.random.default_rng(0).normal(size=(2, 5))
    theta = np.array([0, 2, 0, -1, 0])
    assert least_squares(X, X @ theta, np.array([1, 3])) == pytest.approx(theta)


def test_amplitudes_are_scaled_by_their_own_eigenvalue():
    problem = ts.Problem(ts.Spectrum([16, 4, 1, 0.25]), ts.SparseSignal([1, 0], [2, -2]), n=2)
    assert ts.sample(problem, rng=0).theta.tolist() == [-0.5, 1, 0, 0]


def test_few_shot_labels_come_from_the_true_signal():
    problem = ts.Problem(ts.Isotropic(1.5), ts.SparseSignal([0, 1], [1, -2]), n=100)
    missed = {"refit": lambda fit: ts.few_shot_risk(fit, 10, noise=0, selected=fit.support[:1])}
    risks = ts.simulate(problem, 4000, rng=0, measures=missed).refit
    # The missed coordinate costs a², and acts as noise of that variance on the other.
    assert risks.min() >= 4
    assert risks.mean() - 4 == pytest.approx(4 / (10 - 2), abs=5 * risks.std() / np.sqrt(4000))


@pytest.mark.parametrize("shape", [(12, 30), (30, 5)])
def test_held_out_residuals_equal_refitting_without_the_row(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    path = RidgePath(X, y)
    fits = [Ridge(0.7).fit(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(len(y))]
    residuals = [y[i] - fit.predict(X[[i]])[0] for i, fit in enumerate(fits)]
    assert path.held_out_residuals(0.7) == pytest.approx(residuals)
    assert path.held_out_dual_weights(0.7, np.array([3]))[0] @ X == pytest.approx(fits[3].coef_)


def test_scores_are_standard_normal_off_the_support_whatever_the_eigenvalue():
    problem = ts.Problem(ts.Spectrum([1e4, 1], [40, 5000]), ts.SparseSignal([0], [1]), n=400)
    kappa = problem.spectrum.kappa(problem.n)

    def scores(fit):
        each = z_scores(fit.classification, fit.eigenvalues, kappa, fit.dual_norm)
        return [each[fit.indices == j][0] for j in (1, 100)]

    for column in ts.simulate(problem, 1000, rng=0, measures={"T": scores}).T.T:
        assert stats.kstest(column, "norm").pvalue > 1e-6
