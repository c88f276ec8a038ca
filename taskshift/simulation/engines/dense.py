"""The definition: draw X and solve. The reference for the other engines."""

from functools import cached_property

import numpy as np

from taskshift.methods.interpolation import dual_weights
from taskshift.simulation.engines.base import Engine
from taskshift.simulation.engines.ridge import WideRidge
from taskshift.simulation.fit import Fit
from taskshift.simulation.sampling import sample


class Dense(Engine):
    name = "dense"

    def seconds(self) -> float:
        n, d = float(self.problem.n), float(self.problem.d)
        return 1e-4 + n * d * (1e-8 + n * (2e-11 if self._cholesky_is_safe else 1e-10))

    def bytes(self) -> float:
        n, d = float(self.problem.n), float(self.problem.d)
        return 8 * (n * d * (1 if self._cholesky_is_safe else 2) + 2 * n**2 + 10 * d)

    def fit(self, rng: np.random.Generator, spare_rng: np.random.Generator) -> Fit:
        problem = self.problem
        X, theta, regression_labels, class_labels = sample(problem, rng=rng)
        eigenvalues = problem.spectrum.diagonal()
        scales = np.sqrt(eigenvalues)
        if self._cholesky_is_safe:
            both = dual_weights(X, np.column_stack([class_labels, regression_labels])).T
            weights, (classification, regression) = both[0], both @ X * scales
            error = regression - theta * scales
        else:
            X /= scales
            solver = WideRidge(X, eigenvalues, penalty=0)
            weights, classification = solver.solve(class_labels)
            error = solver.solve_noiseless(theta * scales)[1]
        whitened = np.array([theta * scales, classification, error])
        norm = float(np.linalg.norm(weights))
        indices = np.arange(problem.d)
        return Fit(
            problem, self.name, indices, eigenvalues, problem.support, norm, spare_rng, whitened
        )

    @cached_property
    def _cholesky_is_safe(self) -> bool:
        # Forming XXᵀ squares the condition number of X, which is about √(λ_1/κ).
        spectrum = self.problem.spectrum
        return bool(spectrum.levels().values[0] < 1e4 * spectrum.kappa(self.problem.n))
