"""Many problems, in parallel, as one table."""

import math
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from taskshift.model.problem import Problem
from taskshift.model.spectrum import BaseSpectrum
from taskshift.model.validation import instance, whole
from taskshift.simulation.cache import Cache
from taskshift.simulation.engines.choice import choose_engine
from taskshift.simulation.fingerprint import code_fingerprint, fingerprint
from taskshift.simulation.sampling import Seed, generator
from taskshift.simulation.trials import (
    Columns,
    Measures,
    checked_measures,
    checked_trials,
    one_thread,
    run,
)

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_SECONDS = 0.5


class _Block(NamedTuple):
    """Some trials of one problem. Its seed depends on its place, never on who runs it."""

    problem: Problem
    engine: str
    entropy: int
    position: int
    start: int
    trials: int


def sweep(
    problems: Iterable[Problem],
    trials: int | Sequence[int] = 100,
    *,
    rng: Seed = None,
    engine: str = "auto",
    measures: Measures | None = None,
    n_jobs: int | None = None,
    cache: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> "pd.DataFrame":
    """Simulate each problem. The numbers do not depend on the workers or on the cache.

    Parameters
    ----------
    problems : iterable of Problem
    trials : int or sequence of int
        For every problem, or one count for each.
    rng, engine, measures
        As in :func:`simulate`.
    n_jobs : int, optional
        joblib's number of workers; -1 uses every core. ``joblib.parallel_config`` applies.
    cache : path, optional
        A folder where finished work is kept, so that an interrupted sweep resumes. It is
        disposable, and needs ``rng``. It cannot see files that a measure reads, or modules that a
        measure imports inside its own body.
    progress : bool, optional
        By default a bar appears after a second in terminals and notebooks, unless the
        environment variable ``TASKSHIFT_PROGRESS`` is ``0``.

    Returns
    -------
    pandas.DataFrame
        A row for each trial. ``problem`` is the position in ``problems``; then come its
        parameters, ``engine``, ``trial`` and the quantities. An array becomes several columns,
        such as ``survival_0`` and ``survival_1``.

    Examples
    --------
    >>> import taskshift as ts
    >>> signal = ts.SparseSignal([0], [1.0])
    >>> problems = [ts.Problem(ts.Spiked(1.5, 0.3, 0.5), signal, n) for n in (100, 1000)]
    >>> ts.sweep(problems, trials=20, rng=0).groupby("n").recovered.mean().tolist()
    [1.0, 1.0]
    """
    import pandas as pd  # half a second, which most programs need not spend

    instance("problems", problems, Iterable, "a list of Problem")
    measures = checked_measures(measures)
    if n_jobs is not None and (n_jobs := whole("n_jobs", n_jobs)) == 0:
        raise ValueError("n_jobs must not be 0")
    if cache is not None and rng is None:
        raise ValueError("cache needs rng: without a seed, no later sweep could reuse the results")
    blocks = list(_blocks(list(problems), trials, engine, int(generator(rng).integers(2**63))))
    for block in blocks:
        for name in measures.keys() & _parameters(block).keys():
            raise ValueError(f"measure {name!r} has the name of a parameter column; rename it")

    results: dict[int, Columns] = {}
    store, keys = None, []
    if cache is not None:
        store, code = Cache(Path(cache).expanduser()), code_fingerprint(dict(measures))
        keys = [fingerprint(code, block) for block in blocks]
        results = {i: found for i, key in enumerate(keys) if (found := store.load(key))}
    missing = {i: block for i, block in enumerate(blocks) if i not in results}
    with _progress_bar(sum(block.trials for block in missing.values()), progress) as bar:
        for i, columns in _compute(missing, measures, n_jobs):
            results[i] = columns
            if store is not None:
                store.store(keys[i], columns)
            bar.update(blocks[i].trials)
    tables = [pd.DataFrame(_flat(block, results[i])) for i, block in enumerate(blocks)]
    return pd.concat(tables, ignore_index=True)


def _blocks(problems: list[Problem], trials: Any, engine: str, entropy: int) -> Iterator[_Block]:
    if not problems:
        raise ValueError("problems must not be empty")
    counts = list(trials) if np.iterable(trials) else [trials] * len(problems)
    if len(counts) != len(problems):
        raise ValueError(f"trials has {len(counts)} counts for {len(problems)} problems")
    for position, problem in enumerate(problems):
        chosen, count = choose_engine(problem, engine), checked_trials(counts[position])
        size = math.ceil(_BLOCK_SECONDS / chosen.seconds())
        for start in range(0, count, size):
            yield _Block(problem, chosen.name, entropy, position, start, min(size, count - start))


def _compute(
    blocks: dict[int, _Block], measures: Measures, n_jobs: int | None
) -> Iterator[tuple[int, Columns]]:
    from joblib import Parallel, delayed

    # Held here as well, because workers that are threads share one BLAS.
    with one_thread():
        yield from Parallel(n_jobs=n_jobs, return_as="generator_unordered")(
            delayed(_run_block)(i, block, measures) for i, block in blocks.items()
        )


def _run_block(i: int, block: _Block, measures: Measures) -> tuple[int, Columns]:
    rng = np.random.default_rng([block.entropy, block.position, block.start])
    return i, run(choose_engine(block.problem, block.engine), block.trials, rng, measures)


def _progress_bar(total: int, progress: bool | None) -> Any:
    with warnings.catch_warnings(action="ignore"):  # without ipywidgets, tqdm warns and uses text
        from tqdm.auto import tqdm

    delay = 0 if progress else 1
    if progress is None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        watched = sys.stderr.isatty() or hasattr(shell, "kernel")
        progress = watched and os.environ.get("TASKSHIFT_PROGRESS") != "0"
    return tqdm(total=total, unit="trial", disable=not progress, delay=delay, leave=False)


def _parameters(block: _Block) -> dict[str, Any]:
    problem, covariance = block.problem, block.problem.covariance
    return {
        "problem": block.position,
        "covariance": repr(covariance),
        **({} if isinstance(covariance, BaseSpectrum) else asdict(covariance)),
        "signal": repr(problem.signal),
        "n": problem.n,
        "d": problem.d if problem.d < 2**63 else float(problem.d),
        "label_noise": problem.label_noise,
        "engine": block.engine,
        "trial": np.arange(block.start, block.start + block.trials),
    }


def _flat(block: _Block, columns: Columns) -> dict[str, Any]:
    flat = _parameters(block)
    for name, array in columns.items():
        for index in np.ndindex(array.shape[1:]):
            column = "_".join([name, *map(str, index)])
            if column in flat:
                raise ValueError(f"two quantities would fill the column {column!r}; rename one")
            flat[column] = array[:, *index]
    return flat
