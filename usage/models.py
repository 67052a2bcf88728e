from django.db import models

USAGE_TOPIC = "usage"
BUCKETS = ("input", "output", "cache_read", "cache_write_5m", "cache_write_1h")
SLICE_S = 15 * 60  # every time zone's days and hours start on a multiple of this
PROMPT_BAND = 100_000  # and every price tier on a multiple of this
TOP_BAND = 20


class Spending(models.Model):
    # Plain values, so that nothing that is deleted takes its spending along.
    claude_session_id = models.CharField(max_length=36, blank=True)
    account_id = models.BigIntegerField()
    model = models.CharField(max_length=200)
    terms = models.SmallIntegerField(help_text="Fast mode and so on: the bits in claude_code.records_usage.")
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
    advice = models.TextField(blank=True, help_text="Advisors' charges, as JSON.")
    distance = models.SmallIntegerField(help_text="The bits IN_SUBAGENT and IN_COPY of usage.ledger.")
    seen_ns = models.BigIntegerField(
        help_text="The age of the file that it is credited to, when it was read."
    )

    class Meta:
        db_table = "usage_ledger"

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
