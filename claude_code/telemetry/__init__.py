"""Hears of every request that a launched CLI makes, from the OpenTelemetry events that it can send.

Titles, web searches, compaction and recaps are billed, and no transcript records them as responses.

- `launching` points a launch's events at the receiver.
- `events` keeps only their numbers, and `spool` is the file for those.
- `forwarding` finds the user's own collector, to which the node passes them on.
"""
