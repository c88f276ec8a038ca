"""``method="paper"``: the labels choose the columns, and the measurements fit them."""

from typing import Literal, TypeAlias

import numpy as np

from taskshift.estimators.refit import refit
from taskshift.estimators.selection import choose, error_after_choosing
from taskshift.estimators.training import Estimate, Training
from taskshift.methods.support import significant, top_t, z_scores
from taskshift.model.arrays import Floats, Indices
from taskshift.model.validation import whole

SupportSize: TypeAlias = int | Literal["significant"] | None

_SIZES = (*range(1, 11), 12, 14, 16, 20, 25, 32, 40, 50)


def fit_paper(data: Training, t: SupportSize) -> tuple[Estimate, Indices]:
    """Algorithms 1 and 2, and the support that they chose.

    A row is left out with its label, and the support is found again. Otherwise the columns would
    have been chosen for fitting that very row.
    """
    sizes = _sizes_to_try(data, t)
    # The first interpolator knows every label. Each of the others lacks one held-out row's.
    lacking = data.held_out[data.held_out < data.overlap] + len(data.signs) - data.overlap
    duals = np.vstack(
        [data.classifiers.dual_weights(0), data.classifiers.held_out_dual_weights(0, lacking)]
    )
    full, *partial = (
        _supports(data, coefficients, dual, sizes)
        for coefficients, dual in zip(duals @ data.labelled, duals, strict=True)
    )
    unlabelled = [full] * (len(data.held_out) - len(partial))
    residuals = np.array(
        [
            [_held_out_residual(data, row, support) for support in supports]
            for row, supports in zip(data.held_out, partial + unlabelled, strict=True)
        ]
    )
    support = full[choose(residuals)]
    coefficients = np.zeros(data.measured.shape[1])
    coefficients[support], intercept = refit(data.measured[:, support], data.y)
    return Estimate(coefficients, intercept, error_after_choosing(residuals)), support


def _sizes_to_try(data: Training, t: SupportSize) -> list[int] | None:
    """None stands for the rule that finds its own size."""
    (n, d), m = data.labelled.shape, len(data.y)
    if t is None:
        # Past m/2 columns, least squares adds more variance than the noise itself has.
        return [size for size in _SIZES if size <= min(d, m // 2)]
    if t == "significant":
        if d <= n:
            raise ValueError(
                f"t='significant' needs more distinct columns than labelled rows, got {d} and {n}"
            )
        return None
    if t > d:
        raise ValueError(f"t must be at most the {d} distinct, varying columns of X, got {t}")
    if t > m - 2:
        raise ValueError(f"too few measurements: t={t} needs at least {t + 2} to fit on, got {m}")
    return [t]


def checked_size(t: object) -> SupportSize:
    """The estimator's parameter ``t``, or an error."""
    if not isinstance(t, str):
        return None if t is None else whole("t", t, 1)
    if t != "significant":
        raise ValueError(f"t must be a whole number, None or 'significant', got {t!r}")
    return "significant"


def _supports(
    data: Training, coefficients: Floats, dual: Floats, sizes: list[int] | None
) -> list[Indices]:
    d, rank = len(coefficients), len(data.classifiers.eigenvalues)
    dual_norm = float(np.linalg.norm(dual))
    if sizes is None:
        if not dual_norm:
            return [np.arange(0)]
        # Independent standardised columns have Σ = I, where κ solves d/(1 + κ) = rank.
        return [significant(z_scores(coefficients, np.ones(d), d / rank - 1, dual_norm), d)]
    # Rounded, so that rounding error does not break ties differently in different units.
    rounded = np.round(coefficients / (dual_norm or 1), 8)
    return [top_t(rounded, size) for size in sizes]


def _held_out_residual(data: Training, row: int, support: Indices) -> float:
    columns = data.measured[:, support]
    slopes, intercept = refit(np.delete(columns, row, axis=0), np.delete(data.y, row))
    return float(data.y[row] - intercept - columns[row] @ slopes)
