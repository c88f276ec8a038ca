"""Finished blocks of a sweep, on disk."""

import hashlib
import io
from pathlib import Path

import numpy as np

from taskshift.simulation.trials import Columns

_NOTICE = """\
The *.trials files here are the cache of taskshift.sweep. They are disposable: delete any of them
and the next sweep computes them again. Their format may change in any release, so keep results
by saving the table that sweep returns.
"""


class Cache:
    """Each entry starts with a checksum of its key and contents, so damage reads as a miss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "README-taskshift-cache.txt").write_text(_NOTICE, encoding="utf-8")

    def load(self, key: str) -> Columns | None:
        try:
            entry = self._path(key).read_bytes()
        except FileNotFoundError:
            return None
        checksum, contents = entry[:32], entry[32:]
        if checksum != _checksum(key, contents):
            return None
        with np.load(io.BytesIO(contents)) as arrays:
            return {name: arrays[f"arr_{i}"] for i, name in enumerate(arrays["names"].tolist())}

    def store(self, key: str, columns: Columns) -> None:
        stream = io.BytesIO()
        np.savez(stream, *columns.values(), names=list(columns))
        self._path(key).write_bytes(_checksum(key, stream.getvalue()) + stream.getvalue())

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.trials"


def _checksum(key: str, contents: bytes) -> bytes:
    return hashlib.sha256(key.encode() + contents).digest()
