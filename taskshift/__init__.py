"""Simulate and predict task shift from classification to regression (arXiv 2502.13285)."""

from taskshift.model.covariances import Isotropic, PolynomialDecay, Spiked
from taskshift.model.problem import Problem
from taskshift.model.signals import GaussianSignal, RademacherSignal, SparseSignal
from taskshift.model.spectrum import Spectrum
from taskshift.simulation.few_shot import few_shot_risk
from taskshift.simulation.fit import Fit
from taskshift.simulation.sampling import Sample, sample
from taskshift.simulation.sweeps import sweep
from taskshift.simulation.trials import Trials, draw, simulate
from taskshift.theory.prediction import Prediction, predict

__version__ = "0.1.0"

__all__ = [
    "Fit",
    "GaussianSignal",
    "Isotropic",
    "PolynomialDecay",
    "Prediction",
    "Problem",
    "RademacherSignal",
    "Sample",
    "SparseSignal",
    "Spectrum",
    "Spiked",
    "Trials",
    "draw",
    "few_shot_risk",
    "predict",
    "sample",
    "simulate",
    "sweep",
]
