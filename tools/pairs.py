"""Write chapters' notebooks from their Markdown, without outputs. The default is all of them."""

import sys
from pathlib import Path

import jupytext

from tools.chapters import chapters


def main() -> None:
    for chapter in [Path(name) for name in sys.argv[1:]] or chapters():
        notebook = jupytext.read(chapter)
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"  # random ids would change the file on every run
        jupytext.write(notebook, chapter.with_suffix(".ipynb"))


if __name__ == "__main__":
    main()
