"""The spectrum of Definition 4, summed by quadrature so that d can be astronomically large."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from taskshift.model.arrays import Floats, Indices
from taskshift.model.spectrum import BaseSpectrum, Levels

_EXACT_TERMS = 4096
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


@dataclass(frozen=True)
class DecaySpectrum(BaseSpectrum):
    """λ_j = scale · j^(−u) · ln(j + 1)^(−v), for j from 1 to ``dimension``."""

    dimension: int
    u: float
    v: float
    scale: float = 1.0

    def __post_init__(self) -> None:
        if self._at_rank(float(self.d)) < 1e-300:
            raise ValueError(
                f"u = {self.u} and v = {self.v} make the last of d = {self.d} eigenvalues "
                "underflow: it must be at least 1e-300"
            )

    @property
    def d(self) -> int:
        return self.dimension

    def normalized(self) -> "DecaySpectrum":
        return replace(self, scale=self.scale / self.trace)

    def levels(self, skip: int = 0) -> Levels:
        """The first 4096 terms exactly, then an integral; sums are good to about 1e-8."""
        skip = self._checked_skip(skip)
        exact = min(_EXACT_TERMS, self.d - skip)
        ranks, weights = float(skip) + np.arange(1.0, exact + 1), np.ones(exact)
        if skip + exact < self.d:
            # The midpoint rule read backwards, with Gauss-Legendre panels in log j.
            start = skip + exact + 0.5
            length = math.log1p((self.d - skip - exact) / start)
            panels = math.ceil(length * (1 + self.u))
            offsets = (np.arange(panels)[:, None] + (_NODES + 1) / 2).ravel()
            nodes = start * np.exp(offsets * length / panels)
            ranks = np.concatenate([ranks, nodes])
            widths = np.tile(_WEIGHTS, panels) * length / (2 * panels)
            weights = np.concatenate([weights, nodes * widths])
        return Levels(self._at_rank(ranks), weights)

    def _at_rank(self, j: Any) -> Any:
        return self.scale * j**-self.u * np.log1p(j) ** -self.v

    def _look_up(self, indices: Indices) -> Floats:
        return np.asarray(self._at_rank(indices.astype(float) + 1))

    def _first_rank_above(self, target: float) -> float:
        # The eigenvalues are log-convex, so r_k rises and then falls: stop at either event.
        def reached_or_falling(k: int) -> bool:
            r, j = self.effective_ranks(k).r, k + 1.0
            log_drop = self.u * math.log1p(1 / j) + self.v * math.log1p(
                math.log1p(1 / (j + 1)) / math.log1p(j)
            )
            return r >= target or -r * math.expm1(-log_drop) < 1

        k = _first(reached_or_falling, self.d - 1)
        return k if self.effective_ranks(k).r >= target else math.inf


def _first(holds: Callable[[int], bool], end: int) -> int:
    """The least k below ``end`` where a monotone test holds. ``bisect`` stops at 2^63."""
    start = 0
    while start < end:
        middle = (start + end) // 2
        start, end = (start, middle) if holds(middle) else (middle + 1, end)
    return end
