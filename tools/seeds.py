"""Run every chapter on ten seeds, and report each check's narrowest margin."""

import argparse
import sys
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from nbclient.exceptions import CellExecutionError

from taskshift.publishing.outputs import records
from tools.chapters import chapters, execute


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=Path, help="by default, all of them")
    paths = [path.resolve() for path in parser.parse_args().chapters] or chapters()
    runs = [(path, seed) for path in paths for seed in range(10)]
    results = Parallel(n_jobs=-1)(delayed(_checks)(*run) for run in runs)

    narrowest: dict[tuple[str, int], tuple[float, int, str]] = {}
    failures = []
    for (path, seed), result in zip(runs, results, strict=True):
        if isinstance(result, str):
            failures.append(f"FAILED: {path.stem}, seed {seed}\n{result}")
            continue
        for position, check in enumerate(result):
            found = check["margin"], seed, f"{path.stem}: {check['name']}"
            narrowest[path.stem, position] = min(found, narrowest.get((path.stem, position), found))
    print("margin  seed  check")
    for margin, seed, name in sorted(narrowest.values(), reverse=True):
        print(f"{margin:6.2f}  {seed:4}  {name}")
    print(*failures, f"{len(narrowest)} checks, {len(runs)} runs, {len(failures)} failed", sep="\n")
    return bool(failures)


def _checks(chapter: Path, seed: int) -> list[dict[str, Any]] | str:
    """A run's checks, or why it failed."""
    try:
        notebook = execute(chapter, {"TASKSHIFT_SEED": str(seed)})
    except CellExecutionError as error:
        return f"{error.ename}: {error.evalue}"
    return [check for record in records(notebook) for check in record["checks"]]


if __name__ == "__main__":
    sys.exit(main())
