"""Any spectrum without storing X: conjugate gradients against a matrix revealed on demand.

The head (the support and the large eigenvalues) is drawn explicitly. The tail's Gram matrix T is
close to its mean τI, so A = P + (T − τI), where P = head + τI is the preconditioner.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from taskshift.model.arrays import Floats, Indices
from taskshift.simulation.engines.base import Engine
from taskshift.simulation.engines.hidden_matrix import HiddenMatrix
from taskshift.simulation.engines.ridge import NarrowRidge, WideRidge
from taskshift.simulation.fit import Fit
from taskshift.simulation.sampling import noisy_signs

# Relative to the correction that the tail makes, not to the labels, so it scales with a tiny bias.
TOLERANCE = 1e-3
MAX_ITERATIONS = 200


class Lazy(Engine):
    name = "lazy"

    def seconds(self) -> float:
        n, d, k = float(self.problem.n), float(self.problem.d), self._head_size
        head = n * k * (1e-8 + 3e-11 * k) if self._is_narrow(k) else 1e-10 * n**2 * (n + k)
        return 2e-3 + 4e-7 * (d + n) + head

    def bytes(self) -> float:
        n, d, k = float(self.problem.n), float(self.problem.d), self._head_size
        return 8 * (45 * (d + n) + (n * k + k**2 if self._is_narrow(k) else 3 * n * (n + k)))

    def fit(self, rng: np.random.Generator, spare_rng: np.random.Generator) -> Fit:
        problem, (indices, eigenvalues, head, tail_eigenvalues) = self.problem, self._layout
        amplitudes = problem.signal.draw(indices, eigenvalues, problem.d, rng)
        Z = rng.standard_normal((problem.n, len(head)))
        # The head's columns of this matrix get zero weight, which spares all re-indexing.
        tail = HiddenMatrix(problem.n, problem.d, rng)
        tail_amplitudes = amplitudes.copy()
        tail_amplitudes[head] = 0
        tail_labels = tail.times(tail_amplitudes)
        labels = noisy_signs(Z @ amplitudes[head] + tail_labels, problem.label_noise, rng)

        mean = float(tail_eigenvalues.sum())
        ridge = (NarrowRidge if self._is_narrow(len(head)) else WideRidge)(
            Z, eigenvalues[head], mean
        )

        def fluctuation(w: Floats) -> Floats:
            return tail.times(tail_eigenvalues * tail.transposed_times(w)) - mean * w

        def refine(w: Floats, on_head: Floats, more_labels: Floats) -> tuple[Floats, Floats]:
            # The head's coefficients are the ridge fit to whatever the tail leaves over.
            residual = more_labels - fluctuation(w)
            step, shifted = conjugate_gradients(residual, lambda r: ridge.solve(r)[0], fluctuation)
            coefficients = tail_eigenvalues * tail.transposed_times(w + step)
            coefficients[head] = on_head + ridge.solve(residual - shifted)[1]
            return w + step, coefficients

        weights, classification = refine(*ridge.solve(labels), np.zeros(problem.n))
        error = refine(*ridge.solve_noiseless(amplitudes[head]), tail_labels)[1] - tail_amplitudes
        whitened = np.array([amplitudes, classification, error])
        norm = float(np.linalg.norm(weights))
        return Fit(
            problem, self.name, indices, eigenvalues, problem.support, norm, spare_rng, whitened
        )

    def _is_narrow(self, k: float) -> bool:
        return 4 * k <= 3 * self.problem.n and self.problem.d > 3 * self.problem.n

    @cached_property
    def _cutoff(self) -> float:
        # Σ λ/(λ + κ) = n, so fewer than 3n eigenvalues exceed κ/2.
        return self.problem.spectrum.kappa(self.problem.n) / 2

    @cached_property
    def _head_size(self) -> float:
        values, weights = self.problem.spectrum.levels()
        return float(weights[values > self._cutoff].sum()) + len(self.problem.support)

    @cached_property
    def _layout(self) -> tuple[Indices, Floats, Indices, Floats]:
        eigenvalues = self.problem.spectrum.diagonal()
        head = np.union1d(np.flatnonzero(eigenvalues > self._cutoff), self.problem.support)
        tail_eigenvalues = eigenvalues.copy()
        tail_eigenvalues[head] = 0
        indices = np.arange(self.problem.d)
        indices.flags.writeable = eigenvalues.flags.writeable = False  # every fit shares them
        return indices, eigenvalues, head, tail_eigenvalues


def conjugate_gradients(
    right: Floats, precondition: Callable[[Floats], Floats], fluctuation: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """Solve (P + E)x = right, given P⁻¹ and E. Returns x and Ex.

    P is never applied: its huge eigenvalues would magnify rounding, so P times the search
    direction is carried along instead.
    """
    x, shifted, direction, p_direction = np.zeros((4, len(right)))
    residual, previous, first = right.copy(), math.inf, None
    for _ in range(MAX_ITERATIONS):
        preconditioned = precondition(residual)
        size = float(residual @ preconditioned)
        first = size if first is None else first
        if size <= TOLERANCE**2 * first:
            return x, shifted
        direction = preconditioned + size / previous * direction
        p_direction = residual + size / previous * p_direction
        e_direction = fluctuation(direction)
        length = size / float(direction @ (p_direction + e_direction))
        x += length * direction
        shifted += length * e_direction
        residual -= length * (p_direction + e_direction)
        previous = size
    raise np.linalg.LinAlgError(
        f'the lazy engine did not converge in {MAX_ITERATIONS} iterations; use engine="dense"'
    )
