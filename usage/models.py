from django.db import models

from claude_code.transcript.bills import Tokens

USAGE_TOPIC = "usage"
BUCKETS = Tokens._fields
SLICE_S = 15 * 60  # every time zone's days and hours start on a multiple of this
PROMPT_BAND = 100_000  # and every price tier on a multiple of this
TOP_BAND = 20


def band_of(prompt_tokens: int) -> int:
    return min((prompt_tokens - 1) // PROMPT_BAND, TOP_BAND) if prompt_tokens > PROMPT_BAND else 0


class Spending(models.Model):
    """The columns that an entry of the ledger and a slice share."""

    # Plain values, so that nothing that is deleted takes its spending along.
    claude_session_id = models.CharField(max_length=36, blank=True)
    account_id = models.BigIntegerField()
    model = models.CharField(max_length=200)
    terms = models.SmallIntegerField(help_text="Fast mode and so on: a claude_code.transcript.bills.Terms.")
    input = models.BigIntegerField()
    output = models.BigIntegerField()
    cache_read = models.BigIntegerField()
    cache_write_5m = models.BigIntegerField()
    cache_write_1h = models.BigIntegerField()
    web_searches = models.BigIntegerField()

    class Meta:
        abstract = True


class LedgerEntry(Spending):
    """One API response, however many lines and files repeat it. It outlives them all."""

    key = models.CharField(primary_key=True, max_length=200)
    at = models.BigIntegerField(help_text="Seconds since the epoch.")
    ms = models.SmallIntegerField(default=0, help_text="Milliseconds after that second.")
    advice = models.TextField(blank=True, help_text="Advisors' charges, as JSON.")
    distance = models.SmallIntegerField(help_text="A usage.ledger.Distance.")
    seen_ns = models.BigIntegerField(
        help_text="The age of the file that it is credited to, when it was read."
    )

    class Meta:
        db_table = "usage_ledger"
        indexes = [models.Index(fields=["claude_session_id"], name="ledger_of_conversation")]

    def __str__(self) -> str:
        return self.key


class Slice(Spending):
    """The sum of a quarter of an hour's responses that have the same owner and the same rates."""

    start = models.BigIntegerField()
    is_subagent = models.BooleanField()
    band = models.SmallIntegerField(help_text="How many whole prompt bands each prompt exceeds.")
    requests = models.BigIntegerField()

    class Meta:
        db_table = "usage_slices"
        constraints = [
            models.UniqueConstraint(
                fields=["start", "claude_session_id", "account_id", "is_subagent", "model", "terms", "band"],
                name="one_slice",
            )
        ]
        indexes = [models.Index(fields=["claude_session_id"], name="slices_of_conversation")]

    def __str__(self) -> str:
        return f"{self.model} at {self.start}"


class StoredCostState(models.Model):
    """The CLI's own totals for a conversation, with the fields of `cost_state.CostState`."""

    key = models.CharField(primary_key=True, max_length=32)
    claude_session_id = models.CharField(max_length=36)
    account_id = models.BigIntegerField()
    started_ms = models.BigIntegerField()
    by_model = models.TextField(help_text="Each model's amounts, as JSON.")
    ended_at = models.BigIntegerField()
    answered_at = models.BigIntegerField()
    parent_id = models.CharField(max_length=36, blank=True)
    forked_at = models.BigIntegerField()
    resumed_at = models.BigIntegerField(null=True, help_text="The first line after it, if there is one.")

    class Meta:
        db_table = "usage_cost_states"
        indexes = [
            models.Index(fields=["claude_session_id"], name="states_of_conversation"),
            models.Index(fields=["started_ms"], name="states_of_one_start"),
            models.Index(fields=["parent_id"], name="states_of_forks"),
        ]

    def __str__(self) -> str:
        return self.key


class Coverage(models.Model):
    """How well a conversation's side requests are known. Without a row, its total is a lower bound."""

    claude_session_id = models.CharField(primary_key=True, max_length=36)
    heard = models.TextField(default="{}", help_text="The times in which no event was lost, as JSON.")
    is_whole = models.BooleanField(default=False, help_text="Events or a cost state cover every response.")

    class Meta:
        db_table = "usage_coverage"

    def __str__(self) -> str:
        return self.claude_session_id


class Attribution(models.Model):
    """Whose spending a conversation is, from one moment until its next row. It is never changed."""

    # Plain values, so that nothing that is deleted gives its spending back.
    claude_session_id = models.CharField(max_length=36, db_index=True)
    since = models.BigIntegerField(help_text="Seconds since the epoch, or zero from its start.")
    session_id = models.BigIntegerField(db_index=True)
    user_id = models.BigIntegerField(null=True, db_index=True)
    username = models.CharField(max_length=150, blank=True, help_text="For when the user is deleted.")
    project_id = models.BigIntegerField(null=True, db_index=True)
    shared_budget_id = models.BigIntegerField(null=True, db_index=True)
    ancestors = models.TextField(blank=True, help_text="The sessions above its own, as /1//5/.")

    class Meta:
        db_table = "usage_attributions"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.claude_session_id} since {self.since}"
