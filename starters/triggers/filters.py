"""Whether an event passes a trigger's filter. This needs no forge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from starters.triggers.events import REMARKS, Event

FILTER_PARTS = ("event", "label", "sender")
ANYONE = "*"
USUAL_EVENTS = ("issues", "pull_request", "push", "release", *REMARKS)
# An event that is named without an action leaves these out.
ENDINGS = ("closed", "deleted", "dismissed", "unlabeled", "unassigned")


def _folded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.casefold() for name in names)


@dataclass(frozen=True)
class Filter:
    """An empty part allows every usual event, any labels, and the repository's collaborators."""

    events: frozenset[str]
    labels: frozenset[str]
    senders: frozenset[str]

    @classmethod
    def of(cls, stored: Mapping[str, list[str]]) -> "Filter":
        return cls(*(_folded(stored.get(part, ())) for part in FILTER_PARTS))

    def names(self, sender: str) -> bool:
        return sender.casefold() in self.senders

    def wanted_labels(self, event: Event) -> list[str]:
        """Those of an event's labels that can start work."""
        labels = [event.added_label] if event.action == "labeled" and event.added_label else event.labels
        return [label for label in labels if not self.labels or label.casefold() in self.labels]

    def objection(self, event: Event) -> str:
        """Why the event starts nothing, if the filter alone says so."""
        if event.is_from_forge and event.name == "ping":
            return "This was the forge's test of the address, which works."
        is_named_whole = str(event) in self.events
        is_usual = not self.events and (event.name in USUAL_EVENTS or not event.is_from_forge)
        is_covered = (is_usual or event.name in self.events) and event.action not in ENDINGS
        if not (is_named_whole or is_covered):
            return "The filter does not have this event."
        if self.labels and not self.wanted_labels(event):
            return "It does not have the filter's label."
        # Or each edit of a labelled issue would start its work again.
        is_about_item = event.name in ("issues", "pull_request") or not self.events
        needs_adding = self.labels and event.is_from_forge and is_about_item and not is_named_whole
        if needs_adding and event.action != "labeled":
            return "Only adding the label starts work."
        if self.senders and ANYONE not in self.senders and not self.names(event.sender):
            return "The filter does not have this sender."
        return ""
