import itertools
import math

import numpy as np
import pytest
from scipy import stats

import taskshift as ts
from taskshift.theory.features import (
    SplitFeatures,
    _decides,
    excess_kurtosis,
    sign_coefficients,
    spread_coefficients,
)

UNIFORM, COINS = ts.UniformFeatures(), ts.RademacherFeatures()


def test_gaussian_features_keep_the_direction():
    found = sign_coefficients(ts.GaussianFeatures(), [1.2, -0.5])
    assert found == pytest.approx([0.736509, -0.306879], abs=1e-6)


def test_uniform_features_by_hand():
    # With r = |a₂/a₁| < 1, integrating over the square gives √3/2·(1 − r²/3) and r/√3.
    expected = [-0.6 / math.sqrt(3), math.sqrt(3) / 2 * (1 - 0.12)]
    assert sign_coefficients(UNIFORM, [-1.5, 2.5]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("a", [[1, -0.5], [3, 2, -2, 0.5], [2, 1, -1], [0.3, 1.1, 0.7, -0.7, 0.45]])
def test_coins_match_a_list_of_every_outcome(a):
    z = np.array(list(itertools.product([-1, 1], repeat=len(a))))
    assert sign_coefficients(COINS, a) == pytest.approx(np.sign(z @ a) @ z / len(z))


@pytest.mark.parametrize("df", [3, 4.5, 50])
def test_one_student_feature_keeps_its_mean_size(df):
    size = stats.t(df, scale=math.sqrt(1 - 2 / df)).expect(abs)
    assert sign_coefficients(ts.StudentFeatures(df), [-7]) == pytest.approx([-size], abs=1.5e-4)


@pytest.mark.parametrize("law", [UNIFORM, ts.StudentFeatures(4.5)])
def test_repeated_amplitudes_match_a_simulation(law):
    a = [0.4, -1.3, 0.4, -0.4]
    z = law.draw((500_000, 4), np.random.default_rng(0))
    assert sign_coefficients(law, a) == pytest.approx(np.sign(z @ a) @ z / len(z), abs=5e-3)


def test_the_series_gives_the_first_correction():
    a = [1.7, -0.6, 1.0] * 100
    gaussian = sign_coefficients(ts.GaussianFeatures(), a)
    correction = sign_coefficients(UNIFORM, a) - gaussian
    assert spread_coefficients(-1.2, a) - gaussian == pytest.approx(correction, rel=0.02)


@pytest.mark.parametrize("amplitudes", [[], [1, 0], [1, np.inf], [[1, 2]]])
def test_bad_amplitudes_are_refused(amplitudes):
    with pytest.raises(ValueError, match="amplitudes must"):
        sign_coefficients(UNIFORM, amplitudes)


def test_limits_are_refused_by_name():
    with pytest.raises(ValueError, match="StudentFeatures"):
        sign_coefficients(ts.StudentFeatures(50.5), [1])
    assert (sign_coefficients(COINS, np.arange(1, 18)) > 0).all()  # 2¹⁶ sums
    with pytest.raises(ValueError, match="different sums"):
        sign_coefficients(COINS, np.arange(1, 19))


def test_the_limit_on_sums_is_the_one_stated():
    # Five sizes of nine terms each have 10⁵ sums, none of which outweighs 200.
    assert _decides(200, np.arange(1, 6), np.full(5, 9)) == pytest.approx(1)
    with pytest.raises(ValueError, match="over 100000 different sums"):
        _decides(200, np.arange(1, 3), np.array([10, 9090]))


def test_split_features_match_a_simulation():
    law, a = SplitFeatures(0.37), [0.4, -1.3, 0.7]
    z = law.draw((500_000, 3), np.random.default_rng(0))
    assert (z.mean(), z.var()) == pytest.approx((0, 1), abs=3e-3)
    assert abs(z).min() / abs(z).max() == pytest.approx(0.37, abs=1e-4)
    assert sign_coefficients(law, a) == pytest.approx(np.sign(z @ a) @ z / len(z), abs=5e-3)


def test_split_features_run_from_uniform_to_hiding_a_coordinate():
    a = [1.3, -0.7]
    assert sign_coefficients(SplitFeatures(0), a) == pytest.approx(sign_coefficients(UNIFORM, a))
    size = 0.8 / math.sqrt(1.96 / 3)
    assert sign_coefficients(SplitFeatures(0.6), a) == pytest.approx([size, 0], abs=1e-5)
    for gap in -0.1, 1:
        with pytest.raises(ValueError, match="gap"):
            SplitFeatures(gap)


@pytest.mark.parametrize(
    "law", [ts.GaussianFeatures(), COINS, UNIFORM, ts.StudentFeatures(23), SplitFeatures(0.37)]
)
def test_the_kurtosis_is_that_of_a_sample(law):
    z = law.draw(10**6, np.random.default_rng(0))
    assert excess_kurtosis(law) == pytest.approx(stats.kurtosis(z), abs=0.012)


def test_a_heavy_tail_has_no_kurtosis():
    found = [excess_kurtosis(ts.StudentFeatures(df)) for df in (4, 4.5)]
    assert found == [math.inf, 12]
    with pytest.raises(ValueError, match="does not serve"):
        excess_kurtosis("normal")


def test_the_kurtosis_of_split_features_by_hand():
    # A size that is uniform between 1 and 2 has E z² = 7/3 and E z⁴ = 31/5.
    assert excess_kurtosis(SplitFeatures(0.5)) == pytest.approx(31 / 5 / (7 / 3) ** 2 - 3)
