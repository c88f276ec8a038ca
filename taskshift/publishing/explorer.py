"""Sliders over a table computed in Python. The script only looks numbers up."""

import json
from collections.abc import Callable, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import product
from typing import Any

from taskshift.publishing.outputs import emit


def show_explorer(
    sliders: Mapping[str, Sequence[float]],
    start: Mapping[str, float],
    describe: Callable[..., Mapping[str, Any]],
    colours: Mapping[str, str],
    code: str,
) -> None:
    """Display a slider for each name, the last of which is the plot's logarithmic axis.

    ``describe`` takes a value of each of the others. It returns a ``note`` and, unless the
    setting is impossible, ``curves`` and ``limits`` for each name in ``colours``. In ``code``,
    ``{name}`` stands for that slider's value.
    """
    cells = [describe(*values) for values in product(*list(sliders.values())[:-1])]
    data = {"sliders": dict(sliders), "cells": cells, "colours": dict(colours), "code": code}
    rounded = json.loads(json.dumps(data), parse_float=lambda text: float(f"{float(text):.6g}"))
    controls = "".join(
        f'<label><span>{escape(name)}</span><input type="range" name="{escape(name)}" min="0" '
        f'max="{len(values) - 1}" value="{list(values).index(start[name])}">'
        "<output></output></label>"
        for name, values in sliders.items()
    )
    payload = escape(json.dumps(rounded, separators=(",", ":"), allow_nan=False), quote=False)
    page = (files(__package__) / "explorer.html").read_text(encoding="utf-8")
    emit(page.replace("$CONTROLS", controls).replace("$DATA", payload), "An interactive explorer")
