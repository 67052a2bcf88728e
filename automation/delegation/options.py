"""The limits on children. Each counts all that are below one session which no agent started."""

from core.options import Option

MAX_DEPTH = Option(
    "children_max_depth", 2, "How many levels of children a session may have. 0 allows none.", maximum=5
)
MAX_RUNNING = Option(
    "children_max_running", 8, "How many children may run at once below one session.", minimum=1, maximum=100
)
MAX_A_DAY = Option(
    "children_max_a_day",
    50,
    "How many children may be started below one session in 24 hours.",
    minimum=1,
    maximum=1000,
)
