"""GitHub's REST API."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from forges.data import CheckState, Discussion, ForgeCheck, Verdict
from forges.errors import ForgeFailed, NotYet
from forges.forge import Forge, commit_of, latest_reviews, link_of, name_of, remark_of, status_of, text_of
from vault.integrations.calls import bearer

PAGE_SIZE = 100
MAX_ANNOTATIONS = 20
VERDICTS: dict[str, Verdict] = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes_requested"}
CONCLUSIONS: dict[str, CheckState] = {"success": "passed", "neutral": "skipped", "skipped": "skipped"}


def headers(token: str) -> dict[str, str]:
    return bearer(token) | {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class GitHub(Forge):
    def tip(self, branch: str) -> str:
        with self.client.reading():
            return commit_of(self.client.get(f"/git/ref/heads/{quote(branch)}")["object"]["sha"])

    def merge(self, number: int, *, commit: str, method: str, title: str, body: str) -> None:
        asked = {"sha": commit, "merge_method": method, "commit_title": title, "commit_message": body}
        try:
            self.client.send("PUT", f"/pulls/{number:d}/merge", asked)
        except ForgeFailed as failure:
            if "Base branch was modified" in str(failure):
                raise NotYet("The base moved while GitHub was merging.", wait_s=2) from None
            raise

    def _list(self, path: str, **query: Any) -> Iterator[Any]:
        return self.client.pages(path, per_page=PAGE_SIZE, **query)

    def _open_pulls(self, repository: str, branch: str) -> Iterator[Any]:
        return self._list("/pulls", state="open", head=f"{repository.partition('/')[0]}:{branch}")

    def _checks(self, commit: str) -> list[ForgeCheck]:
        statuses = self._list(f"/commits/{commit}/status", within="statuses")
        runs = self._list(f"/commits/{commit}/check-runs", within="check_runs")
        return [
            *(status_of(status, status["state"], status["target_url"]) for status in statuses),
            *map(self._check_run, runs),
        ]

    def _check_run(self, run: Mapping[str, Any]) -> ForgeCheck:
        state = CONCLUSIONS.get(run["conclusion"], "failed") if run["status"] == "completed" else "running"
        output = run["output"]
        parts = [output["title"]]
        if state == "failed":
            annotations = self._annotations(run["id"]) if output["annotations_count"] else ""
            parts += [output["summary"], annotations, output["text"]]
        return ForgeCheck(
            id=f"run-{run['id']:d}",
            name=name_of(run["name"]),
            state=state,
            text=text_of("\n\n".join(filter(None, parts))),
            url=link_of(run["html_url"] or run["details_url"]),
        )

    def _annotations(self, run_id: int) -> str:
        found = itertools.islice(self._list(f"/check-runs/{run_id:d}/annotations"), MAX_ANNOTATIONS)
        return "\n".join(f"{one['path']}:{one['start_line']}: {one['message'] or ''}" for one in found)

    def _discussion(self, number: int) -> Discussion:
        reviews = list(self._list(f"/pulls/{number:d}/reviews"))
        unsent = {review["id"] for review in reviews if review["state"] == "PENDING"}
        remarks = [remark_of("review", review) for review in reviews if review["id"] not in unsent]
        remarks += [remark_of("comment", one) for one in self._list(f"/issues/{number:d}/comments")]
        remarks += [
            remark_of("line", one, one.get("original_line"))
            for one in self._list(f"/pulls/{number:d}/comments")
            if one["pull_request_review_id"] not in unsent
        ]
        return Discussion(latest_reviews(reviews, VERDICTS), remarks)
