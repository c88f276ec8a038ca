"""Appendix H: the concentration toolbox, with explicit constants for Gaussian vectors."""

import math

import numpy as np

from taskshift.model.arrays import Floats


def quadratic_form_deviation(eigenvalues: Floats, x: float) -> float:
    """Lemma 32: zᵀMz − Tr M exceeds 2‖M‖_F √x + 2‖M‖x with probability at most e^(−x)."""
    return float(2 * np.linalg.norm(eigenvalues) * math.sqrt(x) + 2 * np.max(eigenvalues) * x)


def norm_failure_bound(n: int, delta: float) -> float:
    """Lemma 33, repaired: P(|‖z‖²/n − 1| > δ) ≤ 2 exp(−nδ²/8)."""
    return 2 * math.exp(-n * delta**2 / 8)


def rank_after_removal(rank: float, t: int) -> float:
    """Lemma 34: removing t eigenvalues from a tail lowers its rank r by at most t."""
    return rank - t


def conditioning_limit(b: float) -> float:
    """Lemma 35's constant for a flat tail of bn columns: n‖A⁻¹‖/Tr A⁻¹ → (√b + 1)/(√b − 1)."""
    return (math.sqrt(b) + 1) / (math.sqrt(b) - 1)


def trace_ratio_bound(n: int, columns: int, c: float) -> float:
    """Lemma 36: adding ``columns`` columns keeps at least (1 − c/n)^columns of Tr A⁻¹."""
    return (1 - c / n) ** columns
