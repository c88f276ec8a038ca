"""The reader's X, y and labels, checked and turned into arrays."""

import reprlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from taskshift.model.arrays import Floats

# A line through two rows, and a third to try it on.
FEWEST_MEASUREMENTS = 3


class Inputs(NamedTuple):
    """``y`` and ``signs`` are NaN where missing. ``classes`` are those coded +1 and −1."""

    X: Floats
    y: Floats
    signs: Floats | None
    classes: list[Any]


def read_inputs(estimator: Any, X: Any, y: Any, labels: Any) -> Inputs:
    """Check the arguments of ``fit``, and note the columns of ``X`` on the estimator."""
    require_same_rows(X=X, y=y, labels=labels)
    X, y = read_features(estimator, X, reset=True), read_measurements(y)
    require_measurements(y, FEWEST_MEASUREMENTS, "fitting")
    if labels is None:
        return Inputs(X, y, None, [])
    return Inputs(X, y, *_read_labels(labels))


def read_features(estimator: Any, X: Any, *, reset: bool) -> Floats:
    """A dense, finite matrix. Float32 is not copied here, but all arithmetic is in float64."""
    return np.asarray(validate_data(estimator, X, reset=reset, dtype=[np.float64, np.float32]))


def read_measurements(y: Any) -> Floats:
    """A vector with NaN wherever ``y`` is NaN, None, ``pandas.NA`` or masked."""
    if y is None:
        raise ValueError("task shift requires y to be passed, but the target y is None")
    column = _column("y", y)
    column = np.where(pd.isna(column), np.nan, column).tolist()
    try:
        return np.asarray(
            check_array(column, ensure_2d=False, ensure_all_finite="allow-nan", input_name="y"),
            dtype=float,
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold numbers, and NaN where not measured: {error}") from error


def require_measurements(y: Floats, fewest: int, purpose: str) -> None:
    """Refuse a ``y`` with too few rows that are not NaN."""
    m = np.count_nonzero(~np.isnan(y))
    if m < fewest:
        raise ValueError(
            f"too few measurements: {purpose} needs at least {fewest}, "
            f"but y is measured in {m} sample{'' if m == 1 else 's'} of {len(y)}"
        )


def require_same_rows(**arguments: Any) -> None:
    """Rows are matched by position, so lengths must agree, and so must pandas indexes."""
    lengths = {
        name: len(value) if isinstance(value, list | tuple) else value.shape[0]
        for name, value in arguments.items()
        if isinstance(value, list | tuple) or len(getattr(value, "shape", ())) > 0
    }
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(
            f"inconsistent numbers of samples: {found}. Give y and labels the length of X, "
            "with NaN where they are missing"
        )
    indexed = [name for name, v in arguments.items() if isinstance(v, pd.Series | pd.DataFrame)]
    for name in indexed[1:]:
        if not arguments[name].index.equals(arguments[indexed[0]].index):
            raise ValueError(
                f"{indexed[0]} and {name} have different pandas indexes. "
                f"Align them, for example with {name}.reindex({indexed[0]}.index)"
            )


def _read_labels(labels: Any) -> tuple[Floats, list[Any]]:
    # Classes are coded in order of appearance, so their names cannot change a single bit.
    codes, found = pd.factorize(_column("labels", labels))
    classes = found.tolist()
    if len(classes) != 2:
        count = "only one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise ValueError(f"labels must have two classes, got {count}: {reprlib.repr(classes)}")
    return np.where(codes < 0, np.nan, 1.0 - 2 * codes), classes


def _column(name: str, values: Any) -> Any:
    # As objects, since NumPy would turn a NaN among strings into the class "nan".
    column = np.asarray(values, dtype=object)
    if np.ma.isMaskedArray(values):
        column = np.where(np.ma.getmaskarray(values), np.nan, column)
    if column.ndim == 0 or column.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column, got shape {column.shape}")
    return column_or_1d(column, warn=name == "y")
