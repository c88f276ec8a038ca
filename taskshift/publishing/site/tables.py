"""Tables of verdicts. ``root`` is the way from the page to the site's root."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from taskshift.checks.findings import VERDICTS
from taskshift.publishing.claims import Claim, is_erratum, rests_on
from taskshift.publishing.markup import badge, link, row, table
from taskshift.publishing.seed import book_seed

_SURVIVES = {"holds": "yes, as printed", "amended": "yes, once amended", "fails": "no"}


def address(claim: Claim, root: str) -> str:
    return f"{root}{claim['page']}#{claim['id']}"


def verdict_badge(claim: Claim, root: str) -> str:
    """The verdict, leading to its erratum if it has one."""
    if not is_erratum(claim["verdict"]):
        return badge(claim["verdict"])
    href = f"{root}book/reference/errata.html#erratum-{claim['id']}"
    return f'<a href="{escape(href)}" title="Read the erratum">{badge(claim["verdict"])}</a>'


def glance(claims: Sequence[Claim], root: str) -> str:
    """The claims, grouped by verdict."""
    counts = Counter(claim["verdict"] for claim in claims)
    rows = [
        row([badge(v), str(counts[v]), _links([c for c in claims if c["verdict"] == v], root)])
        for v in (*VERDICTS[1:], VERDICTS[0])
    ]
    checks = sum(len(claim["checks"]) for claim in claims)
    note = f"<p>From the {checks} checks on these claims in this build, seed {book_seed()}.</p>"
    return table(["Verdict", "Count", "Statements"], rows) + note


def verdicts(claims: Sequence[Claim], root: str) -> str:
    """From the paper's numbers to the book's pages, with the verdict on each part."""
    rows = []
    for claim in claims:
        subject = escape(claim["title"])
        if len({part["verdict"] for part in claim["parts"]}) > 1:
            parts = (f"{escape(part['name'])}: {part['verdict']}" for part in claim["parts"])
            subject += f"<br><small>{'; '.join(parts)}</small>"
        name = f"{_links([claim], root)}<br><small>§{escape(claim['section'])}</small>"
        rows.append(row([name, subject, verdict_badge(claim, root), str(len(claim["checks"]))]))
    return table(["Statement", "Subject", "Verdict", "Checks"], rows)


def consequences(claims: Sequence[Claim], root: str) -> str:
    """Each claim whose proof rests on an amended or failed one, and how it fared itself."""
    below, rows = rests_on(claims), []
    for claim in claims:
        weak = [c for c in claims if c["id"] in below[claim["id"]] and is_erratum(c["verdict"])]
        if weak:
            outcome = _SURVIVES.get(claim["verdict"], "")
            if outcome == "no" and any(part["verdict"] == "holds" for part in claim["parts"]):
                outcome = "in part"
            rows.append(row([_links([claim], root), _links(weak, root), outcome]))
    return table(["Statement", "Rests on", "Does it survive?"], rows)


def _links(claims: Sequence[Claim], root: str) -> str:
    return ", ".join(link(address(c, root), c["label"].replace(" ", "\u00a0")) for c in claims)
