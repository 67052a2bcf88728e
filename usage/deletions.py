"""The ledger outlives every account and session."""

from core.deletion import Declaration, Unlisted

DECLARATIONS: list[Declaration] = [
    Unlisted(
        ["usage.LedgerEntry.account_id", "usage.Slice.account_id", "usage.StoredCostState.account_id"],
        because="its cost stays",
    ),
    Unlisted(
        [f"usage.Attribution.{name}_id" for name in ("session", "user", "project", "shared_budget")],
        because="what was spent stays spent",
    ),
]
