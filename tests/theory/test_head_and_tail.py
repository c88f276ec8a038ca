from dataclasses import replace

import numpy as np
import pytest

import taskshift as ts
from taskshift.theory.head_and_tail import best_split, target

SIGNAL = ts.SparseSignal([1, 9], [1.2, -0.5])
# Off the support there are 2 eigenvalues of 900, 3 of 70, 2000 of 0.5 and 49 of 2.
SPECTRUM = ts.Spectrum([900, 70, 2, 0.5], counts=[3, 3, 50, 2000])


def test_a_split_by_hand():
    split = best_split(ts.Problem(SPECTRUM, SIGNAL, 40, learner=ts.Ridge(102)))
    assert split[:3] == pytest.approx((7, 1200, 1200**2 / 696))
    assert split.error == pytest.approx(7 / 40 + 40 * 696 / 1200**2)
    assert split.b == pytest.approx([30, 1 / 15])


def test_a_heavy_penalty_moves_large_eigenvalues_into_the_tail():
    splits = [
        best_split(ts.Problem(SPECTRUM, SIGNAL, 20, learner=ts.Ridge(penalty)))
        for penalty in (0, 3000, 1e5)
    ]
    assert [split.head for split in splits] == [7, 4, 2]
    assert splits[0].penalty == pytest.approx(1098)
    assert splits[1].penalty == pytest.approx(3000 + 1098 + 210)


def test_a_decaying_spectrum_gets_nearly_the_best_head():
    problem = ts.Problem(ts.PolynomialDecay(2.3, 0.7), ts.SparseSignal([0], [1]), 200)
    rising = problem.spectrum.diagonal()[:0:-1]
    errors = np.arange(len(rising), 0, -1) / 200 + 200 * np.cumsum(rising**2) / rising.cumsum() ** 2
    assert best_split(problem).error == pytest.approx(errors.min(), rel=0.02)


def test_the_target_matches_a_simulation():
    n = 10**10
    spectrum = ts.Spectrum([2.5 * n, 0.4 * n, 1], counts=[5, 5, n**2])
    axes = {"labels": ts.Threshold(0.7), "learner": ts.Ridge(0.7 * n**2)}
    problem = ts.Problem(spectrum, SIGNAL, n, 0.1, **axes)
    fitted = ts.draw(problem, rng=0).survival * SIGNAL.amplitudes
    assert target(problem) == pytest.approx(fitted, rel=2e-3)


def test_what_the_lemma_does_not_cover_is_refused():
    problem = ts.Problem(SPECTRUM, SIGNAL, 20)
    with pytest.raises(ValueError, match="MaxMargin"):
        best_split(replace(problem, learner=ts.MaxMargin()))
    with pytest.raises(ValueError, match="UniformFeatures"):
        target(replace(problem, features=ts.UniformFeatures()))
    with pytest.raises(TypeError, match="SparseSignal"):
        best_split(replace(problem, signal=ts.GaussianSignal()))
