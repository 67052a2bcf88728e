"""Usage as CSV: a row for each day, model, project, persona, account and person, side requests apart."""

import csv
import io

from claude_code.transcript.bills import Terms
from usage import totals
from usage.models import BUCKETS
from usage.reports import NO_OWNER, Span

COUNTS = ("requests", *BUCKETS, "web_searches")
LABELS = ("day", "model", "project", "persona", "account", "subagent")
HEADER = (*LABELS, *COUNTS, "api_list_price_usd", "price", "side", "person", "month")


def as_csv(span: Span) -> str:
    rows = totals.totals_by(
        span.slices,
        lambda piece: (
            span.day(piece),
            piece.model,
            span.project(piece).name,
            span.persona(piece).key,
            span.account(piece).name,
            "yes" if piece.is_subagent else "no",
            "yes" if Terms.SIDE in piece.terms else "no",
            "" if span.person(piece) is NO_OWNER else span.person(piece).name,
            span.month(piece),
        ),
    )
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER)
    for (*labels, side, person, month), sums in sorted(rows.items()):
        if sums.cost_usd is None:
            price = ["", "unpriced"]
        else:
            price = [f"{sums.cost_usd:.6f}", "estimated" if labels[1] in span.pricer.estimated else "known"]
        counts = [getattr(sums, name) for name in COUNTS]
        writer.writerow([*map(_as_text, labels), *counts, *price, side, _as_text(person), month])
    return text.getvalue()


def _as_text(value: str) -> str:
    """Quotes a cell that starts like a formula, which a spreadsheet would run."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
