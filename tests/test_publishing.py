import json
from importlib.metadata import version

import numpy as np
import pytest

from taskshift import checks
from taskshift.publishing import cli, reports
from taskshift.publishing.claims import assemble
from taskshift.publishing.seed import chapter_rng
from taskshift.publishing.site import proof_map, tables

LISTED = [{"id": "lemma-1", "section": 1, "title": "<b>One</b>"}]
FINDING = {"claim": "lemma-1", "part": "a", "verdict": "holds", "checks": [{"name": "x"}]}
PLACES = {"lemma-1": "one.html"}


def test_a_claim_takes_its_worst_parts_verdict():
    findings = [FINDING, FINDING | {"part": "b", "verdict": "amended"}]
    (claim,) = assemble(LISTED, findings, PLACES | {"erratum-lemma-1": "errata.html"})
    assert (claim["verdict"], claim["page"]) == ("amended", "one.html")
    assert [check["part"] for check in claim["checks"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("findings", "places", "gap"),
    [
        ([], PLACES, "has no verdict"),
        ([FINDING, FINDING], PLACES, "reported twice"),
        ([FINDING, FINDING | {"claim": "lemma-2"}], PLACES, "lemma-2 is reported but not in"),
        ([FINDING | {"verdict": "definition"}], PLACES, "needs a check"),
        ([FINDING | {"verdict": "fails"}], PLACES, "needs an erratum"),
        ([FINDING], {}, "no statement with that label"),
    ],
)
def test_gaps_between_the_list_and_the_chapters_are_named(findings, places, gap):
    with pytest.raises(ValueError, match=gap):
        assemble(LISTED, findings, places)


def test_text_written_into_a_page_stays_text(monkeypatch):
    claims = assemble(LISTED, [FINDING], PLACES)
    pages = [tables.verdicts(claims, ""), proof_map.draw(claims, "")]
    monkeypatch.setattr(reports, "emit", lambda html, text: pages.append(html))
    reports.show_table([{"Name": "<b>One</b>"}])
    assert ["&lt;b&gt;One" in page and "<b>" not in page for page in pages] == [True] * 3


def test_a_bound_is_shown_and_recorded_as_a_bound(monkeypatch):
    outputs = []
    monkeypatch.setattr(reports, "emit", lambda html, text, record: outputs.append((html, record)))
    reports.verify(checks.identity("small", 1, 3, relation="≤", rival=("zero", 0), at=""))
    ((html, record),) = outputs
    assert "≤\u00a03<" in html
    assert record["checks"][0]["relation"] == "≤"


@pytest.mark.parametrize(("side", "expected"), [("upper", "≤\u00a00"), ("lower", "≥\u00a00")])
def test_a_rate_shows_its_side_and_its_allowance(monkeypatch, side, expected):
    outputs = []
    monkeypatch.setattr(reports, "emit", lambda html, text, record: outputs.extend([html, text]))
    n = np.repeat([10.0, 100, 1000], 5)
    rival = n**-1 if side == "upper" else n
    reports.verify(checks.rate("flat", n, n**0.01, 1, side=side, rival=("", rival), at=""))
    html, text = outputs
    assert f">{expected}<" in html
    assert "log-log slopes, to within 0.15" in html
    assert f"expected {expected}," in text


def test_the_seed_reaches_every_chapter(monkeypatch):
    monkeypatch.delenv("TASKSHIFT_SEED", raising=False)
    default = chapter_rng("a").random()
    assert default == chapter_rng("a").random() != chapter_rng("b").random()
    monkeypatch.setenv("TASKSHIFT_SEED", "1")
    assert chapter_rng("a").random() != default
    monkeypatch.setenv("TASKSHIFT_SEED", "one")
    with pytest.raises(ValueError, match="TASKSHIFT_SEED must be a whole number"):
        chapter_rng("a")


def test_writing_the_book_again_keeps_edits_and_restores_what_is_missing(tmp_path):
    assert cli.write_book(tmp_path) == []
    edited, removed = tmp_path / "book" / "index.md", tmp_path / "_toc.yml"
    edited.write_text("mine")
    removed.unlink()
    assert cli.write_book(tmp_path) == [edited]
    assert edited.read_text() == "mine"
    assert removed.exists()


def test_the_command_line(tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"taskshift {version('taskshift')}\n"
    (tmp_path / "_config.yml").write_text("title: Mine")
    with pytest.raises(SystemExit, match="2"):
        cli.main(["book", str(tmp_path)])
    assert "another project's book" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["_config.yml"]


CHAPTER = """---
jupytext: {text_representation: {extension: .md, format_name: myst}}
kernelspec: {name: python3, display_name: Python 3}
---
# One

:::{admonition} Lemma 1
:name: lemma-1
The constant is 1.
:::

```{code-cell}
from formula import CONSTANT
from taskshift import checks
from taskshift.publishing.reports import report
check = checks.identity("it", CONSTANT, 1, rival=("two", 2), at="")
report("lemma-1", "all", "holds", [check])
```
"""


def test_a_build_never_shows_a_stale_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    book, claims = tmp_path / "book", tmp_path / "_build" / "html" / "claims.json"
    book.mkdir()
    (tmp_path / "_config.yml").write_bytes((cli._SOURCE / "_config.yml").read_bytes())
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/index")
    (book / "index.md").write_text(CHAPTER)
    (book / "claims.yml").write_text(json.dumps(LISTED))
    (book / "references.bib").write_text("")
    (book / "formula.py").write_text("CONSTANT = 1")
    assert cli.build(tmp_path) == 0
    assert json.loads(claims.read_bytes())["claims"][0]["verdict"] == "holds"

    (book / "formula.py").write_text("CONSTANT = 3")
    assert cli.build(tmp_path) != 0
    assert cli.build(tmp_path) != 0
    assert not claims.exists()
