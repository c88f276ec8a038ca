"""The finite-n prediction: a heuristic with no free constant, tested and not proved.

Interpolation acts like ridge regression with penalty κ, and class labels act like μ times the
regression labels plus independent noise of variance ω.
"""

import math
from dataclasses import dataclass

import numpy as np

from taskshift.model.arrays import Floats
from taskshift.model.problem import Problem
from taskshift.model.signals import SparseSignal
from taskshift.model.spectrum import BaseSpectrum
from taskshift.model.validation import instance
from taskshift.theory.labels import attenuation, residual_variance


@dataclass(frozen=True)
class Prediction:
    """What :func:`predict` returns.

    Attributes
    ----------
    risk, bias, task_shift_error : float
        As in :class:`Trials`.
    survival : ndarray or None
        One value for each index of a sparse signal's support.
    contamination : float or None
        For a sparse signal.
    """

    risk: float
    bias: float
    task_shift_error: float
    survival: Floats | None
    contamination: float | None


@dataclass(frozen=True)
class Shrinkage:
    """The part of the prediction that does not depend on the signal."""

    kappa: float
    squared_sum: float  # Σ s_j², with s_j = λ_j/(λ_j + κ)
    noise_gain: float  # τ = γ/(1 − γ) with γ = Σ s_j²/n; predicts Tr C
    retained_trace: float  # Σ λ_j s_j; predicts Tr(CXXᵀ)


def shrinkage(spectrum: BaseSpectrum, n: int) -> Shrinkage:
    """Solve for κ and take the sums over the spectrum."""
    kappa = spectrum.kappa(n)
    values, weights = spectrum.levels()
    kept, lost = values / (values + kappa), kappa / (values + kappa)
    squared_sum = float(weights @ kept**2)
    # n − Σ s_j² is Σ s_j(1 − s_j), which does not cancel.
    noise_gain = squared_sum / float(weights @ (kept * lost))
    return Shrinkage(kappa, squared_sum, noise_gain, float(weights @ (values * kept)))


def predict(problem: Problem) -> Prediction:
    """Predict the means of :func:`simulate` without sampling, at any n.

    The formulas are a heuristic. They are within a few percent on the paper's ensembles from
    n = 100, and can be 30% off when d − n is tiny or a spike's length is near n. For a random
    signal they assume that its strength concentrates.

    Parameters
    ----------
    problem : Problem

    Returns
    -------
    Prediction

    Examples
    --------
    >>> import taskshift as ts
    >>> problem = ts.Problem(ts.Spiked(2, 0.25, 0.25), ts.SparseSignal([0], [2.0]), n=10**12)
    >>> round(ts.predict(problem).risk, 3)  # Corollary 9: (2 − √(2/π))²
    1.445
    """
    instance("problem", problem, Problem, "a Problem")
    ridge = shrinkage(problem.spectrum, problem.n)
    gain = ridge.noise_gain
    values, energies = problem.signal.energy(problem.spectrum)
    kept, lost = values / (values + ridge.kappa), ridge.kappa / (values + ridge.kappa)
    slope = attenuation(math.sqrt(energies.sum()), problem.label_noise)
    noise = residual_variance(problem.label_noise)

    missed = float(energies @ lost**2)
    fitted = float(energies @ kept**2) + gain * missed
    variance = gain * (slope**2 * missed + noise)
    survival, contamination = None, None
    if isinstance(problem.signal, SparseSignal):
        survival = slope * kept
        contamination = math.sqrt(variance * max(0, 1 - np.sum(kept**2) / ridge.squared_sum))
    return Prediction(
        risk=float(energies @ (slope * kept - 1) ** 2) + variance,
        bias=missed * (1 + gain),
        task_shift_error=(slope - 1) ** 2 * fitted + gain * noise,
        survival=survival,
        contamination=contamination,
    )
