"""Find the book's chapters and execute one."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jupytext
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]


def chapters(root: Path = ROOT) -> list[Path]:
    """The pages with code cells."""
    pages = (page for page in root.glob("book/**/*.md") if ".ipynb_checkpoints" not in page.parts)
    return sorted(page for page in pages if "```{code-cell}" in page.read_text(encoding="utf-8"))


def execute(chapter: Path, environment: Mapping[str, str]) -> Any:
    """Run a chapter's Markdown in a new kernel. Raises ``CellExecutionError`` if a cell does."""
    quiet = {"OPENBLAS_NUM_THREADS": "1", "TASKSHIFT_PROGRESS": "0"}
    client = NotebookClient(
        jupytext.read(chapter),
        timeout=300,
        extra_arguments=["--colors=nocolor", "--InteractiveShell.xmode=Plain"],
    )
    variables = {**os.environ, **quiet, **environment}
    return client.execute(cwd=chapter.parent, env=variables, transport_encryption="auto")
