"""This app's rows are readings, which go unmentioned with their account or session."""

from core.deletion import Declaration, Unlisted

DECLARATIONS: list[Declaration] = [
    Unlisted(
        [
            "accounts_app.AccountState.account",
            "accounts_app.Vitals.session",
            "accounts_app.Vitals.launch",
            "accounts_app.Stall.session",
            "accounts_app.Stall.launch",
        ],
        because="it is only the latest reading",
    ),
]
