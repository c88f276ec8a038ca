"""Section 3.2 and Appendix D: bias, task-shift error and the traces behind them."""

import math

import numpy as np

from taskshift.model.arrays import Floats
from taskshift.model.problem import Problem
from taskshift.theory.sparse import finite_k_star, sparse_signal, survival_limit


def squared_strength(problem: Problem) -> float:
    """E ψ²."""
    return float(problem.signal.energy(problem.spectrum).energies.sum())


def risk_range(bias: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """Lemma 10, repaired: the risk lies between (√bias ∓ √shift)²."""
    return (np.sqrt(bias) - np.sqrt(shift)) ** 2, (np.sqrt(bias) + np.sqrt(shift)) ** 2


def cross_term_limit(problem: Problem, b: Floats) -> float:
    """The limit of risk − bias − shift, which Lemma 10 takes to be 0, for a sparse signal."""
    kept = 1 - 1 / (1 + np.asarray(b, dtype=float))
    squares = np.square(sparse_signal(problem).amplitudes)
    return float(2 * squares @ ((kept - 1) * (survival_limit(problem, b) - kept)))


def bias_upper_bound(problem: Problem) -> float:
    """Lemma 11: ‖Σ‖ ‖θ*‖² max(√(r₀/n), r₀/n)."""
    values, energies = problem.signal.energy(problem.spectrum)
    ratio = problem.spectrum.effective_ranks(0).r / problem.n
    largest = problem.spectrum.levels().values[0]
    return float(largest * np.sum(energies / values) * max(math.sqrt(ratio), ratio))


def bias_lower_bound(problem: Problem, skip: int) -> float:
    """Lemma 11: Σ a_j²/(1 + nλ_j/T)², where T sums all but the ``skip`` largest eigenvalues.

    The paper prints ``skip=0``. The repair is k*.
    """
    values, energies = problem.signal.energy(problem.spectrum)
    return float(energies @ (1 + problem.n * values / problem.spectrum.tail_sum(skip)) ** -2)


def variance_rate(problem: Problem) -> float:
    """Lemma 20: the order of Tr C is k*/n + n/R_k*."""
    k_star = finite_k_star(problem)
    return k_star / problem.n + problem.n / problem.spectrum.effective_ranks(k_star).R


def trace_rate(problem: Problem) -> float:
    """Lemma 21: the order of Tr(CXXᵀ) is the top k* eigenvalues, plus n/R_k* of the rest."""
    k_star, spectrum = finite_k_star(problem), problem.spectrum
    tail = spectrum.tail_sum(k_star)
    return spectrum.trace - tail + problem.n / spectrum.effective_ranks(k_star).R * tail


def shift_upper_bound(problem: Problem) -> float:
    """Theorem 12, repaired: n (k*/n + n/R_k*) (1 + ψ²). The paper prints ψ² for 1 + ψ²."""
    return problem.n * variance_rate(problem) * (1 + squared_strength(problem))
