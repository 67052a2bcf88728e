"""Cuts GitHub's OpenAPI description down to what the tests check, so that they load it quickly.

github_description.py PACKAGE.tgz RESULT.json
"""

import json
import re
import sys
import tarfile
from pathlib import Path
from typing import Any

MEMBER = "package/generated/api.github.com.json"
WITHIN_REPOSITORY = "pulls|commits|check-runs|collaborators|git/ref/|issues/{issue_number}/comments"
KEPT = re.compile(r"/user$|/repos/{owner}/{repo}($|/(" + WITHIN_REPOSITORY + "))")
WEBHOOKS = (
    *("issues-labeled", "issue-comment-created", "pull-request-synchronize"),
    *("pull-request-review-submitted", "push", "workflow-run-completed"),
)
REFERENCE = re.compile(r'"#/components/([^/"]+)/([^/"]+)"')


def cut(whole: dict[str, Any]) -> dict[str, Any]:
    paths = {path: operations for path, operations in whole["paths"].items() if KEPT.match(path)}
    components: dict[str, dict[str, Any]] = {}
    webhooks = {name: whole["x-webhooks"][name] for name in WEBHOOKS}
    unread = [paths, webhooks]
    while unread:
        for kind, name in REFERENCE.findall(json.dumps(unread.pop())):
            if name not in components.setdefault(kind, {}):
                components[kind][name] = whole["components"][kind][name]
                unread.append(components[kind][name])
    return {"info": whole["info"], "paths": paths, "x-webhooks": webhooks, "components": components}


def main(package: str, result: str) -> None:
    with tarfile.open(package) as archive:
        found = next(member for member in archive if member.name == MEMBER)
        content = archive.extractfile(found)
        assert content is not None
        Path(result).write_text(json.dumps(cut(json.load(content))))


if __name__ == "__main__":
    main(*sys.argv[1:])
