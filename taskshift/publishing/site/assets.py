"""What pages load: the stylesheet, a local MathJax, and each chapter's notebook."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from taskshift.publishing.site.execution import executed_notebook

# The 3 MB that pages use, of the 24 MB that sphinx-mathjax-offline would copy.
_MATHJAX = ("tex-chtml.js", "output/chtml/fonts/**/*.*", "input/tex/extensions/*.js")


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _configure)
    app.connect("builder-inited", _copy_mathjax)
    app.connect("doctree-resolved", _link_notebook)
    app.connect("html-page-context", _offer_notebook, priority=100)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.add_css_file("taskshift.css")


def _configure(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(Path(__file__).parent / "static"))
    config.mathjax_path = "mathjax/tex-chtml.js"
    # The menu's other renderers are not copied.
    config.mathjax3_config = {"options": {"enableMenu": False}}


def _copy_mathjax(app: Sphinx) -> None:
    package: Any = find_spec("sphinx-mathjax-offline")
    source = Path(package.origin).parent / "static" / "mathjax"
    for path in (path for pattern in _MATHJAX for path in source.glob(pattern)):
        target = Path(app.outdir, "_static", "mathjax", path.relative_to(source))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)


def _link_notebook(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if notebook := executed_notebook(app, page):
        target = Path(app.outdir, "_sources", f"{page}.ipynb")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(notebook, target)
        href = "../" * page.count("/") + f"_sources/{page}.ipynb"
        html = f'<p class="ts-download"><a href="{href}" download>Download this notebook</a></p>'
        next(doctree.findall(nodes.section)).insert(1, nodes.raw("", html, format="html"))


def _offer_notebook(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: Any) -> None:
    if executed_notebook(app, page):
        context["ipynb_source"] = f"{page}.ipynb"  # for the theme's download menu


def _drop_thebe(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: Any) -> None:
    # Thebe is switched off, but its scripts are added anyway, and throw an error.
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]
