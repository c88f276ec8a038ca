"""The book's files agree with each other, and cover the paper."""

import re

import jupytext
import pytest
import yaml

from tools import mutants
from tools.chapters import ROOT, chapters

CHAPTERS = chapters()
CLAIMS = yaml.safe_load((ROOT / "book" / "claims.yml").read_bytes())


def cells(path):
    return [
        (cell.cell_type, cell.source, cell.metadata.get("tags", []), cell.get("outputs", []))
        for cell in jupytext.read(path).cells
    ]


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_pair_has_not_drifted(chapter):
    assert cells(chapter.with_suffix(".ipynb")) == cells(chapter), "run: make pairs"


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_no_role_that_jupyterlab_cannot_resolve(chapter):
    assert not re.findall(r"\{[\w:]+\}`.*?`", chapter.read_text(encoding="utf-8"))


def test_every_chapter_has_its_twin_and_every_notebook_its_source():
    notebooks = {p for p in ROOT.glob("book/**/*.ipynb") if ".ipynb_checkpoints" not in p.parts}
    assert notebooks == {chapter.with_suffix(".ipynb") for chapter in CHAPTERS}


def test_the_table_of_contents_lists_every_page():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
    listed = {toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])}
    pages = {p for p in ROOT.glob("book/**/*.md") if ".ipynb_checkpoints" not in p.parts}
    assert {ROOT / f"{name}.md" for name in listed} == pages


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_one_settings_cell_and_checked_solutions(chapter):
    tagged = [(tags, source) for _, source, tags, _ in cells(chapter)]
    solutions = [source for tags, source in tagged if "solution" in tags]
    assert sum("settings" in tags for tags, _ in tagged) == 1
    assert solutions or chapter.stem == "index"
    assert all("verify(" in source for source in solutions)


def test_every_numbered_statement_and_both_algorithms_are_listed():
    ids = [claim["id"] for claim in CLAIMS]
    numbered = r"(?:definition|assumption|lemma|theorem|corollary)-(\d+)"
    assert sorted(map(int, re.findall(numbered, " ".join(ids)))) == list(range(1, 37))
    assert {"algorithm-1", "algorithm-2"} <= set(ids)


@pytest.mark.parametrize("name", [claim["id"] for claim in CLAIMS])
def test_a_claim_is_stated_and_reported(name):
    """When the chapter runs, ``report`` refuses any verdict but "definition" without a check."""
    (text,) = [t for path in CHAPTERS if f":name: {name}\n" in (t := path.read_text("utf-8"))]
    verdicts = re.findall(rf'report\("{name}", "[^"]+", "(\w+)"', text)
    assert verdicts
    assert ("definition" in verdicts) == name.startswith(("definition", "assumption"))


def test_the_api_page_lists_the_whole_public_surface():
    import taskshift
    import taskshift.estimators

    page = (ROOT / "book" / "reference" / "api.md").read_text(encoding="utf-8")
    listed = re.findall(r"auto(?:class|function):: (\w+)", page)
    assert sorted(listed) == sorted(taskshift.__all__ + taskshift.estimators.__all__)


@pytest.mark.parametrize("name", mutants.load())
def test_a_mutant_still_fits_the_source(name):
    mutant = mutants.load()[name]
    assert compile(mutant.applied(), mutant.file, "exec")
    assert mutant.suspect in {path.stem for path in [*CHAPTERS, *ROOT.glob("tests/*.py")]}
