"""Whether to trust a fit, judged on rows that no part of it has seen."""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from taskshift.estimators.averaging import fit_average
from taskshift.estimators.inputs import FEWEST_MEASUREMENTS, read_inputs, require_measurements
from taskshift.estimators.paper import SupportSize, checked_size
from taskshift.estimators.regressor import TaskShiftRegressor
from taskshift.estimators.standardisation import Standardisation
from taskshift.model.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_FOLDS = 20
_BASELINES = ["mean", "ridge"]
# A gain below this share of the mean squared error is no gain, however consistent.
_LEAST_GAIN = 0.05
_LEVEL = 0.05
_MEANINGS = {
    "yes": "auto beat both ridge and the mean by more than chance explains",
    "unclear": "auto beat both ridge and the mean, but chance could explain it",
    "no": "auto gained little or nothing on the better of ridge and the mean",
    "no labels": "none were given, and splitting y at its median adds no information",
}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What :func:`diagnose` returns. It prints as a table with its conclusions.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each method, and one for predicting the mean. ``rmse`` is the held-out root mean
        squared error in the units of y, ``standard_error`` is its rough uncertainty, and ``r2`` is
        the share of the mean's squared error that the method removes.
    labels_helped : {"yes", "unclear", "no", "no labels"}
        "no" if ``auto`` is not 5% below both ridge and the mean in squared error. "yes" if it is,
        and a one-sided paired t-test at 5% agrees against each.
    correlation : float
        The root mean square correlation between distinct columns, less what chance gives. The
        paper assumes 0.

    Examples
    --------
    >>> import numpy as np
    >>> from taskshift.estimators import diagnose
    >>> X = np.random.default_rng(0).normal(size=(100, 200))
    >>> y = np.where(np.arange(100) < 20, X[:, 0], np.nan)
    >>> diagnose(X, y, X[:, 0] > 0).table.index.tolist()
    ['mean', 'ridge', 'paper', 'recalibration', 'auto']
    """

    table: pd.DataFrame
    labels_helped: str
    correlation: float

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each method's error, with one standard error to each side.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default a new figure's.

        Returns
        -------
        matplotlib.axes.Axes
        """
        import matplotlib.pyplot as plt  # slow to load, and fitting does not need it

        if ax is None:
            ax = plt.subplots(figsize=(6, 2.8), layout="constrained")[1]
        table = self.table[::-1]
        ax.errorbar(table["rmse"], list(table.index), xerr=table["standard_error"], fmt="ok")
        best = table["rmse"][_BASELINES].min()
        ax.axvline(best, color="grey", linestyle="--", label="best without labels")
        ax.set_xlim(left=0)
        ax.set_xlabel("held-out RMSE ± standard error")
        ax.set_title(f"Labels helped: {self.labels_helped}. Correlation: {self.correlation:.2f}")
        ax.margins(y=0.15)
        ax.legend()
        return ax

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(float_format="{:.3g}".format), *self._conclusions()])

    def _repr_html_(self) -> str:
        conclusions = "".join(f"<p>{escape(line)}</p>" for line in self._conclusions())
        table = self.table.to_html(float_format="{:.3g}".format, border=0)
        return f"<div>{table}{conclusions}</div>"

    def _conclusions(self) -> list[str]:
        return [
            f"Labels helped: {self.labels_helped} ({_MEANINGS[self.labels_helped]}).",
            f"Typical correlation between columns: {self.correlation:.2f} (the paper assumes 0).",
        ]


def diagnose(X: Any, y: Any, labels: Any = None, *, t: SupportSize = None) -> Diagnosis:
    """Estimate each method's error, whether the labels helped, and how correlated X is.

    Each measured row is predicted by a whole new fit that has seen neither its measurement nor its
    label, so the errors include the cost of choosing t, the penalties and the weights. Past 20
    measured rows they are held out in 20 groups. It costs up to 20 fits.

    Parameters
    ----------
    X, y, labels : array-like
        As for :meth:`TaskShiftRegressor.fit`, with one more measured row.
    t : int, None or "significant", default=None
        As for :class:`TaskShiftRegressor`.

    Returns
    -------
    Diagnosis

    Examples
    --------
    >>> import numpy as np
    >>> from taskshift.estimators import diagnose
    >>> X = np.random.default_rng(0).normal(size=(200, 500))
    >>> truth = X[:, 0] - X[:, 1]
    >>> y = np.where(np.arange(200) < 20, truth, np.nan)
    >>> diagnose(X, y, labels=truth > 0).labels_helped
    'yes'
    """
    t = checked_size(t)
    X, y, signs, _ = read_inputs(TaskShiftRegressor(), X, y, labels)
    require_measurements(y, FEWEST_MEASUREMENTS + 1, "a diagnosis")
    if np.nanmin(y) == np.nanmax(y):
        raise ValueError(f"every measured y is {np.nanmin(y)}, so there are no errors to compare")
    squares = _held_out_residuals(X, y, signs, t) ** 2
    rmse = np.sqrt(squares.mean())
    table = pd.DataFrame(
        {
            "rmse": rmse,
            "standard_error": (squares.sem() / (2 * rmse)).fillna(0),  # by the delta method
            "r2": 1 - (rmse / rmse["mean"]) ** 2,
        }
    )
    return Diagnosis(table, "no labels" if signs is None else _verdict(squares), _correlation(X))


def _held_out_residuals(X: Floats, y: Floats, signs: Floats | None, t: SupportSize) -> pd.DataFrame:
    measured = np.argsort(y, kind="stable")[: np.count_nonzero(~np.isnan(y))]
    folds = []
    for fold in range(min(len(measured), _MOST_FOLDS)):
        test = measured[fold::_MOST_FOLDS]
        train = np.delete(np.arange(len(y)), test)
        fit = fit_average(X[train], y[train], None if signs is None else signs[train], "auto", t)
        each = X[test] @ fit.coefficients.T + fit.intercepts
        predictions = pd.DataFrame(each, columns=fit.names)
        predictions = predictions.assign(mean=np.nanmean(y[train]), auto=each @ fit.weights)
        folds.append(predictions.rsub(y[test], axis=0))
    return pd.concat(folds, ignore_index=True)[[*_BASELINES, "paper", "recalibration", "auto"]]


def _verdict(squares: pd.DataFrame) -> str:
    errors = squares.mean()
    # Where the baseline is exact to rounding, a smaller error is no gain either.
    least = max(_LEAST_GAIN * errors[_BASELINES].min(), 1e-6 * errors["mean"])
    gains = squares[_BASELINES].sub(squares["auto"], axis=0)
    if gains.mean().min() < least:
        return "no"
    clear = gains.mean() > stdtrit(len(gains) - 1, 1 - _LEVEL) * gains.sem()
    return "yes" if clear.all() else "unclear"


def _correlation(X: Floats) -> float:
    Z = Standardisation(X).transform(X, np.arange(len(X)))
    n, d = Z.shape
    if d == 1:
        return 0.0
    # ZZᵀ and ZᵀZ have the same sum of squares, so the smaller will do.
    squared_sum = np.sum((Z @ Z.T if d > n else Z.T @ Z) ** 2) / n**2
    mean_square, chance = (squared_sum - d) / (d * (d - 1)), 1 / (n - 1)
    return float(np.sqrt(max(0, mean_square - chance) / (1 - chance)))
