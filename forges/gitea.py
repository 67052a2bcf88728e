"""Gitea's API, which Forgejo shares."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import quote, urljoin

from forges.client import MAX_PAGES
from forges.data import Discussion, ForgeCheck, Labelling, PullRequestFacts, Verdict
from forges.errors import ForgeFailed, NotYet
from forges.forge import Forge, author_of, commit_of, latest_reviews, name_of, remark_of, status_of

PAGE_SIZE = 50
VERDICTS: dict[str, Verdict] = {"APPROVED": "approved", "REQUEST_CHANGES": "changes_requested"}
UNWRITTEN = ("PENDING", "REQUEST_REVIEW")


def headers(token: str) -> dict[str, str]:
    return {"Authorization": f"token {token}", "Accept": "application/json"}


class Gitea(Forge):
    def pull_request(self, number: int) -> PullRequestFacts:
        facts = super().pull_request(number)
        if facts.state == "open":
            return facts
        # Its answer goes on following the branch, and so may name a commit that was never merged.
        return replace(facts, head_commit=self._recorded_head(number))

    def _recorded_head(self, number: int) -> str:
        with self.client.reading():
            found = self.client.get(f"/git/refs/pull/{number:d}/head")
            return commit_of((found[0] if isinstance(found, list) else found)["object"]["sha"])

    def tip(self, branch: str) -> str:
        with self.client.reading():
            return commit_of(self.client.get(f"/branches/{quote(branch)}")["commit"]["id"])

    def merge(self, number: int, *, commit: str, method: str, title: str, body: str) -> None:
        not_ready = NotYet(f"{self.label} is not ready to merge the pull request.", wait_s=2)
        if self._recorded_head(number) != commit:
            raise not_ready
        asked = {"Do": method, "head_commit_id": commit, "MergeTitleField": title, "MergeMessageField": body}
        try:
            self.client.send("POST", f"/pulls/{number:d}/merge", asked)
        except ForgeFailed as failure:
            # After each push it tries the merge in the background, and refuses until that is done.
            if "try again later" in str(failure) or "merge push out of date" in str(failure):
                raise not_ready from None
            raise

    def labellings(self, number: int, since: datetime) -> list[Labelling]:
        added: dict[str, Labelling] = {}
        with self.client.reading():
            for entry in self._timeline(number, since):
                if entry["type"] == "label" and entry["label"]:
                    label = name_of(entry["label"]["name"])
                    added.pop(label, None)
                    if entry["body"] == "1":  # it is empty for a removal
                        added[label] = Labelling(int(entry["id"]), label, author_of(entry))
        return list(added.values())

    def _timeline(self, number: int, since: datetime) -> Iterator[Any]:
        """This list gives neither its length nor a link to its next page."""
        query = {"since": since.isoformat(), "limit": PAGE_SIZE}
        for page in range(1, MAX_PAGES + 1):
            if not (entries := self.client.get(f"/issues/{number:d}/timeline", page=page, **query)):
                return
            yield from entries

    def _is_unlisted_collaborator(self, login: str) -> bool:
        """Its collaborators leave out the owner and the teams. Whoever may write can be an assignee."""
        with self.client.reading():
            return any(user["login"].lower() == login.lower() for user in self.client.get("/assignees"))

    def _list(self, path: str, **query: Any) -> Iterator[Any]:
        return self.client.pages(path, limit=PAGE_SIZE, **query)

    def _open_pulls(self, repository: str, branch: str) -> Iterator[Any]:
        return self._list("/pulls", state="open")

    def _checks(self, commit: str) -> list[ForgeCheck]:
        # Its own Actions give a link without the host.
        return [
            status_of(one, one["status"], one["target_url"] and urljoin(one["url"], one["target_url"]))
            for one in self._list(f"/commits/{commit}/status", within="statuses")
        ]

    def _discussion(self, number: int) -> Discussion:
        path = f"/pulls/{number:d}/reviews"
        reviews = [review for review in self._list(path) if review["state"] not in UNWRITTEN]
        remarks = [remark_of("comment", one) for one in self.client.get(f"/issues/{number:d}/comments")]
        for review in reviews:
            remarks.append(remark_of("review", review))
            on_lines = (
                self.client.get(f"{path}/{review['id']:d}/comments") if review["comments_count"] else []
            )
            remarks += [
                remark_of("line", one, one["position"] or one["original_position"])
                for one in on_lines
                if not one["resolver"]
            ]
        return Discussion(latest_reviews(reviews, VERDICTS), remarks)
