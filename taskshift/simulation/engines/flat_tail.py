"""The coefficients on a flat tail: two vectors of known lengths and angle, turned at random."""

import math

import numpy as np
from scipy.special import ndtri

from taskshift.model.arrays import Floats, Indices, as_indices

WHOLE_TAIL_LIMIT = 10_000


def random_frame(size: int, extremes: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Two uniformly random orthonormal vectors in ``size`` dimensions.

    Returns the positions revealed, and a row for each vector: its coordinates there, followed by
    two for the rest. Past ``WHOLE_TAIL_LIMIT`` only the first vector's extremes are revealed.
    """
    if size <= max(WHOLE_TAIL_LIMIT, 2 * extremes):
        positions, frame = np.arange(size), np.zeros((2, size + 2))
        frame[:, :size] = rng.standard_normal((2, size))
    else:
        positions = _distinct_positions(size, extremes, rng)
        largest, rest = _largest_normals(size, extremes, rng)
        frame = rng.standard_normal((2, extremes + 2))
        np.copysign(largest, frame[0, :extremes], out=frame[0, :extremes])
        frame[0, -2], frame[0, -1] = math.sqrt(rest), 0
        frame[1, -1] = math.sqrt(rng.chisquare(float(size - extremes - 1)))
    first, second = frame
    first /= math.sqrt(first.dot(first))
    second -= first.dot(second) * first
    second /= math.sqrt(second.dot(second))
    return positions, frame


def _largest_normals(size: int, count: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """The ``count`` largest of ``size`` absolute normals, and the others' sum of squares."""
    # The smallest of many uniforms are partial sums of exponentials over their total.
    arrivals = rng.standard_exponential(count).cumsum()
    total = arrivals[-1] + rng.standard_gamma(float(size + 1 - count))
    largest = -ndtri(arrivals / (2 * total))
    # The engine's one approximation: a sum of thousands of truncated squares is taken as normal.
    x, below = float(largest[-1]), 1 - float(arrivals[-1] / total)
    density = math.exp(-x * x / 2) / math.sqrt(2 * math.pi)
    second = 1 - 2 * x * density / below
    fourth = 3 - 2 * (x**3 + 3 * x) * density / below
    others = size - count
    return largest, rng.normal(others * second, math.sqrt(others * (fourth - second**2)))


def _distinct_positions(size: int, count: int, rng: np.random.Generator) -> Indices:
    if size < 2**62:
        return rng.choice(size, count, replace=False)
    # Among this many, a repeat is rarer than a hardware fault.
    return as_indices([int.from_bytes(rng.bytes(64)) % size for _ in range(count)], size)
