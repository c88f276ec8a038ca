"""A flat tail at a cost that does not depend on d.

With k explicit columns Z and M others of eigenvalue ℓ, A = ZΛZᵀ + ℓW, where W is Wishart. W
matters only on the span of Z and the class labels, so the fit is a ridge regression in k + 1 rows.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import blas

from taskshift.model.arrays import Floats, Indices, as_indices
from taskshift.model.problem import Problem
from taskshift.model.signals import SparseSignal
from taskshift.model.spectrum import Spectrum
from taskshift.simulation.engines.base import Engine
from taskshift.simulation.engines.flat_tail import WHOLE_TAIL_LIMIT, random_frame
from taskshift.simulation.engines.ridge import NarrowRidge
from taskshift.simulation.fit import Fit

MAX_N = 10**10
_SPARE_EXTREMES = 16
_CHUNK = 2**15  # normals at a time: they stay in the processor's cache


class Reduced(Engine):
    name = "reduced"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        spectrum = problem.spectrum
        self._level, count = spectrum.commonest() if isinstance(spectrum, Spectrum) else (0.0, 0)
        # A dense signal's part in the tail is one column, by rotation invariance.
        self._sparse = isinstance(problem.signal, SparseSignal)
        taken = (
            int(np.sum(spectrum.diagonal(problem.support) == self._level)) if self._sparse else 1
        )
        self._tail_size = count - taken
        self._k = problem.d - self._tail_size

    def obstacle(self) -> str | None:
        n = self.problem.n
        if self._tail_size < n:
            return (
                f"it needs a flat tail of at least n = {n} equal eigenvalues off the signal, "
                f"and this spectrum has {max(self._tail_size, 0)}"
            )
        if self._k >= n:
            return f"it needs fewer than n = {n} columns off the flat tail, and there are {self._k}"
        if n > MAX_N:
            return f"it draws n normals in a trial, and n = {n:.3g} is past its limit {MAX_N:.0e}"
        return None

    def seconds(self) -> float:
        whole = self._tail_size if self._tail_size <= WHOLE_TAIL_LIMIT else 0
        return 9e-5 + 1e-8 * (self.problem.n + self._k**2 + 2 * whole) + 5e-11 * self._k**3

    def bytes(self) -> float:
        return 8.0 * (5 * self._k**2 + 10 * WHOLE_TAIL_LIMIT)

    def fit(self, rng: np.random.Generator, spare_rng: np.random.Generator) -> Fit:
        problem, k, level = self.problem, self._k, self._level
        amplitudes = self._fixed_amplitudes if self._sparse else self._dense_amplitudes(rng)
        freedom = float(self._tail_size - problem.n)

        # On the span, W⁻¹ = (LLᵀ)⁻¹. Dividing by L leaves a ridge regression with penalty ℓ.
        L, data = self._draw_span(amplitudes, rng)
        data = blas.dtrsm(1.0, L, data, lower=True, overwrite_b=True)
        ridge = NarrowRidge(data[:, 1:], self._column_eigenvalues, level)
        weights, classification = ridge.solve(data[:, 0])
        regression_weights, error = ridge.solve_noiseless(amplitudes)

        on_span = blas.dtrsv(L, weights, lower=True, trans=True)
        # Twice a gamma is a χ², and unlike NumPy's χ² it allows zero degrees of freedom.
        off_span = 2 * rng.standard_gamma((problem.n - k - 1) / 2) / rng.chisquare(freedom + k + 2)
        dual_norm = math.sqrt(on_span.dot(on_span) * (1 + off_span))

        # The tail's two coefficient vectors have the lengths and angle of ℓ times the weights.
        length = math.sqrt(weights.dot(weights))
        along = weights.dot(regression_weights) / length
        across = regression_weights - along / length * weights
        tail = level * np.array([[length, 0], [along, math.sqrt(across.dot(across))]])
        indices, eigenvalues = self._explicit, self._column_eigenvalues[: len(self._explicit)]
        if self._sparse:
            extremes = len(problem.support) + _SPARE_EXTREMES
            positions, frame = random_frame(self._tail_size, extremes, rng)
            tail = tail @ frame
            skipped = self._tail_before_explicit.searchsorted(positions, side="right")
            indices = np.concatenate([indices, as_indices(positions, problem.d) + skipped])
            eigenvalues = np.concatenate([eigenvalues, np.full(len(positions), level)])

        whitened = np.zeros((3, k + tail.shape[1]))
        whitened[0, :k], whitened[1, :k], whitened[2, :k] = amplitudes, classification, error
        whitened[1:, k:] = tail
        return Fit(
            problem, self.name, indices, eigenvalues, self._support, dual_norm, spare_rng, whitened
        )

    def _draw_span(self, amplitudes: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Bartlett's factor L, and the class labels beside Z, in a basis of their span."""
        n, k = self.problem.n, self._k
        # One square of normals serves both: L reads below its diagonal, and the data above.
        L = rng.standard_normal((k + 1, k + 1)).T
        data = L * self._above_diagonal
        chis = np.sqrt(rng.chisquare(self._degrees_of_freedom))
        L.T.reshape(-1)[:: k + 2] = chis[: k + 1]
        data.T.reshape(-1)[2 * (k + 2) :: k + 2] = chis[k + 1 :]

        squares, agreement = _label_statistics(n, self.problem.label_noise, rng)
        data[0, 0] = math.sqrt(n)
        data[0, 1] = agreement / math.sqrt(n)
        data[1, 1] = math.sqrt(max(squares - agreement**2 / n, 0))

        # So far column 1 is Za/ψ. Reflect the first axis onto the signal to get Z itself.
        mirror = amplitudes / math.sqrt(amplitudes.dot(amplitudes))
        sign = math.copysign(1, mirror[0])
        mirror[0] += sign
        Z = data[:, 1:]
        Z[:2, 0] *= -sign
        blas.dger(-1 / abs(mirror[0]), Z @ mirror, mirror, a=Z, overwrite_a=True)
        return L, data

    def _dense_amplitudes(self, rng: np.random.Generator) -> Floats:
        signal: Any = self.problem.signal
        explicit, d = self._explicit, self.problem.d
        amplitudes = signal.draw(explicit, self._column_eigenvalues[:-1], d, rng)
        return np.append(amplitudes, signal.draw_norm_outside(explicit, self._level, d, rng))

    @cached_property
    def _fixed_amplitudes(self) -> Floats:
        signal: Any = self.problem.signal
        return _shared(signal.draw(self._explicit, self._column_eigenvalues, self.problem.d, None))

    @cached_property
    def _explicit(self) -> Indices:
        spectrum: Any = self.problem.spectrum
        return _shared(np.union1d(spectrum.indices_other_than(self._level), self.problem.support))

    @cached_property
    def _column_eigenvalues(self) -> Floats:
        eigenvalues = np.full(self._k, self._level)
        eigenvalues[: len(self._explicit)] = self.problem.spectrum.diagonal(self._explicit)
        return _shared(eigenvalues)

    @cached_property
    def _support(self) -> Indices:
        return _shared(self._explicit.searchsorted(self.problem.support))

    @cached_property
    def _tail_before_explicit(self) -> Indices:
        return self._explicit - np.arange(len(self._explicit))

    @cached_property
    def _above_diagonal(self) -> Floats:
        return np.tri(self._k + 1, k=-1).T

    @cached_property
    def _degrees_of_freedom(self) -> Floats:
        """For the diagonal of L, then of the columns of Z that the labels do not involve."""
        n, k = self.problem.n, self._k
        of_tail = float(self._tail_size - n + k + 1) - np.arange(k + 1)
        return np.concatenate([of_tail, float(n - 2) - np.arange(k - 1)])


def _label_statistics(n: int, label_noise: float, rng: np.random.Generator) -> tuple[float, float]:
    """‖g‖² and ŷᵀg, for n standard normals g and their noisy signs ŷ."""
    flipped = int(rng.binomial(n, label_noise)) if label_noise else 0
    squares = agreement = 0.0
    for sign, count in ((-1, flipped), (1, n - flipped)):
        for start in range(0, count, _CHUNK):
            g = rng.standard_normal(min(_CHUNK, count - start))
            squares += g.dot(g)
            agreement += sign * blas.dasum(g)
    return squares, agreement


def _shared(array: Indices) -> Indices:
    array.flags.writeable = False
    return array
