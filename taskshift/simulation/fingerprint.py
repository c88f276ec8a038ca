"""A digest of settings and of the code that would run on them."""

import hashlib
import io
import site
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

_PACKAGE = Path(__file__).parents[1]
# Read at import, so that it describes the code in memory even if the files change later.
_SOURCE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(_PACKAGE.rglob("*.py"))))).digest()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, value: Any) -> Any:
        # Leave out the file name: a notebook's cells get a new one in every kernel.
        if isinstance(value, CodeType):
            return (
                value.co_code,
                value.co_consts,
                value.co_names,
                value.co_varnames,
                value.co_exceptiontable,
            )
        # Which equal strings are one object varies between runs, and would change the bytes.
        if type(value) is str:
            return value.encode()
        return None


def code_fingerprint(functions: object) -> str:
    """Covers this package, installed versions, and ``functions`` with all that they refer to."""
    versions = sorted(f"{each.name} {each.version}" for each in distributions())
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [module for module in _readers_modules() if module.__name__ not in registered]
    # By value, or an edit to the reader's own module would go unseen.
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return fingerprint(_SOURCE, sys.version, versions, functions)
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def fingerprint(*values: object) -> str:
    """Equal digests mean equal values. Equal values nearly always give equal digests."""
    stream = io.BytesIO()
    _Pickler(stream).dump(values)
    return hashlib.sha256(stream.getvalue()).hexdigest()


def _readers_modules() -> list[ModuleType]:
    installed = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and vars(module).get("__name__") == name
        and name.partition(".")[0] != "taskshift"
        and (file := vars(module).get("__file__") or "").endswith(".py")
        and not file.startswith(installed)
    ]
