"""Algorithm 2, run on a fit."""

import math

import numpy as np

from taskshift.methods.refitting import least_squares
from taskshift.methods.support import top_t
from taskshift.model.arrays import Indices
from taskshift.model.validation import real, whole
from taskshift.simulation.fit import Fit


def few_shot_risk(fit: Fit, m: int, noise: float = 1.0, selected: Indices | None = None) -> float:
    """Draw ``m`` measured examples, refit on the selected coordinates, and return the risk.

    The measurements come from the true signal, so a wrong selection is paid for.

    Parameters
    ----------
    fit : Fit
    m : int
        The number of measurements.
    noise : float
        The standard deviation σ of their noise.
    selected : array of int, optional
        Positions in ``fit.indices``. The default is Algorithm 1 with the true t.

    Returns
    -------
    float

    Examples
    --------
    >>> import taskshift as ts
    >>> problem = ts.Problem(ts.Isotropic(1.5), ts.SparseSignal([0, 1], [1, -1]), n=2500)
    >>> ts.few_shot_risk(ts.draw(problem, rng=0), m=2, noise=0) < 1e-20
    True
    """
    m = whole("m", m, 1)
    noise = real("noise", noise, "at least 0", lambda noise: noise >= 0)
    if selected is None:
        if not len(fit.support):
            raise ValueError(f"selected must be given for {fit.problem.signal}, which has no t")
        selected = top_t(fit.classification, len(fit.support))
    chosen = np.zeros(len(fit.indices), dtype=bool)
    chosen[list(selected)] = True
    theta = fit.theta
    coefficients = np.where(chosen, theta, 0.0)
    # The signal on the columns left out is independent of the others, so it acts as more noise.
    deviation = math.sqrt(noise**2 + fit.risk_of(coefficients))
    X = fit.rng.standard_normal((m, chosen.sum())) * np.sqrt(fit.eigenvalues[chosen])
    y = X @ theta[chosen] + deviation * fit.rng.standard_normal(m)
    coefficients[chosen] = least_squares(X, y, np.arange(X.shape[1]))
    return fit.risk_of(coefficients)
