"""The ledger outlives every account and session."""

from core import deletion

deletion.leave_unlisted(
    "usage.LedgerEntry.account_id",
    "usage.Slice.account_id",
    "usage.StoredCostState.account_id",
    because="its cost stays",
)
