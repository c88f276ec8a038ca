"""Algorithm 2's least squares, with an intercept."""

import numpy as np

from taskshift.methods.refitting import least_squares
from taskshift.methods.ridge_path import RANK_TOLERANCE
from taskshift.model.arrays import Floats


def refit(columns: Floats, y: Floats) -> tuple[Floats, float]:
    """The least-norm slopes and the intercept. Columns may be constant or dependent."""
    centre = columns.mean(axis=0)
    centred = columns - centre
    # Directions that vary only by rounding would get huge slopes.
    _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
    basis = directions[spreads > RANK_TOLERANCE * np.linalg.norm(columns)].T
    slopes = basis @ least_squares(centred @ basis, y - y.mean(), np.arange(basis.shape[1]))
    return slopes, float(y.mean() - centre @ slopes)
