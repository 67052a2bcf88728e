"""This app's settings."""

from core.options import Option

MAX_RUNNING_WORKFLOWS = Option(
    "max_running_workflows",
    10,
    "How many workflow runs work at once. The others are queued. One that waits for a person does not count.",
    minimum=1,
    maximum=100,
)
