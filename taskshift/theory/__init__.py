"""The paper's limits, bounds and thresholds, and the finite-n prediction. Nothing here is random.

A bound is returned without its unnamed constant.
"""
