"""Section 4.2: the risk of least squares on the right t coordinates, from m measurements."""

import math
from typing import Any

from scipy import stats


def refit_law(t: int, m: int, noise: float) -> Any:
    """The risk is σ²t/(m − t + 1) times an F(t, m − t + 1) variable."""
    return stats.f(t, m - t + 1, scale=noise**2 * t / (m - t + 1))


def mean_refit_risk(t: int, m: int, noise: float) -> float:
    """σ²t/(m − t − 1), which is the paper's O(σ²t/m)."""
    return noise**2 * t / (m - t - 1) if m > t + 1 else math.inf
