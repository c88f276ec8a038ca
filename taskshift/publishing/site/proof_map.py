"""The map of the paper: a row for each depth of proof, with arrows to the results that follow."""

from collections.abc import Sequence
from functools import cache
from html import escape
from statistics import fmean

from taskshift.publishing.claims import Claim, is_erratum, rests_on
from taskshift.publishing.markup import VERDICT_COLOURS
from taskshift.publishing.site.tables import address

_WIDTH, _BOX, _HEIGHT, _ROW, _PER_ROW = 740, 96, 38, 76, 7
_ARROW = (
    '<marker id="ts-arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" '
    'markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>'
)


def draw(claims: Sequence[Claim], root: str) -> str:
    """An SVG in which pointing at a claim, or tabbing to it, lights up its arrows."""
    below, places = rests_on(claims), _places(claims)
    wrong = {claim["id"] for claim in claims if is_erratum(claim["verdict"])}
    edges = [
        _edge(used, claim["id"], places, used in wrong)
        for claim in claims
        for used in claim["uses"]
        # An arrow that a longer path implies is left out.
        if not any(used in below[other] for other in claim["uses"])
    ]
    boxes = [_box(claim, *places[claim["id"]], root) for claim in claims]
    lit = ",".join(
        f'.ts-map:has([data-id="{name}"]:is(:hover,:focus)) [data-ends~="{name}"]'
        for name in map(escape, places)
    )
    height = max(y for _, y in places.values()) + _HEIGHT
    return (
        f"<style>{lit}{{stroke-width:3;opacity:1}}</style>"
        f'<div class="ts-map"><svg viewBox="0 0 {_WIDTH} {height}" role="group" '
        f'aria-label="Which results each proof uses">{_ARROW}{"".join(edges + boxes)}</svg></div>'
    )


def _places(claims: Sequence[Claim]) -> dict[str, tuple[float, float]]:
    uses = {claim["id"]: claim["uses"] for claim in claims}
    users = {name: [other for other in uses if name in uses[other]] for name in uses}

    @cache
    def depth(name: str) -> int:
        return 1 + max(map(depth, uses[name]), default=-1)

    # A claim that uses nothing sits just above its first user, or at the foot if it has none.
    foot = max(map(depth, uses)) + 1
    levels = {
        name: depth(name) if uses[name] else min(map(depth, users[name]), default=foot + 1) - 1
        for name in uses
    }
    rows = [[name for name in uses if levels[name] == level] for level in range(foot + 1)]
    x = {name: i / len(uses) * _WIDTH for i, name in enumerate(uses)}
    places = {}
    for _ in range(20):  # pull each claim towards its neighbours, to untangle the arrows
        y = _HEIGHT / 2 + 4
        for names in rows:
            names.sort(key=lambda name: fmean(x[k] for k in uses[name] + users[name] or [name]))
            lines = -(-len(names) // _PER_ROW)
            for i, name in enumerate(names):
                x[name] = _BOX / 2 + 4 + (_WIDTH - _BOX - 8) * _spread(i, len(names))
                places[name] = x[name], y + i % lines * (_HEIGHT + 10)
            y += _ROW + (lines - 1) * (_HEIGHT + 10)
    return places


def _spread(i: int, count: int) -> float:
    return i / (count - 1) if count >= _PER_ROW - 1 else (i + 0.5) / count


def _edge(start: str, end: str, places: dict[str, tuple[float, float]], weak: bool) -> str:
    (x0, y0), (x1, y1) = places[start], places[end]
    y0, y1 = y0 + _HEIGHT / 2, y1 - _HEIGHT / 2
    curve = f"M{x0:.0f} {y0}C{x0:.0f} {y0 + 22} {x1:.0f} {y1 - 26} {x1:.0f} {y1}"
    kind = "ts-edge ts-weak" if weak else "ts-edge"
    return f'<path class="{kind}" data-ends="{escape(f"{start} {end}")}" d="{curve}"/>'


def _box(claim: Claim, x: float, y: float, root: str) -> str:
    fill, ink = VERDICT_COLOURS[claim["verdict"]]
    squeeze = f' textLength="{_BOX - 8}"' if len(claim["label"]) > 14 else ""
    return (
        f'<a href="{escape(address(claim, root))}" data-id="{escape(claim["id"])}">'
        f"<title>{escape(claim['title'])}</title>"
        f'<g transform="translate({x:.0f} {y:.0f})" fill="{ink}" text-anchor="middle">'
        f'<rect x="{-_BOX / 2}" y="{-_HEIGHT / 2}" width="{_BOX}" height="{_HEIGHT}" rx="7" '
        f'fill="{fill}" stroke="{ink}" stroke-width=".6"/>'
        f'<text y="-2" font-size="12.5" font-weight="600" lengthAdjust="spacingAndGlyphs"{squeeze}>'
        f'{escape(claim["label"])}</text><text y="12" font-size="11">{claim["verdict"]}</text>'
        "</g></a>"
    )
