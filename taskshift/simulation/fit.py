"""One trial's two interpolators, and the quantities that the paper defines on them."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from taskshift.methods.support import top_t
from taskshift.model.arrays import Floats, Indices
from taskshift.model.problem import Problem


class Squares(NamedTuple):
    """Σ λ_j θ_j², for θ*, the classification interpolator and the regression interpolator."""

    signal: float
    classification: float
    regression: float


@dataclass(frozen=True, eq=False)
class Fit:
    """Both interpolators on one data set: what :func:`draw` returns, and a measure is given.

    ``dense`` and ``lazy`` reveal every coordinate. ``reduced`` reveals the support and all
    coordinates off the flat tail. For a sparse signal it also reveals a tail of up to 10,000
    coordinates whole, and of a longer one the t + 16 with the largest classification coefficients.

    Attributes
    ----------
    problem : Problem
    engine : str
    indices : ndarray of int
        The coordinates revealed, in no promised order. The other arrays follow it.
    eigenvalues : ndarray
    support : ndarray of int
        The positions in ``indices`` of a sparse signal's support, in its order.
    dual_norm : float
        ‖w‖, where w = (XXᵀ)⁻¹ŷ.
    rng : numpy.random.Generator
        For measures that draw further data. Using it does not change later fits.
    """

    problem: Problem
    engine: str
    indices: Indices = field(repr=False)
    eigenvalues: Floats = field(repr=False)
    support: Indices = field(repr=False)
    dual_norm: float = field(repr=False)
    rng: np.random.Generator = field(repr=False)
    # Rows: θ*, θ̂ and θ̃ − θ*, each times √λ. The difference is stored so that a tiny bias
    # survives. Columns past the revealed ones hold the rest, in an orthonormal basis of its span.
    _whitened: Floats = field(repr=False)

    @property
    def theta(self) -> Floats:
        """The signal θ* at ``indices``."""
        return self._revealed(self._whitened[0])

    @property
    def classification(self) -> Floats:
        """The classification interpolator θ̂ at ``indices``."""
        return self._revealed(self._whitened[1])

    @property
    def regression(self) -> Floats:
        """The regression interpolator θ̃ at ``indices``."""
        return self._revealed(self._whitened[0] + self._whitened[2])

    @property
    def rest(self) -> Squares:
        """Σ λ_j θ_j² off ``indices``, as ``.signal``, ``.classification`` and ``.regression``."""
        return self._squares_from(len(self.indices))

    @property
    def total(self) -> Squares:
        """The same three sums, over every coordinate."""
        return self._squares_from(0)

    @property
    def risk(self) -> float:
        """L(θ̂), the regression risk of the classification interpolator."""
        return _square(self._whitened[1] - self._whitened[0])

    @property
    def bias(self) -> float:
        """L(θ̃), the risk of the regression interpolator."""
        return _square(self._whitened[2])

    @property
    def task_shift_error(self) -> float:
        """Σ λ_j (θ̂_j − θ̃_j)²."""
        return _square(self._whitened[1] - self._whitened[0] - self._whitened[2])

    @property
    def survival(self) -> Floats:
        """θ̂_j/θ*_j on a sparse signal's support (Definition 6)."""
        support = self._sparse_support("survival")
        return np.asarray(self._whitened[1][support] / self._whitened[0][support])

    @property
    def contamination(self) -> float:
        """The square root of Σ λ_j θ̂_j² off a sparse signal's support (Definition 6)."""
        off_support = self._whitened[1].copy()
        off_support[self._sparse_support("contamination")] = 0
        return math.sqrt(_square(off_support))

    @property
    def recovered(self) -> bool:
        """Whether the t largest coefficients of θ̂ are exactly the support."""
        support = self._sparse_support("recovered")
        return self.is_support(top_t(self.classification, len(support)))

    def is_support(self, positions: Indices) -> bool:
        """Whether a rule that chose these ``positions`` in ``indices`` found the support."""
        return sorted(np.asarray(positions).tolist()) == sorted(self.support.tolist())

    def risk_of(self, coefficients: Floats) -> float:
        """The risk of an estimate that is ``coefficients`` at ``indices`` and zero elsewhere."""
        return float(self.eigenvalues @ (coefficients - self.theta) ** 2) + self.rest.signal

    def _revealed(self, whitened: Floats) -> Floats:
        return whitened[: len(self.indices)] / np.sqrt(self.eigenvalues)

    def _squares_from(self, start: int) -> Squares:
        signal, classification, error = self._whitened[:, start:]
        return Squares(_square(signal), _square(classification), _square(signal + error))

    def _sparse_support(self, quantity: str) -> Indices:
        if not len(self.support):
            raise ValueError(f"{quantity} needs a SparseSignal, got {self.problem.signal}")
        return self.support


def _square(vector: Floats) -> float:
    return float(vector.dot(vector))
