"""One fit of one method, or of all three with their weighted average."""

from typing import NamedTuple

import numpy as np

from taskshift.estimators.baseline import fit_ridge
from taskshift.estimators.paper import SupportSize, fit_paper
from taskshift.estimators.recalibration import fit_recalibration
from taskshift.estimators.selection import weights
from taskshift.estimators.training import Training
from taskshift.model.arrays import Floats, Indices

METHODS = ("auto", "paper", "recalibration", "ridge")


class Average(NamedTuple):
    """The methods fitted, in the reader's units, with a row of ``coefficients`` for each."""

    names: list[str]
    weights: Floats
    coefficients: Floats
    intercepts: Floats
    support: Indices | None
    plus_is_high: bool | None


def fit_average(X: Floats, y: Floats, signs: Floats | None, method: str, t: SupportSize) -> Average:
    """Fit ``method``. Any but "auto" is an average of one."""
    data = Training(X, y, signs)
    estimates, support, plus_is_high = {}, None, None
    if method in ("auto", "paper"):
        estimates["paper"], chosen = fit_paper(data, t)
        support = data.standardisation.columns(chosen)
    if method != "ridge":
        recalibrated, plus_is_high = fit_recalibration(data)
        if method != "paper":
            estimates["recalibration"] = recalibrated
    if method in ("auto", "ridge"):
        estimates["ridge"] = fit_ridge(data)
    shares = weights(np.array([e.error for e in estimates.values()]), len(data.held_out))
    coefficients, intercepts = zip(*map(data.restore, estimates.values()), strict=True)
    return Average(
        list(estimates), shares, np.array(coefficients), np.array(intercepts), support, plus_is_high
    )
