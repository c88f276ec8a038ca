"""Ridge regression with an intercept, for any shape and rank of X and any penalty from zero up."""

import numpy as np
from scipy.linalg import eigh

from taskshift.model.arrays import Floats, Indices

# Singular values below this share of the largest count as zero. It lies above float32's rounding,
# so that columns which depend on each other still do after a trip through float32.
RANK_TOLERANCE = 1e-5
# A leverage this close to 1 is 1: no other row says anything in that row's own direction.
_LEVERAGE_TOLERANCE = 1e-7


class RidgePath:
    """Minimises ‖y − b − Xθ‖² + penalty·‖θ‖². Penalty zero gives the least-norm solution.

    Solutions are dual weights w, which sum to zero, with θ = Xᵀw. One eigendecomposition of the
    smaller of XXᵀ and XᵀX serves every penalty and every row left out.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        self.eigenvalues, self._basis = principal_components(X)
        centred = y - y.mean()
        self._coordinates = self._basis.T @ centred
        self._squares = self._basis**2
        # What no θ can fit, and one minus each row's leverage without a penalty.
        self._misfit = centred - self._basis @ self._coordinates
        self._slack = 1 - 1 / len(y) - self._squares.sum(axis=1)

    def penalties(self) -> Floats:
        """A grid from nearly no fit down to nearly no penalty."""
        typical = self.eigenvalues.mean() if len(self.eigenvalues) else 1.0
        return np.asarray(typical * np.logspace(3, -6, 37))

    def dual_weights(self, penalty: float) -> Floats:
        """w, from all the rows."""
        return np.asarray(self._basis @ (self._coordinates / (self.eigenvalues + penalty)))

    def held_out_residuals(self, penalty: float) -> Floats:
        """For each row, y minus the prediction of the fit to all the other rows."""
        weights = self.dual_weights(penalty)
        diagonal = self._squares @ (1 / (self.eigenvalues + penalty))
        # Where the slack is zero so is the misfit, and the penalty cancels, even at zero.
        tight = self._slack < _LEVERAGE_TOLERANCE
        above = np.where(tight, weights, self._misfit + penalty * weights)
        return above / np.where(tight, diagonal, self._slack + penalty * diagonal)

    def held_out_dual_weights(self, penalty: float, rows: Indices) -> Floats:
        """For each of ``rows``, the w that gives the θ of the fit to all the other rows.

        Leaving a row out is the same as replacing its y by its held-out prediction.
        """
        influence = (self._basis[rows] / (self.eigenvalues + penalty)) @ self._basis.T
        return self.dual_weights(penalty) - self.held_out_residuals(penalty)[rows, None] * influence


def principal_components(X: Floats) -> tuple[Floats, Floats]:
    """The non-zero squared singular values of the centred X, and their left singular vectors."""
    n, d = X.shape
    gram = X @ X.T if d >= n else X.T @ X
    size = gram.diagonal().max(initial=0)
    # Centring the product saves a copy of X.
    if d >= n:
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    else:
        centre = X.mean(axis=0)
        gram -= n * np.outer(centre, centre)
    values, vectors = eigh(gram, overwrite_a=True, driver="evd")
    kept = values > RANK_TOLERANCE**2 * values.max(initial=size)
    values, vectors = values[kept], vectors[:, kept]
    if d < n:
        vectors = X @ (vectors / np.sqrt(values))
    vectors -= vectors.mean(axis=0)
    return values, vectors
