"""Kernel interpolation of signs, for x uniform on the unit sphere in d dimensions.

The regression label is y = ψ√d·x₁, whose standard deviation is the strength ψ. A kernel is a
function of the cosine of two points, so its eigenfunctions are the spherical harmonics.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import poch, roots_legendre

from taskshift.model.arrays import Floats
from taskshift.model.validation import whole

__all__ = ["Degrees", "degrees", "linear_floor", "mean_absolute", "predicted_risk", "sign_risk"]

Kernel = Callable[[Floats], Floats]

# Degrees are listed until they hold this many harmonics for each example. The rest act as a ridge.
_HARMONICS_PER_EXAMPLE = 300
_MOST_DEGREES = 2000
_MOST_EXAMPLES = 10**7  # past this, the eigenvalues that matter drown in rounding
_SPARE_NODES = 100
_LEAST_RIDGE = 1e-9


class Degrees(NamedTuple):
    """A kernel and the labels, split by polynomial degree, from degree 0.

    Attributes
    ----------
    eigenvalues : ndarray
        The kernel's eigenvalue for each degree.
    counts : ndarray
        The number of harmonics of each degree.
    sign_energies : ndarray
        The part of the mean square of sign(y) that each degree holds.
    """

    eigenvalues: Floats
    counts: Floats
    sign_energies: Floats


def mean_absolute(d: int) -> float:
    """f₁ = E|√d·x₁|, which takes the place of √(2/π) and tends to it.

    Parameters
    ----------
    d : int
        The number of coordinates of a point on the sphere, at least 2.
    """
    d = whole("d", d, 2)
    return float(math.sqrt(d / math.pi) / poch(d / 2, 0.5))


def linear_floor(d: int, strength: float) -> float:
    """(ψ − f₁)²: the risk of the linear part of sign(y).

    Parameters
    ----------
    d : int
        The number of coordinates of a point on the sphere, at least 2.
    strength : float
        ψ, the standard deviation of a real label.
    """
    return (strength - mean_absolute(d)) ** 2


def sign_risk(d: int, strength: float) -> float:
    """ψ² − 2ψf₁ + 1: the risk of sign(y) itself.

    Parameters
    ----------
    d : int
        The number of coordinates of a point on the sphere, at least 2.
    strength : float
        ψ, the standard deviation of a real label.
    """
    return strength**2 - 2 * strength * mean_absolute(d) + 1


def degrees(kernel: Kernel, d: int, count: int) -> Degrees:
    """The first ``count`` degrees, by quadrature over the angle on each hemisphere.

    Parameters
    ----------
    kernel : callable
        Maps an array of cosines to the values of the kernel.
    d : int
        The number of coordinates of a point on the sphere, at least 2.
    count : int
        How many degrees to list, starting from 0.
    """
    d, count = whole("d", d, 2), whole("count", count, 1)
    nodes, weights = roots_legendre(count + _SPARE_NODES)
    angles = np.pi / 4 * (nodes + 1)
    cosines = np.concatenate([np.cos(angles), -np.cos(angles)])
    weights = np.tile(weights * np.sin(angles) ** (d - 2), 2)
    integrands = np.array([kernel(cosines), np.sign(cosines)]) * weights / weights.sum()

    # Gegenbauer's recurrence, for polynomials that are 1 at cosine 1.
    means = []
    polynomial, following = np.ones_like(cosines), cosines
    for k in range(1, count + 1):
        means.append(integrands @ polynomial)
        step = ((2 * k + d - 2) * cosines * following - k * polynomial) / (k + d - 2)
        polynomial, following = following, step
    eigenvalues, sign_means = np.array(means).T
    counts = np.diff([float(_harmonics_below(k, d)) for k in range(count + 1)])
    return Degrees(np.maximum(eigenvalues, 0), counts, counts * sign_means**2)


def predicted_risk(kernel: Kernel, d: int, n: int, strength: float) -> float:
    """The mean risk after interpolating n signs: ``predict``'s heuristic, with a level a degree.

    It treats the harmonics as independent Gaussian features, which is poor for d = 2 or 3.

    Parameters
    ----------
    kernel : callable
        Maps an array of cosines to the values of the kernel.
    d : int
        The number of coordinates of a point on the sphere, at least 2.
    n : int
        The number of labelled examples.
    strength : float
        ψ, the standard deviation of a real label.
    """
    d, n = whole("d", d, 2), whole("n", n, 1)
    if n > _MOST_EXAMPLES:
        raise ValueError(f"n must be at most {_MOST_EXAMPLES:,}, got {n:,}")
    wanted = _HARMONICS_PER_EXAMPLE * n
    count = next((k for k in range(_MOST_DEGREES) if _harmonics_below(k, d) >= wanted), None)
    if count is None:
        raise ValueError(f"n = {n} in d = {d} dimensions needs over {_MOST_DEGREES} degrees")
    eigenvalues, counts, energies = degrees(kernel, d, count)
    kept = eigenvalues / (eigenvalues + _kappa(kernel, eigenvalues, counts, n))
    squared_sum = counts @ kept**2
    noise_gain = squared_sum / (n - squared_sum)
    missed = 1 - energies @ (1 - (1 - kept) ** 2)  # degrees that are not listed are missed whole
    overlap = strength * kept[1] * mean_absolute(d)
    return float(strength**2 - 2 * overlap + energies @ kept**2 + noise_gain * missed)


def _harmonics_below(degree: int, d: int) -> int:
    """On the sphere, they span the homogeneous polynomials of the two degrees just below."""
    return sum(math.comb(k + d - 1, k) for k in (degree - 2, degree - 1) if k >= 0)


def _kappa(kernel: Kernel, eigenvalues: Floats, counts: Floats, n: int) -> float:
    trace = float(kernel(np.ones(1))[0])
    unlisted = trace - counts @ eigenvalues

    def excess(ridge: float) -> float:
        kappa = ridge * trace / n
        return float(counts @ (eigenvalues / (eigenvalues + kappa)) + unlisted / kappa - n)

    if not excess(_LEAST_RIDGE) > 0:
        raise ValueError(f"the kernel is too smooth to interpolate n = {n} points in float64")
    return float(brentq(excess, _LEAST_RIDGE, 1, xtol=_LEAST_RIDGE**2) * trace / n)
