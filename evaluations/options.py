"""This app's settings."""

from core.options import Option
from node.checkouts.data import SLOTS

MAX_RUNNING = Option(
    "max_evaluation_runs", 3, "How many runs of evaluations work at once.", minimum=1, maximum=SLOTS
)
TIME_LIMIT_S = Option(
    "evaluation_run_timeout_s",
    1800,
    "How long an agent may work on a case. Then it is stopped, and the check judges what it has done.",
    minimum=1,
    maximum=86_400,
)
