"""Collect what this build's chapters found, write ``claims.json``, and show it on the pages."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import yaml
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError

from taskshift.publishing.claims import FORMAT, Claim, assemble, label
from taskshift.publishing.outputs import records
from taskshift.publishing.seed import book_seed
from taskshift.publishing.site import proof_map, tables
from taskshift.publishing.site.execution import executed_notebook

# A page asks for a view with <div data-claims="NAME">text that JupyterLab shows instead</div>.
_PLACEHOLDER = re.compile(r'<div data-claims="(\w+)">')
_VIEWS: dict[str, Callable[[Sequence[Claim], str], str]] = {
    "glance": tables.glance,
    "verdicts": tables.verdicts,
    "consequences": tables.consequences,
    "map": proof_map.draw,
}


def connect(app: Sphinx) -> None:
    claims: list[Claim] = []
    app.connect("doctree-read", _index_statements)
    app.connect("env-updated", partial(_collect, claims))
    app.connect("doctree-resolved", partial(_show, claims))
    app.connect("build-finished", partial(_write, claims))


def _listed(app: Sphinx) -> list[Claim]:
    return list(yaml.safe_load(Path(app.srcdir, "book", "claims.yml").read_bytes()))


def _statements(doctree: nodes.document, claims: Sequence[Claim]) -> list[tuple[nodes.Node, Claim]]:
    boxes = list(doctree.findall(nodes.admonition))
    return [(box, claim) for box in boxes for claim in claims if claim["id"] in box["ids"]]


def _index_statements(app: Sphinx, doctree: nodes.document) -> None:
    # Search drops one-digit words, but matches an index entry such as "Corollary 9" whole.
    for _, claim in _statements(doctree, _listed(app)):
        entry = ("single", f"{label(claim)}: {claim['title']}", claim["id"], "main", None)
        exact = ("single", label(claim), claim["id"], "main", None)
        doctree.append(addnodes.index(entries=[exact, entry]))


def _collect(claims: list[Claim], app: Sphinx, env: BuildEnvironment) -> None:
    notebooks = [executed_notebook(app, page) for page in sorted(env.found_docs)]
    emitted = (records(json.loads(path.read_bytes())) for path in notebooks if path)
    findings = [record for each in emitted for record in each if "claim" in record]
    labels = env.domaindata["std"]["anonlabels"]
    places = {name: f"{page}.html" for name, (page, _) in labels.items()}
    try:
        claims[:] = assemble(_listed(app), findings, places)
    except ValueError as error:
        raise ExtensionError(str(error)) from None


def _show(claims: list[Claim], app: Sphinx, doctree: nodes.document, page: str) -> None:
    root = "../" * page.count("/")
    for raw in list(doctree.findall(nodes.raw)):
        if match := _PLACEHOLDER.match(raw.astext()):
            raw.replace_self(nodes.raw("", _VIEWS[match[1]](claims, root), format="html"))
    for box, claim in _statements(doctree, claims):
        if claim["verdict"] != "definition":
            html = tables.verdict_badge(claim, root)
            box.children[0].extend([nodes.Text(" "), nodes.raw("", html, format="html")])  # type: ignore[attr-defined]


def _write(claims: list[Claim], app: Sphinx, error: Exception | None) -> None:
    if error is None:
        document = {"format": FORMAT, "seed": book_seed(), "claims": claims}
        text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
        Path(app.outdir, "claims.json").write_text(text, encoding="utf-8")
