import json
from typing import Any

from django.db import migrations, models
from django.db.models import F

SIDE = 8
BUCKETS = ("input", "output", "cache_read", "cache_write_5m", "cache_write_1h")


def mark_own_calls_as_side_requests(apps: Any, schema_editor: Any) -> None:
    """Commander's own calls, such as for a brief, move to the slices of side requests."""
    slices = apps.get_model("usage", "Slice").objects
    entries = apps.get_model("usage", "LedgerEntry").objects.filter(key__startswith="one-shot:", terms=0)
    for entry in entries:
        own = [entry.model, *(getattr(entry, name) for name in BUCKETS)]
        for model, *tokens in [own, *json.loads(entry.advice or "[]")]:
            if not any(tokens):
                continue
            place = {
                "start": entry.at - entry.at % 900,
                "claude_session_id": entry.claude_session_id,
                "account_id": entry.account_id,
                "is_subagent": False,
                "model": model,
                "band": min(max(sum(tokens) - tokens[1] - 1, 0) // 100_000, 20),
            }
            amounts = dict(zip(BUCKETS, tokens, strict=True), web_searches=0, requests=1)
            slices.get_or_create(**place, terms=SIDE, defaults=dict.fromkeys(amounts, 0))
            for terms, sign in ((0, -1), (SIDE, 1)):
                slices.filter(**place, terms=terms).update(
                    **{name: F(name) + sign * amount for name, amount in amounts.items()}
                )
    entries.update(terms=SIDE)


class Migration(migrations.Migration):
    dependencies = [
        ("usage", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Coverage",
            fields=[
                ("claude_session_id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                (
                    "heard",
                    models.TextField(
                        default="{}", help_text="The times in which no event was lost, as JSON."
                    ),
                ),
                (
                    "is_whole",
                    models.BooleanField(
                        default=False, help_text="Events or a cost state cover every response."
                    ),
                ),
            ],
            options={
                "db_table": "usage_coverage",
            },
        ),
        migrations.CreateModel(
            name="StoredCostState",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("claude_session_id", models.CharField(max_length=36)),
                ("account_id", models.BigIntegerField()),
                ("started_ms", models.BigIntegerField()),
                ("by_model", models.TextField(help_text="Each model's amounts, as JSON.")),
                ("ended_at", models.BigIntegerField()),
                ("answered_at", models.BigIntegerField()),
                ("parent_id", models.CharField(blank=True, max_length=36)),
                ("forked_at", models.BigIntegerField()),
                (
                    "resumed_at",
                    models.BigIntegerField(help_text="The first line after it, if there is one.", null=True),
                ),
            ],
            options={
                "db_table": "usage_cost_states",
            },
        ),
        migrations.AddIndex(
            model_name="ledgerentry",
            index=models.Index(fields=["claude_session_id"], name="ledger_of_conversation"),
        ),
        migrations.AddIndex(
            model_name="storedcoststate",
            index=models.Index(fields=["claude_session_id"], name="states_of_conversation"),
        ),
        migrations.AddIndex(
            model_name="storedcoststate",
            index=models.Index(fields=["started_ms"], name="states_of_one_start"),
        ),
        migrations.AddIndex(
            model_name="storedcoststate",
            index=models.Index(fields=["parent_id"], name="states_of_forks"),
        ),
        migrations.RunPython(mark_own_calls_as_side_requests, migrations.RunPython.noop),
    ]
