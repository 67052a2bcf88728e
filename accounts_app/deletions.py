"""This app's rows are readings, which go unmentioned with their account or session."""

from core import deletion

deletion.leave_unlisted(
    "accounts_app.Standing.account",
    "accounts_app.Vitals.session",
    "accounts_app.Stall.session",
    because="it is only the latest reading",
)
