"""The standardised rows that every method learns from, and the form of a method's answer."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from taskshift.estimators.standardisation import Standardisation
from taskshift.methods.ridge_path import RidgePath
from taskshift.model.arrays import Floats

# Each row left out costs the paper's method a new support and a refit for every t.
_MOST_HELD_OUT = 100


class Estimate(NamedTuple):
    """A linear function in standard units, with its mean squared leave-one-out error."""

    coefficients: Floats
    intercept: float
    error: float


class Training:
    """Holds one standardised copy of X, of which ``labelled`` and ``measured`` are views.

    Attributes
    ----------
    labelled, signs
        The rows with a label, and their labels as ±1.
    measured, y
        The rows with a measurement, and their measurements in standard units.
    overlap
        The first ``overlap`` measured rows are the last labelled ones. The rest have no label.
    held_out
        The measured rows that are left out in turn: all, or of many an even spread over y.
    """

    def __init__(self, X: Floats, y: Floats, signs: Floats | None) -> None:
        has_y = ~np.isnan(y)
        signs = _median_split(y) if signs is None else signs
        has_sign = ~np.isnan(signs)
        kinds = (has_sign & ~has_y, has_sign & has_y, ~has_sign & has_y)
        rows = np.concatenate([np.flatnonzero(kind) for kind in kinds])
        n, m = int(has_sign.sum()), int(has_y.sum())
        if n < 2:
            raise ValueError(f"too few labels: only {n} left once measured rows are held out")
        self.standardisation = Standardisation(X)
        Z = self.standardisation.transform(X, rows)
        self.labelled, self.signs = Z[:n], signs[rows[:n]]
        self.measured, y = Z[-m:], y[rows[-m:]]
        self.overlap = n + m - len(rows)
        self._origin, self._unit = float(np.median(y)), float(np.ptp(y)) or 1.0
        self.y = (y - self._origin) / self._unit
        ranks = np.linspace(0, m - 1, min(m, _MOST_HELD_OUT)).round().astype(int)
        self.held_out = np.sort(np.argsort(y, kind="stable")[ranks])

    @cached_property
    def classifiers(self) -> RidgePath:
        """Every ridge classifier of the labels, down to the paper's interpolator."""
        return RidgePath(self.labelled, self.signs)

    def restore(self, estimate: Estimate) -> tuple[Floats, float]:
        """The coefficients and the intercept in the reader's units."""
        return self.standardisation.restore(
            estimate.coefficients * self._unit, estimate.intercept * self._unit + self._origin
        )


def _median_split(y: Floats) -> Floats:
    """Labels for the measured rows. Values at the median join the smaller side."""
    median = np.nanmedian(y)
    high = y > median if np.sum(y > median) >= np.sum(y < median) else y >= median
    return np.where(np.isnan(y), np.nan, np.where(high, 1.0, -1.0))
