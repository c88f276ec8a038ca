"""Estimates with two-sided confidence intervals."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

ERROR_RATE = 1e-6


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def known(value: float) -> Estimate:
    """A number that was computed, not sampled."""
    return Estimate(float(value), float(value), float(value))


def mean(samples: ArrayLike) -> Estimate:
    """Student's interval. It is too narrow for skewed data: use a logarithm or a quantile there."""
    values = finite(samples)
    error = float(values.std(ddof=1)) / math.sqrt(len(values))
    return _student(float(values.mean()), error, len(values) - 1)


def geometric_mean(samples: ArrayLike) -> Estimate:
    """Student's interval on the logarithms."""
    return Estimate(*map(math.exp, mean(logarithms(samples))))


def quantile(samples: ArrayLike, level: float) -> Estimate:
    """The interval between two order statistics, which holds for any continuous law."""
    values = finite(samples)
    test = stats.quantile_test(values, p=level)
    low, high = test.confidence_interval(confidence_level=1 - ERROR_RATE)
    if math.isnan(low) or math.isnan(high):
        raise ValueError(f"{len(values)} samples are too few to bracket the {level} quantile")
    return Estimate(float(np.quantile(values, level)), float(low), float(high))


def median(samples: ArrayLike) -> Estimate:
    """Needs at least 21 samples."""
    return quantile(samples, 0.5)


def upper_quartile(samples: ArrayLike) -> Estimate:
    """For a limit whose mean is right at every n, so that only the scatter converges."""
    return quantile(samples, 0.75)


def proportion(outcomes: ArrayLike) -> Estimate:
    """Clopper and Pearson's interval."""
    values = finite(outcomes)
    if not np.isin(values, (0, 1)).all():
        raise ValueError("a proportion needs outcomes that are true or false")
    low, high = stats.binomtest(int(values.sum()), len(values)).proportion_ci(1 - ERROR_RATE)
    return Estimate(float(values.mean()), float(low), float(high))


def slope(x: ArrayLike, y: ArrayLike) -> Estimate:
    """The least-squares slope. Its error (HC3) allows the scatter to change with ``x``."""
    xs, ys = finite(x), finite(y)
    if len(xs) != len(ys) or len(np.unique(xs)) < 3:
        raise ValueError("a slope needs one size for each value, and three different sizes")
    xs, ys = xs - xs.mean(), ys - ys.mean()
    influence = xs / (xs @ xs)
    value = float(influence @ ys)
    left_out_residuals = (ys - value * xs) / (1 - 1 / len(xs) - xs * influence)
    # Satterthwaite's degrees of freedom: a few noisy trials can dominate the error.
    terms = (influence * left_out_residuals) ** 2
    freedom = 3 * terms.sum() ** 2 / (terms @ terms) if terms.any() else math.inf
    return _student(value, math.sqrt(terms.sum()), min(freedom, len(xs) - 2))


def ladder(
    table: Any, column: str, estimate: Callable[[ArrayLike], Estimate] = mean, by: str = "n"
) -> dict[Any, Estimate]:
    """One estimate of a sweep's ``column`` for each value of ``by``, in increasing order."""
    return {size: estimate(rows[column]) for size, rows in table.groupby(by)}


def per_trial(
    table: Any, problems: Sequence[Any], function: Callable[[Any], Any]
) -> NDArray[np.float64]:
    """``function`` of the problem behind each row of a sweep's table."""
    values = np.array([function(problem) for problem in problems], dtype=float)
    return np.asarray(values.take(table["problem"]))


def finite(samples: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(samples, dtype=float)
    if values.ndim != 1 or len(values) < 2:
        raise ValueError(
            f"an estimate needs a row of two or more samples, got shape {values.shape}"
        )
    if not np.isfinite(values).all():
        raise ValueError("the samples contain NaN or infinity")
    return values


def logarithms(samples: ArrayLike) -> NDArray[np.float64]:
    values = finite(samples)
    if not (values > 0).all():
        raise ValueError(f"logarithms need positive values, got {values.min()}")
    return np.log(values)


def _student(value: float, error: float, freedom: float) -> Estimate:
    half_width = float(stats.t.isf(ERROR_RATE / 2, freedom)) * error
    return Estimate(value, value - half_width, value + half_width)
