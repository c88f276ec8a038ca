"""How a chapter shows its checks, its verdicts and its numbers."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from taskshift.checks.estimates import Estimate
from taskshift.checks.findings import Finding
from taskshift.checks.results import Check, insist
from taskshift.publishing import markup
from taskshift.publishing.claims import label
from taskshift.publishing.outputs import emit


def report(claim: str, part: str, verdict: str, checks: Sequence[Check] = ()) -> None:
    """State the verdict on one part of a claim. Raises unless the checks support it."""
    finding = Finding(claim, part, verdict, checks)
    name = label({"id": claim})
    heading = f"<strong>{escape(name)}</strong>, {escape(part)}: {markup.badge(verdict)}"
    _show(heading, f"{name}, {part}: {verdict}", checks, finding.record())


def verify(*checks: Check) -> None:
    """Show checks that are no claim of the paper, such as an exercise's. Raises if one failed."""
    if not checks:
        raise ValueError("verify needs at least one check")
    insist(checks, "A check failed.")
    record = {"checks": [check.record() for check in checks]}
    _show("<strong>Checked</strong> in this run", "Checked", checks, record)


def show_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Show rows of text, numbers and estimates. The first row's keys are the headings."""
    cells = [[_text(row[heading]) for heading in rows[0]] for row in rows]
    html = markup.table(list(rows[0]), (markup.row(map(escape, row)) for row in cells))
    emit(html, "\n".join("\t".join(row) for row in [list(rows[0]), *cells]))


def _show(heading: str, text: str, checks: Sequence[Check], record: Mapping[str, Any]) -> None:
    headings = ["Check", "Measured [interval]", "Expected", "Rival, rejected"]
    table = markup.table(headings, map(_check_rows, checks), "ts-checks") if checks else ""
    html = f'<div class="ts-report"><p>{heading}</p>{table}</div>'
    emit(html, "\n".join([text, *map(str, checks)]), record)


def _check_rows(check: Check) -> str:
    digits = _digits(check.measured)
    notes = {
        "counterexample": check.kind == "counterexample",
        f"log-log slopes, to within {check.slope_margin:g}": check.slope_margin > 0,
    }
    note = "; ".join(text for text, applies in notes.items() if applies)
    cells = [
        f"✓ {escape(check.name)}" + (f"<br><small>{note}</small>" if note else ""),
        _text(check.measured),
        check.side + _number(check.expected, digits),
        f"{_number(check.rival, digits)}<br><small>{escape(check.rival_name)}</small>",
    ]
    details = (
        f"<details><summary><small>{check.kind}: settings and method</small></summary>"
        f"<small>{escape(check.detail)}<br>At {escape(check.settings)}.</small></details>"
    )
    return f'{markup.row(cells)}<tr><td colspan="4" style="text-align:left">{details}</td></tr>'


def _text(value: Any) -> str:
    if isinstance(value, Estimate):
        centre, low, high = (_number(x, _digits(value)) for x in value)
        return centre if value.low == value.high else f"{centre} [{low},\u00a0{high}]"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer) and abs(int(value)) < 10**9:
        return f"{value:,}"
    return _number(float(value), 4) if isinstance(value, int | float | np.number) else str(value)


def _digits(estimate: Estimate) -> int:
    """Enough significant digits to tell the ends of the interval apart."""
    width = estimate.high - estimate.low
    if not (width > 0 and estimate.value):
        return 4
    return min(max(math.ceil(math.log10(abs(estimate.value) / width)) + 2, 3), 7)


def _number(value: float, digits: int) -> str:
    return f"{value:.{digits}g}".replace("-", "−")
