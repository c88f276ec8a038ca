"""Cross-validation when most of y is NaN."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold
from sklearn.utils import _safe_indexing, check_random_state

from taskshift.estimators.inputs import read_measurements, require_measurements, require_same_rows
from taskshift.model.arrays import Indices


class MeasuredKFold(KFold):  # type: ignore[misc]
    """K folds that share the measured rows evenly, and the other rows too.

    Parameters
    ----------
    n_splits : int, default=5
    shuffle : bool, default=False
        Whether to shuffle the rows before dealing them to the folds in turn.
    random_state : int, optional

    Examples
    --------
    >>> import numpy as np
    >>> from taskshift.estimators import MeasuredKFold
    >>> y = [1.5, 2.5, np.nan, np.nan, np.nan, np.nan]
    >>> [test.tolist() for _, test in MeasuredKFold(2).split(np.eye(6), y)]
    [[0, 2, 4], [1, 3, 5]]
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Indices, Indices]]:
        """Yield the training rows and the test rows of each fold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            NaN where nothing was measured.
        groups : None
            Not supported.

        Yields
        ------
        train, test : ndarray of int
        """
        if groups is not None:
            raise ValueError("MeasuredKFold cannot keep groups together, so groups must be None")
        require_same_rows(X=X, y=y)
        y = read_measurements(y)
        require_measurements(y, self.n_splits, f"n_splits={self.n_splits}")
        rows = np.arange(len(y))
        if self.shuffle:
            check_random_state(self.random_state).shuffle(rows)
        folds = np.empty_like(rows)
        folds[rows[np.argsort(np.isnan(y[rows]), kind="stable")]] = (
            np.arange(len(y)) % self.n_splits
        )
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def measured_scorer(scoring: Any = "r2") -> Callable[[Any, Any, Any], float]:
    """A scikit-learn scorer that skips the rows where ``y`` is NaN.

    Parameters
    ----------
    scoring : str or callable, default="r2"
        Any scikit-learn scorer, or its name. With a handful of measured rows in a fold R² is
        erratic, and ``"neg_mean_squared_error"`` is the better choice.

    Returns
    -------
    callable
        For the ``scoring`` argument of ``cross_val_score`` and ``GridSearchCV``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.model_selection import cross_val_score
    >>> from taskshift.estimators import MeasuredKFold, TaskShiftRegressor, measured_scorer
    >>> X = np.random.default_rng(0).normal(size=(200, 500))
    >>> y = np.where(np.arange(200) < 20, X[:, 0], np.nan)
    >>> scores = cross_val_score(
    ...     TaskShiftRegressor(), X, y, params={"labels": X[:, 0] > 0},
    ...     cv=MeasuredKFold(4), scoring=measured_scorer("r2"),
    ... )
    >>> scores.round(2).tolist()
    [1.0, 1.0, 1.0, 1.0]
    """
    return partial(_score_measured_rows, get_scorer(scoring))


def _score_measured_rows(scorer: Any, estimator: Any, X: Any, y: Any) -> float:
    require_same_rows(X=X, y=y)
    y = read_measurements(y)
    require_measurements(y, 1, "scoring")
    rows = np.flatnonzero(~np.isnan(y))
    return float(scorer(estimator, _safe_indexing(X, rows), y[rows]))
