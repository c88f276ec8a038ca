"""Print the tables of docs/benchmarks.md. Run it on a quiet machine with 5 GB free."""

import math
import os
from typing import Any

import taskshift as ts
from benchmarks import cases
from benchmarks.timing import Cost, measure

SPIKED, DECAY = ts.Spiked(1.5, 0.4, 0.5), ts.PolynomialDecay(1.5, 0.5)


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def text(cost: Cost) -> str:
    time = f"{cost.seconds:.3g} s" if cost.seconds >= 1 else f"{1000 * cost.seconds:.3g} ms"
    return f"{time}, {cost.megabytes:,.0f} MB"


def per_trial(covariance: Any, n: int, trials: int, engine: str = "auto") -> Cost:
    cost = measure(cases.simulate, covariance, n, trials, engine)
    return cost._replace(seconds=cost.seconds / trials)


def headline() -> None:
    heading("Case", "taskshift", "Baseline", "Ratio")
    for covariance, trials in [(SPIKED, 5000), (DECAY, 50)]:
        ours, plain = (
            per_trial(covariance, 2500, trials),
            measure(cases.plain_numpy, covariance, 2500),
        )
        ratio = f"{plain.seconds / ours.seconds:,.0f}× faster"
        row(f"{covariance}, n = 2500", text(ours), f"plain NumPy: {text(plain)}", ratio)
    huge = ts.Spiked(2, 0.25, 0.25)
    ours, normals = per_trial(huge, 10**8, 1), measure(cases.draw_normals, 10**8)
    ratio = f"{ours.seconds / normals.seconds:.2f}× the time"
    row(f"{huge}, n = 10⁸", text(ours), f"n normals: {text(normals)}", ratio)
    row(f"{DECAY}, n = 40,000", text(per_trial(DECAY, 40_000, 1)), "", "")
    families = [SPIKED, ts.Isotropic(3), DECAY, ts.PolynomialDecay(3, 1, 2)]
    slowest = max(measure(cases.predict, covariance) for covariance in families)
    row("`predict` at n = 10¹², slowest of four covariances", text(slowest), "", "")
    row("The authors' default sweep, whole", text(measure(cases.authors_sweep, repeats=1)), "", "")
    ours, ridge = measure(cases.fit, False), measure(cases.fit, True)
    ratio = (
        f"{ours.seconds / ridge.seconds:.2f}× the time; "
        f"{ours.megabytes / (8e-6 * math.prod(cases.WIDE)):.2f}× the memory of X, X included"
    )
    row("Estimator, 2000 × 50,000", text(ours), f"`RidgeClassifierCV`: {text(ridge)}", ratio)
    print(f"\nThe baseline ran on {os.cpu_count()} cores, with {plain.blas}.")


def growth() -> None:
    heading("n", "d", "plain NumPy", "`dense`", "`lazy`", "`reduced`")
    for n, d in [(250, 10**4), (1000, 10**4), (4000, 10**4), (250, 10**5), (250, 10**6)]:
        spectrum = ts.Spectrum([d / 50, 1], [10, d - 10])
        trials = {"dense": 1, "lazy": 3, "reduced": 1000}
        engines = (per_trial(spectrum, n, count, engine) for engine, count in trials.items())
        row(n, f"{d:,}", text(measure(cases.plain_numpy, spectrum, n)), *map(text, engines))


if __name__ == "__main__":
    headline()
    growth()
