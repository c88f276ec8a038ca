"""One instance of the paper's setting."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from taskshift.model.arrays import Indices, as_indices
from taskshift.model.covariances import Covariance
from taskshift.model.signals import Signal, SparseSignal
from taskshift.model.spectrum import BaseSpectrum
from taskshift.model.validation import instance, real, settle, whole


@dataclass(frozen=True)
class Problem:
    """``n`` examples x ~ N(0, Σ), with regression label xᵀθ* and its sign as the class.

    Parameters
    ----------
    covariance : Spiked, PolynomialDecay, Isotropic or Spectrum
        Must have more than ``n`` dimensions.
    signal : SparseSignal, RademacherSignal or GaussianSignal
    n : int
        The number of training examples, at least 2.
    label_noise : float
        The probability that a class label is flipped, from 0 to 1/2.

    Examples
    --------
    >>> import taskshift as ts
    >>> problem = ts.Problem(ts.Spiked(1.5, 0.3, 0.5), ts.SparseSignal([0], [1.0]), n=2500)
    >>> problem.d, problem.spectrum.k_star(problem.n)
    (125000, 50)
    """

    covariance: Covariance
    signal: Signal
    n: int
    label_noise: float = 0.0

    def __post_init__(self) -> None:
        instance(
            "covariance",
            self.covariance,
            Covariance,
            "a Spiked, PolynomialDecay, Isotropic or Spectrum",
        )
        instance(
            "signal", self.signal, Signal, "a SparseSignal, RademacherSignal or GaussianSignal"
        )
        noise = real("label_noise", self.label_noise, "from 0 to 0.5", lambda x: 0 <= x <= 0.5)
        settle(self, n=whole("n", self.n, 2), label_noise=noise)
        if self.d <= self.n:
            raise ValueError(
                f"the dimension d must exceed n for the model to be overparameterized, "
                f"got d = {self.d} and n = {self.n}"
            )
        self.signal.energy(self.spectrum)  # raises if the signal does not fit in d dimensions

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves out the cached properties, so that equal problems pickle alike.
        return Problem, (self.covariance, self.signal, self.n, self.label_noise)

    @cached_property
    def spectrum(self) -> BaseSpectrum:
        """The covariance's spectrum at this ``n``."""
        return self.covariance.at(self.n)

    @property
    def d(self) -> int:
        """The dimension."""
        return self.spectrum.d

    @cached_property
    def support(self) -> Indices:
        """A sparse signal's indices from 0, in the order given. Empty for a dense signal."""
        signal, d = self.signal, self.d
        indices = signal.indices(d) if isinstance(signal, SparseSignal) else as_indices([], d)
        indices.flags.writeable = False
        return indices
