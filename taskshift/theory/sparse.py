"""Section 3.1: survival, contamination and risk for a sparse signal."""

import math

import numpy as np

from taskshift.model.arrays import Floats
from taskshift.model.covariances import PolynomialDecay, Spiked
from taskshift.model.problem import Problem
from taskshift.model.signals import SparseSignal
from taskshift.model.validation import instance
from taskshift.theory.labels import attenuation


def sparse_signal(problem: Problem) -> SparseSignal:
    """The problem's signal, which Assumption 5 requires to be sparse."""
    instance("the signal", problem.signal, SparseSignal, "a SparseSignal (Assumption 5)")
    assert isinstance(problem.signal, SparseSignal)
    return problem.signal


def finite_k_star(problem: Problem) -> int:
    """k*, which Assumption 2 requires to be less than n."""
    k_star = problem.spectrum.k_star(problem.n)
    if not k_star < problem.n:
        raise ValueError(f"Assumption 2 needs k* < n, got k* = {k_star} at n = {problem.n}")
    return int(k_star)


def tail_moment(problem: Problem, power: int) -> float:
    """Σ λ_j^power outside S̄, the union of the support and the top k*."""
    k_star, spectrum = finite_k_star(problem), problem.spectrum
    values, weights = spectrum.levels(k_star)
    on_support = spectrum.diagonal(problem.support)
    return float(weights @ values**power - np.sum(on_support[on_support <= values[0]] ** power))


def survival_limit(problem: Problem, b: Floats) -> Floats:
    """Lemma 7: SU_j → μ b_j/(1 + b_j), where b_j = λ_j Tr(A₋S̄⁻¹) may be infinite."""
    kept = 1 - 1 / (1 + np.asarray(b, dtype=float))
    return np.asarray(attenuation(sparse_signal(problem).strength, problem.label_noise) * kept)


def survival_order(problem: Problem) -> Floats:
    """Lemma 7's bounds without constants: b_j is replaced by nλ_j over the tail's trace."""
    b = problem.n * problem.spectrum.diagonal(problem.support) / tail_moment(problem, 1)
    return survival_limit(problem, b)


def contamination_rate(problem: Problem) -> float:
    """√(k*/n + n/R₀(Σ₋S̄))."""
    tail_rank = tail_moment(problem, 1) ** 2 / tail_moment(problem, 2)
    return math.sqrt(finite_k_star(problem) / problem.n + problem.n / tail_rank)


def contamination_bound(problem: Problem) -> float:
    """Lemma 7: CN ≲ t √(ln n) times :func:`contamination_rate`."""
    return len(problem.support) * math.sqrt(math.log(problem.n)) * contamination_rate(problem)


def risk_from_survival(problem: Problem, survival: Floats, contamination: Floats | float) -> Floats:
    """Equation 1: L = Σ a_j² (SU_j − 1)² + CN². ``survival`` may have a row for each trial."""
    return (survival - 1) ** 2 @ np.square(sparse_signal(problem).amplitudes) + contamination**2


def risk_limit(problem: Problem, b: Floats) -> float:
    """Theorem 8: L → Σ a_j² (μ b_j/(1 + b_j) − 1)²."""
    return float(risk_from_survival(problem, survival_limit(problem, b), 0.0))


def bias_limit(problem: Problem, b: Floats) -> float:
    """The same limit for regression labels, where μ is 1: Σ a_j²/(1 + b_j)²."""
    return float(np.square(sparse_signal(problem).amplitudes) @ (1 + np.asarray(b)) ** -2.0)


def spiked_b(problem: Problem) -> Floats:
    """Corollary 9: b_j is ∞ in the spike if q < 1 − r, and otherwise 0.

    At q = 1 − r, which the corollary leaves out, it is 1 in the spike.
    """
    spiked = problem.covariance
    if not isinstance(spiked, Spiked):
        raise TypeError(f"Corollary 9 needs a Spiked covariance (Definition 3), got {spiked}")
    in_spike = math.inf if spiked.q < 1 - spiked.r else 0.0
    if math.isclose(spiked.q, 1 - spiked.r):
        in_spike = 1.0
    return np.where(problem.support < spiked.spike_length(problem.n), in_spike, 0.0)


def decay_b(problem: Problem) -> Floats:
    """Corollary 18: b_j = (1 − u) n^(1 − p(1 − u)) j^(−u), to first order."""
    decay = problem.covariance
    if not (isinstance(decay, PolynomialDecay) and decay.u < 1 and decay.v == 0):
        raise ValueError(f"Corollary 18 needs PolynomialDecay with u < 1 and v = 0, got {decay}")
    j = problem.support.astype(float) + 1
    return np.asarray((1 - decay.u) * problem.n ** (1 - decay.p * (1 - decay.u)) * j**-decay.u)


def consistent_strength(b: float) -> float:
    """The ψ at which Theorem 8's limit is 0, if every b_j equals ``b``."""
    return attenuation(1.0) * (1 - 1 / (1 + b))
