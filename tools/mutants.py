"""Plant the mistakes of mutants.toml in a scratch copy, one at a time. What catches each?"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed
from nbclient.exceptions import CellExecutionError

from tools.chapters import ROOT, chapters, execute


class Mutant(NamedTuple):
    """In ``file``, ``old`` becomes ``new``. ``suspect`` names the chapter or test to try first."""

    file: str
    old: str
    new: str
    suspect: str

    def applied(self) -> str:
        source = (ROOT / "taskshift" / self.file).read_text(encoding="utf-8")
        if source.count(self.old) != 1:
            raise ValueError(f"{self.old!r} must occur exactly once in {self.file}")
        return source.replace(self.old, self.new)


def load() -> dict[str, Mutant]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Mutant(*fields) for name, fields in listed.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, all of them")
    everything = load()
    mutants = {name: everything[name] for name in parser.parse_args().names or everything}
    parallel = Parallel(n_jobs=-1, return_as="generator")

    # A suspect that fails anyway would seem to catch everything.
    suspects = {mutant.suspect for mutant in mutants.values()}
    controls = [path for path in _detectors() if path.stem in suspects]
    if broken := list(filter(None, parallel(delayed(_failure)(path, ROOT) for path in controls))):
        print("These fail without any mutant:", *broken, sep="\n")
        return 1

    survivors = 0
    for name, catcher in zip(mutants, parallel(map(delayed(_hunt), mutants.values())), strict=True):
        survivors += catcher is None
        print(f"{name} ({mutants[name].file})\n    {catcher or 'SURVIVED'}", flush=True)
    print(f"{len(mutants)} mutants, {survivors} survived")
    return bool(survivors)


def _detectors(chapters_only: bool = False) -> Sequence[Path]:
    # The tests of the book's files would fail on any scratch copy, which has no book.
    about_files = ("test_book", "test_publishing")
    tests = [path for path in ROOT.glob("tests/test_*.py") if path.stem not in about_files]
    return chapters() + ([] if chapters_only else sorted(tests))


def _hunt(mutant: Mutant) -> str | None:
    detectors = _detectors(chapters_only=mutant.file.startswith("theory/"))
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "taskshift")
        shutil.copytree(ROOT / "taskshift", package, ignore=shutil.ignore_patterns("__pycache__"))
        (package / mutant.file).write_text(mutant.applied(), encoding="utf-8")
        in_order = sorted(detectors, key=lambda path: path.stem != mutant.suspect)
        return next(filter(None, (_failure(path, Path(scratch)) for path in in_order)), None)


def _failure(detector: Path, source: Path) -> str | None:
    """What fails when a chapter or a test file runs on the package in ``source``."""
    environment = {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
    if detector.suffix == ".py":
        command = [sys.executable, "-P", "-m", "pytest", "-xq", "-pno:cacheprovider", str(detector)]
        run = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        failed = re.search(r"^FAILED ([^[\s]+)", run.stdout, re.MULTILINE)
        if run.returncode and not failed:
            raise RuntimeError(f"pytest could not run {detector}:\n{run.stdout}{run.stderr}")
        return failed[1] if failed else None
    try:
        execute(detector, environment)
    except CellExecutionError as error:
        if error.ename != "CheckFailed":  # a crash says nothing about the checks
            raise
        return f"{detector.stem}: {error.evalue.splitlines()[1].partition(': FAILED')[0]}"
    return None


if __name__ == "__main__":
    sys.exit(main())
