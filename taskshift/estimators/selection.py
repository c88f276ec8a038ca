"""Choosing and weighting by leave-one-out error."""

import numpy as np

from taskshift.model.arrays import Floats, Indices

# Mean squared errors of a y of range about 1 that are closer than this differ only by rounding.
_TIE = 1e-12


def choose(residuals: Floats) -> int:
    """The column of held-out residuals with the least error. Ties go to the first."""
    return int(_first_least(np.mean(residuals**2, axis=0)))


def error_after_choosing(residuals: Floats) -> float:
    """The error of choosing a column, with each row scored on the column that the others choose.

    The least of many errors is too small, and would favour the method with most to choose from.
    """
    squares = residuals**2
    chosen = _first_least((squares.sum(axis=0) - squares) / (len(squares) - 1))
    return float(squares[np.arange(len(squares)), chosen].mean())


def weights(errors: Floats, m: int) -> Floats:
    """Weights in proportion to error^(−m/4), for errors measured on ``m`` rows.

    The Gaussian likelihood of the held-out residuals is error^(−m/2). It is overconfident, since
    the residuals share their training rows and no method is the truth, so this is its square root.
    """
    errors = np.maximum(errors, _TIE)
    relative = (errors.min() / errors) ** (m / 4)
    return np.asarray(relative / relative.sum())


def _first_least(errors: Floats) -> Indices:
    return np.asarray(np.argmax(errors <= errors.min(axis=-1, keepdims=True) + _TIE, axis=-1))
