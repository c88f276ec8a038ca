"""A Gaussian matrix that is drawn only along the directions it is applied to.

The idea is from Yue M. Lu, "Householder Dice" (arXiv 2101.07464).
"""

import numpy as np

from taskshift.model.arrays import Floats


class _Side:
    """Orthonormal directions on one side of the matrix, and their images on the other."""

    def __init__(self, size: int, other_size: int) -> None:
        self.count = 0
        # Untouched pages cost no memory, so reserve enough that growing is rare.
        self._directions, self._images = np.empty((32, size)), np.empty((32, other_size))

    @property
    def directions(self) -> Floats:
        return self._directions[: self.count]

    @property
    def images(self) -> Floats:
        return self._images[: self.count]

    def absorb(self, x: Floats) -> Floats:
        """Add the part of ``x`` outside the directions, and return its coordinates in them."""
        known, length = self.directions, np.sqrt(x @ x)
        coordinates = known @ x
        if self.count == len(self._directions):
            self._directions, self._images = _doubled(self._directions), _doubled(self._images)
        # In place: at this length a temporary costs as much as the arithmetic.
        new = self._directions[self.count]
        np.matmul(-coordinates, known, out=new)
        new += x
        remainder = np.sqrt(new @ new)
        if remainder < 0.1 * length:  # cancellation has cost a digit, so orthogonalise again
            correction = known @ new
            coordinates += correction
            new -= correction @ known
            remainder = np.sqrt(new @ new)
        if remainder <= 1e-12 * length:
            return coordinates
        new /= remainder
        self.count += 1
        return np.append(coordinates, remainder)


class HiddenMatrix:
    """An n × d matrix Z of independent standard normals. T products cost O(T²(n + d))."""

    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self._left, self._right, self._rng = _Side(n, d), _Side(d, n), rng

    def times(self, x: Floats) -> Floats:
        """Zx."""
        return self._apply(x, self._right, self._left)

    def transposed_times(self, x: Floats) -> Floats:
        """Zᵀx."""
        return self._apply(x, self._left, self._right)

    def _apply(self, x: Floats, side: _Side, other: _Side) -> Floats:
        before = side.count
        coordinates = side.absorb(x)
        if side.count > before:
            # Along the other side's directions the image is already fixed. Elsewhere it is fresh.
            image = side.images[-1]
            self._rng.standard_normal(out=image)
            fixed = other.images @ side.directions[-1]
            image += (fixed - other.directions @ image) @ other.directions
        return coordinates @ side.images


def _doubled(rows: Floats) -> Floats:
    larger = np.empty((2 * len(rows), rows.shape[1]))
    larger[: len(rows)] = rows
    return larger
