"""Pick the engine for a problem, or say why none can serve."""

from taskshift.model.problem import Problem
from taskshift.model.validation import instance
from taskshift.simulation.engines.base import Engine
from taskshift.simulation.engines.dense import Dense
from taskshift.simulation.engines.lazy import Lazy
from taskshift.simulation.engines.reduced import Reduced
from taskshift.simulation.memory import require_memory

_ENGINES: tuple[type[Engine], ...] = (Dense, Lazy, Reduced)
_NAMES = ["auto", *(engine.name for engine in _ENGINES)]


def choose_engine(problem: Problem, name: str) -> Engine:
    """The engine called ``name``, or for ``"auto"`` the cheapest that applies."""
    instance("problem", problem, Problem, "a Problem")
    if name not in _NAMES:
        raise ValueError(f"engine must be one of {_NAMES}, got {name!r}")
    engines = {kind.name: kind(problem) for kind in _ENGINES}
    able = [engine for engine in engines.values() if engine.obstacle() is None]
    chosen = min(able, key=lambda engine: engine.seconds()) if name == "auto" else engines[name]

    leanest = min(able, key=lambda engine: engine.bytes())
    advice = "predict, which does not sample"
    if leanest is not chosen:
        advice = f'engine="{leanest.name}" (about {leanest.bytes() / 1e9:.3g} GB), or {advice}'
    if obstacle := chosen.obstacle():
        raise ValueError(f'engine="{name}" cannot serve this problem: {obstacle}. Use {advice}.')
    task = f"the {chosen.name} engine at n = {problem.n}, d = {problem.d}"
    if name == "auto" and (obstacle := engines["reduced"].obstacle()):
        task += f" (reduced cannot serve: {obstacle})"
    require_memory(chosen.bytes(), task, advice)
    return chosen
