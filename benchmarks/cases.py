"""What is timed. A case sets itself up, and returns the call to time."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import cho_factor, cho_solve

import taskshift as ts

Call: TypeAlias = Callable[[], Any]

SIGNAL = ts.SparseSignal([0, 1], [1.0, -0.5])
WIDE = (2000, 50_000)


def plain_numpy(covariance: Any, n: int) -> Call:
    """The baseline: draw X, form XXᵀ, and solve for both label vectors with one factorisation."""
    eigenvalues, rng = covariance.at(n).diagonal(), np.random.default_rng(0)
    theta = np.zeros(len(eigenvalues))
    theta[:2] = SIGNAL.amplitudes / np.sqrt(eigenvalues[:2])

    def trial() -> Any:
        X = rng.standard_normal((n, len(eigenvalues)))
        X *= np.sqrt(eigenvalues)
        y = X[:, :2] @ theta[:2]
        weights = cho_solve(cho_factor(X @ X.T), np.column_stack([np.sign(y), y]))
        return (weights.T @ X - theta) ** 2 @ eigenvalues

    return trial


def simulate(covariance: Any, n: int, trials: int, engine: str = "auto") -> Call:
    return lambda: ts.simulate(ts.Problem(covariance, SIGNAL, n), trials, rng=0, engine=engine)


def draw_normals(n: int) -> Call:
    """In cache-sized pieces, which is faster than one array."""
    rng, piece = np.random.default_rng(0), np.empty(50_000)
    return lambda: [rng.standard_normal(out=piece) for _ in range(n // len(piece))]


def predict(covariance: Any) -> Call:
    return lambda: ts.predict(ts.Problem(covariance, SIGNAL, 10**12))


def authors_sweep() -> Call:
    spiked = ts.Spiked(1.5, 0.5, 0.25)
    return lambda: ts.sweep([ts.Problem(spiked, SIGNAL, n) for n in range(100, 2501, 50)], 10)


def fit(baseline: bool) -> Call:
    from sklearn.linear_model import RidgeClassifierCV

    from taskshift.estimators import TaskShiftRegressor

    X = np.random.default_rng(0).standard_normal(WIDE)
    truth = X[:, 0] - X[:, 1] / 2
    y = np.where(np.arange(len(X)) < 20, truth, np.nan)
    if baseline:
        return lambda: RidgeClassifierCV().fit(X, truth > 0)
    return lambda: TaskShiftRegressor().fit(X, y, truth > 0)
