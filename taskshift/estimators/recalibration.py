"""``method="recalibration"``: the labels give a direction, and the measurements its scale."""

import numpy as np

from taskshift.estimators.refit import refit
from taskshift.estimators.selection import choose
from taskshift.estimators.training import Estimate, Training
from taskshift.model.arrays import Floats


def fit_recalibration(data: Training) -> tuple[Estimate, bool]:
    """A line from a ridge classifier's score to y, and whether the class coded +1 is the high one.

    The penalty is chosen on the labels, of which there are many.
    """
    penalties = data.classifiers.penalties()
    residuals = np.column_stack([data.classifiers.held_out_residuals(p) for p in penalties])
    best = choose(residuals)
    direction = data.classifiers.dual_weights(penalties[best]) @ data.labelled
    offset = float(data.labelled.mean(axis=0) @ direction)

    # A labelled row gets the score of the classifier that never saw it, less that classifier's
    # mean label: the mean of the other labels would give this row's own away.
    n, both = len(data.signs), data.overlap
    held_out_scores = data.signs - residuals[:, best] - (data.signs.sum() - data.signs) / (n - 1)
    scores = np.concatenate(
        [held_out_scores[n - both :], data.measured[both:] @ direction - offset]
    )
    scores = np.round(scores, 12)  # a classifier that learned nothing scores exactly zero
    # Which class is high shows in a row's label and, if less clearly, in its score.
    evidence = scores.copy()
    evidence[:both] += data.signs[n - both :] - data.signs.mean()

    misses = []
    for row in data.held_out:
        slope, intercept = _line(*(np.delete(v, row) for v in (scores, evidence, data.y)))
        misses.append(data.y[row] - intercept - slope * scores[row])
    slope, intercept = _line(scores, evidence, data.y)
    error = float(np.mean(np.square(misses)))
    return Estimate(slope * direction, intercept - slope * offset, error), _rises(evidence, data.y)


def _line(scores: Floats, evidence: Floats, y: Floats) -> tuple[float, float]:
    """Least squares, but flat if it would fall towards the high class.

    Held-out scores of a useless classifier lean against their own labels. A slope of the wrong
    sign would turn that into a fit which no new row shares.
    """
    (slope,), intercept = refit(scores[:, None], y)
    return (slope, intercept) if (slope > 0) == _rises(evidence, y) else (0.0, float(y.mean()))


def _rises(evidence: Floats, y: Floats) -> bool:
    return bool(evidence @ (y - y.mean()) >= 0)
