"""The card on which a person confirms one commit of a fork's pull request."""

from django.utils import timezone

from core import audit
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from starters import history
from starters.models import Start
from worktrees.pull_requests import FoundPullRequest

KIND = "trigger_fork"
CONFIRM = Action("confirm", "Run this commit", "primary")
DECLINE = Action("decline", "Do not run it")


def ask(start: Start, pull: FoundPullRequest) -> None:
    number, commit, trigger = pull.head.number, pull.head.commit, start.starter
    history.update(
        start, state=Start.State.CONFIRMING, detail=f"A person must confirm the fork's commit {commit[:12]}."
    )
    moved = "It has changed since it was confirmed. " if start.confirmed_commit else ""
    text = (
        f"{start.sender} set off the trigger “{trigger}” for pull request #{number}, which is from a fork. "
        f"{moved}Its hooks, settings and set-up would run on the machine of {trigger.project.name}, "
        "so read this commit first."
    )
    facts = {"Commit": commit, "Title": pull.title, "Author": pull.author, "Address": pull.url or start.url}
    cards.show(
        kind=KIND,
        key=_key(start.pk, commit),
        title="Run a fork's code?",
        summary=f"Pull request #{number} of {trigger.project.name}, at commit {commit}.",
        details={
            "text": text,
            "inputs": "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact),
        },
        actions=[CONFIRM, DECLINE],
    )


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    """A confirmed delivery is screened again, so a fork that has moved on gets a new card."""
    start_id, commit = card.key.split()
    for start in Start.objects.filter(pk=int(start_id), state=Start.State.CONFIRMING, commit=commit):
        if given.decision == CONFIRM.id:
            history.update(
                start, state=Start.State.WAITING, detail="", confirmed_commit=commit, due_at=timezone.now()
            )
        else:
            detail = f"{audit.name_of(actor)} declined the fork's commit {commit[:12]}."
            history.decide(start, Start.State.SKIPPED, detail)


def withdraw_needless() -> None:
    """Takes away each card whose delivery has been decided, or deleted."""
    if shown := list(cards.pending().filter(kind=KIND).defer("details")):
        asking = Start.objects.filter(state=Start.State.CONFIRMING).values_list("pk", "commit")
        needed = {_key(start_id, commit) for start_id, commit in asking}
        for card in shown:
            if card.key not in needed:
                cards.close(card)


def _key(start_id: int, commit: str) -> str:
    return f"{start_id} {commit}"
