"""Run one chapter, print its checks and its cost, and save its outputs as a page."""

import argparse
import resource
from html import escape
from pathlib import Path

from taskshift.publishing.outputs import records
from tools.chapters import ROOT, execute


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", type=Path, help="its .md file")
    chapter = parser.parse_args().chapter.resolve()
    notebook = execute(chapter, {})
    for record in records(notebook):
        print(*(record.get(key, "") for key in ("claim", "part", "verdict")), sep=" | ")
        for check in record["checks"]:
            numbers = "{measured:.4g}, expected {expected:.4g}, rival {rival:.4g}".format(**check)
            print(f"  margin {check['margin']:.2f}  {check['name']}: {numbers}")
    pieces = [
        output.get("data", {}).get("text/html")
        or f"<pre>{escape(output.get('text') or output['data']['text/plain'])}</pre>"
        for cell in notebook.cells
        for output in cell.get("outputs", ())
    ]
    page = ROOT / "_build" / "preview" / f"{chapter.stem}.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    frame = '<meta charset="utf-8"><body style="max-width:740px;font-family:sans-serif">'
    page.write_text(frame + "".join(pieces), encoding="utf-8")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1e6:.2f} GB; see {page}"
    )


if __name__ == "__main__":
    main()
