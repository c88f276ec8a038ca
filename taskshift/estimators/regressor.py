"""The scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from taskshift.estimators.averaging import METHODS, fit_average
from taskshift.estimators.inputs import (
    read_features,
    read_inputs,
    read_measurements,
    require_measurements,
    require_same_rows,
)
from taskshift.estimators.paper import SupportSize, checked_size
from taskshift.model.arrays import Floats


class TaskShiftRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Linear regression from many yes/no labels and a few measurements.

    Columns are standardised and an intercept is fitted, so units do not matter. Constant columns
    are ignored, and copies of a column count as one. :func:`diagnose` says whether to trust a fit.

    Parameters
    ----------
    method : {"auto", "paper", "recalibration", "ridge"}, default="auto"
        ``"paper"`` keeps the t columns with the largest coefficients in the least-norm fit to the
        labels, and fits them to the measurements (Algorithms 1 and 2). ``"recalibration"`` rescales
        a ridge classifier's score. ``"ridge"`` uses the measurements alone. ``"auto"`` averages
        the three, weighted by leave-one-out error.
    t : int, None or "significant", default=None
        How many columns the paper's method keeps. None chooses by leave-one-out error.
        ``"significant"`` is the known-covariance rule: it keeps the coefficients that pass
        Bonferroni's cut at 5%, and assumes independent columns, more of them than labelled rows.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        In the units of ``X`` and ``y``.
    intercept_ : float
    support_ : ndarray or None
        The columns that the paper's method kept: names if ``X`` had names, otherwise positions.
        None for ``"recalibration"`` and ``"ridge"``.
    weights_ : dict
        Each fitted method's share of the prediction.
    high_class_ : object
        The class that goes with larger ``y``. None without labels, and for ``"ridge"``.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if ``X`` had names.

    Examples
    --------
    >>> import numpy as np
    >>> from taskshift.estimators import TaskShiftRegressor
    >>> X = np.random.default_rng(0).normal(size=(300, 1000))
    >>> truth = 10 + 3 * X[:, 7] - 2 * X[:, 42]
    >>> labels = np.where(truth > 10, "pass", "fail")
    >>> y = np.where(np.arange(300) < 20, truth, np.nan)
    >>> model = TaskShiftRegressor().fit(X, y, labels)
    >>> model.support_.tolist(), model.high_class_
    ([7, 42], 'pass')
    >>> model.coef_[model.support_].round(3).tolist(), round(model.intercept_, 3)
    ([3.0, -2.0], 10.0)
    """

    # With scikit-learn's metadata routing switched on, labels arrive without being requested.
    __metadata_request__fit = {"labels": True}  # noqa: RUF012

    def __init__(self, method: str = "auto", *, t: SupportSize = None) -> None:
        self.method = method
        self.t = t

    def fit(self, X: Any, y: Any, labels: Any = None) -> Self:
        """Learn from the labels and the measurements.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense and finite.
        y : array-like of shape (n_samples,)
            NaN where nothing was measured. At least three rows must be measured.
        labels : array-like of shape (n_samples,), optional
            Two classes of any type, and NaN, None or ``pandas.NA`` where missing. Without labels
            the measured ``y`` is split at its median, which gains nothing.

        Returns
        -------
        self
        """
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {METHODS}, got {self.method!r}")
        t = checked_size(self.t)
        X, y, signs, classes = read_inputs(self, X, y, labels)
        average = fit_average(X, y, signs, self.method, t)
        self.coef_ = average.weights @ average.coefficients
        self.intercept_ = float(average.weights @ average.intercepts)
        self.weights_ = dict(zip(average.names, average.weights.tolist(), strict=True))
        names = getattr(self, "feature_names_in_", np.arange(X.shape[1]))
        self.support_ = None if average.support is None else names[average.support]
        known = classes and average.plus_is_high is not None
        self.high_class_ = classes[0 if average.plus_is_high else 1] if known else None
        return self

    def predict(self, X: Any) -> Floats:
        """Predict the measurement. New rows need no label.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self, "coef_")
        return np.asarray(read_features(self, X, reset=False) @ self.coef_ + self.intercept_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows where ``y`` is measured.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            NaN where nothing was measured.
        sample_weight : array-like of shape (n_samples,), optional

        Returns
        -------
        float
        """
        require_same_rows(X=X, y=y, sample_weight=sample_weight)
        y = read_measurements(y)
        require_measurements(y, 2, "R²")
        rows = ~np.isnan(y)
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(r2_score(y[rows], self.predict(X)[rows], sample_weight=weights))
