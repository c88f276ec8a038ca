"""What taking the sign does to a Gaussian label."""

import math

MEAN_ABSOLUTE_NORMAL = math.sqrt(2 / math.pi)


def attenuation(strength: float, label_noise: float = 0.0) -> float:
    """μ = (1 − 2ν)√(2/π)/ψ: the slope of the class label on the regression label."""
    return (1 - 2 * label_noise) * MEAN_ABSOLUTE_NORMAL / strength


def residual_variance(label_noise: float = 0.0) -> float:
    """ω = 1 − μ²ψ²: the variance of the class label that this slope leaves unexplained."""
    return 1 - attenuation(1.0, label_noise) ** 2
