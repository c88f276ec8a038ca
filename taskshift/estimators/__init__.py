"""Task shift on your own data: many yes/no labels and a few measurements, in scikit-learn."""

from taskshift.estimators.diagnosis import Diagnosis, diagnose
from taskshift.estimators.model_selection import MeasuredKFold, measured_scorer
from taskshift.estimators.regressor import TaskShiftRegressor

__all__ = ["Diagnosis", "MeasuredKFold", "TaskShiftRegressor", "diagnose", "measured_scorer"]
