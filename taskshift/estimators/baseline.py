"""``method="ridge"``: the measured rows alone."""

import numpy as np

from taskshift.estimators.selection import choose, error_after_choosing
from taskshift.estimators.training import Estimate, Training
from taskshift.methods.ridge_path import RidgePath


def fit_ridge(data: Training) -> Estimate:
    """Ridge regression, with the penalty of least leave-one-out error."""
    path = RidgePath(data.measured, data.y)
    penalties = path.penalties()
    residuals = np.column_stack([path.held_out_residuals(p) for p in penalties])
    coefficients = path.dual_weights(penalties[choose(residuals)]) @ data.measured
    intercept = float(data.y.mean() - data.measured.mean(axis=0) @ coefficients)
    return Estimate(coefficients, intercept, error_after_choosing(residuals[data.held_out]))
