import math

import numpy as np
import pytest
from scipy.special import softmax

from taskshift.methods.multiclass import class_indicators, fit_classes
from taskshift.theory import multiclass


def test_mean_maximum_has_its_closed_forms():
    assert multiclass.mean_maximum(2) == pytest.approx(1 / math.sqrt(math.pi))
    assert multiclass.mean_maximum(3) == pytest.approx(1.5 / math.sqrt(math.pi))


def test_indicators_are_centred():
    indicators = class_indicators([[0.1, 2, -3, 1], [5, 2, -7, 1]])
    assert (4 * indicators).tolist() == [[-1, 3, -1, -1], [3, -1, -1, -1]]


def test_each_class_gets_its_shortest_fit():
    rng = np.random.default_rng(0)
    X, scores = rng.standard_normal((5, 9)), rng.standard_normal((5, 3))
    assert fit_classes(X, scores) == pytest.approx(np.linalg.pinv(X) @ class_indicators(scores))


def test_slope_matches_least_squares():
    scores = 1.7 * np.random.default_rng(0).standard_normal((400_000, 5))
    fitted = np.linalg.lstsq(scores, class_indicators(scores))[0]
    assert fitted == pytest.approx(multiclass.class_slope(5, 1.7) * (np.eye(5) - 0.2), abs=1.5e-3)


@pytest.mark.parametrize("scores", [[1.0, 2.0], [[1.0, np.nan]]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(ValueError, match="scores"):
        class_indicators(scores)


@pytest.mark.parametrize(("classes", "strength", "name"), [(1, 1, "classes"), (3, 0, "strength")])
def test_bad_settings_are_refused(classes, strength, name):
    with pytest.raises(ValueError, match=name):
        multiclass.class_slope(classes, strength)


@pytest.mark.parametrize("strength", [0.09, 0.7, 0.71, 1.3, 2.9])
def test_the_chosen_score_matches_a_sum_over_three_scores(strength):
    nodes = np.arange(-7, 7.1, 0.2)
    g = np.stack(np.meshgrid(nodes, nodes, nodes)).reshape(3, -1)
    weights = np.exp(-np.sum(g**2, axis=0) / 2)
    chosen = np.sum(g * softmax(strength * g / 0.7, axis=0), axis=0)
    expected = weights @ chosen / weights.sum()
    assert multiclass.mean_chosen_score(3, strength, 0.7) == pytest.approx(expected, rel=1e-7)


def test_the_chosen_score_runs_from_a_line_to_the_maximum():
    assert multiclass.mean_chosen_score(7, 0.003, 3) == pytest.approx(6 / 7 * 1e-3, rel=1e-5)
    assert multiclass.mean_chosen_score(7, 3e4, 3) == pytest.approx(multiclass.mean_maximum(7))


def test_the_strength_is_read_back_from_a_least_squares_fit():
    rng = np.random.default_rng(0)
    g = rng.standard_normal((200_000, 5))
    fitted = np.linalg.lstsq(g, softmax(1.7 * g / 1.3, axis=1))[0]
    length = np.linalg.norm(fitted, axis=0).mean()
    assert multiclass.softmax_strength(5, length, 1.3) == pytest.approx(1.7, rel=0.01)


def test_a_length_out_of_reach_gives_the_nearer_end():
    found = [multiclass.softmax_strength(4, length, 1.3) for length in (1e-9, 5)]
    assert found == pytest.approx([1.3e-3, 1300])


def test_with_two_classes_the_chosen_score_is_that_of_a_logistic_label():
    # The chosen score is (g₁ + g₂)/2 ± (g₁ − g₂)/2, and g₁ − g₂ is √2 times a standard normal.
    g = np.arange(-9, 9, 0.01)
    weights, half_gap = np.exp(-(g**2) / 2), g / np.sqrt(2)
    expected = weights @ (half_gap * np.tanh(1.7 / 1.3 * half_gap)) / weights.sum()
    assert multiclass.mean_chosen_score(2, 1.7, 1.3) == pytest.approx(expected, rel=1e-6)
