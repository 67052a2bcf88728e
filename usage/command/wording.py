"""A usage report, as JSON for a script or as the words of tables for a person."""

import json
from typing import Any

from usage.command.output import Table
from usage.models import BUCKETS
from usage.reports import DayModelTotals, Report
from usage.totals import Totals


def as_json(report: Report) -> str:
    nested = {
        name: _by_day_and_model(getattr(report, name)) for name in ("by_day_model", "side_by_day_model")
    }
    return json.dumps(
        {**vars(report), **nested},
        default=lambda value: vars(value) if isinstance(value, Totals) else str(value),
    )


def _by_day_and_model(cells: list[DayModelTotals]) -> dict[str, dict[str, Any]]:
    nested: dict[str, dict[str, Any]] = {}
    for cell in cells:
        nested.setdefault(cell.day, {})[cell.model] = {name: getattr(cell, name) for name in BUCKETS}
    return nested


def tables(report: Report) -> list[Table]:
    chosen = {f"Day ({report.timezone})": report.by_day, "Model": report.by_model}
    if len(report.by_month) > 1:
        chosen["Month"] = report.by_month
    if len(report.by_user) > 1:
        chosen["Person"] = report.by_user
    return [
        Table(
            header=[title, "Input", "Output", "Cache read", "Cache write", "List price"],
            rows=[[_printable(group.name), *_cells(group)] for group in groups],
            footer=["Total", *_cells(report.totals)],
        )
        for title, groups in chosen.items()
    ]


def _cells(sums: Totals) -> list[str]:
    counts = (sums.input, sums.output, sums.cache_read, sums.cache_write_5m + sums.cache_write_1h)
    return [*(f"{count:,}" for count in counts), _dollars(sums)]


def _dollars(sums: Totals) -> str:
    if sums.cost_usd is None:
        return "no price"
    amount = "<$0.01" if 0 < sums.cost_usd < 0.005 else f"${sums.cost_usd:,.2f}"
    return f"{amount}+" if sums.unpriced_tokens else amount


def notes_on(report: Report) -> list[str]:
    notes = [report.note, f"Sub-agents used {report.subagent_share_pct:g}% of the tokens."]
    if report.side.requests:
        notes.append(f"Side requests, such as searches and compaction, came to {_dollars(report.side)}.")
    if report.lower_bound:
        notes.append("The total is a lower bound: some conversations left no record of their side requests.")
    if report.estimated_models:
        notes.append(f"Priced as the newest of their family: {', '.join(report.estimated_models)}.")
    if report.unpriced_models:
        notes.append(
            f"No price is known for {', '.join(report.unpriced_models)}. Set one in model_pricing_json."
        )
    if report.approximate:
        notes.append("Some cache writes name no lifetime, and are priced at the five-minute rate.")
    if report.pricing_stale:
        notes.append(f"The prices date from {report.pricing_as_of}. Upgrade genai-prices for newer ones.")
    return [_printable(note) for note in notes]


def _printable(text: str) -> str:
    """Makes a model's name safe to print. It comes from a transcript, and must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
