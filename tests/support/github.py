"""A stand-in for GitHub on loopback. Each request and answer is checked against GitHub's own description."""

import copy
import functools
import hashlib
import json
import re
from urllib.parse import unquote

import jsonschema
import pytest

from tests.support.lab import CHECKOUT
from tests.support.repositories import git
from tests.support.service import Service

DESCRIPTION = CHECKOUT / ".tools/github/openapi.json"
REPOSITORY = "/repos/{owner}/{repo}"
TOKEN = "made-up-github-token"
PAGE_SIZE = 2
RELATIVES = ("parent", "source", "template_repository")  # the example's own do not fit the schema


@functools.cache
def description():
    if not DESCRIPTION.exists():
        pytest.fail("GitHub's OpenAPI description is not installed. Run `scripts/prepare test`.")
    return json.loads(DESCRIPTION.read_text(), object_hook=_with_null)


def _with_null(schema):
    """Turns OpenAPI 3.0's `nullable` into JSON Schema."""
    return {"anyOf": [{"type": "null"}, schema]} if schema.pop("nullable", None) is True else schema


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return description()["components"][kind][name]


def validate(value, schema):
    jsonschema.Draft4Validator({"allOf": [schema], "components": description()["components"]}).validate(value)


def example(path, method="get", under=REPOSITORY):
    """The description's own example of an operation's answer."""
    answer = resolved(description()["paths"][under + path][method]["responses"]["200"])
    first = next(iter(answer["content"]["application/json"]["examples"].values()))
    return copy.deepcopy(resolved(first)["value"])


def operation_of(call):
    """The described operation that a request is for, its path within the repository, and its arguments."""
    for template, operations in sorted(description()["paths"].items(), key=lambda item: item[0].count("{")):
        pattern = re.sub(r"{\w+}", "([^/]+)", template.replace("ref/{ref}", "ref/(.+)"))
        if (found := re.fullmatch(pattern, call.path)) and call.method.lower() in operations:
            arguments = [unquote(one) for one in found.groups()[2:]]
            return operations[call.method.lower()], template.removeprefix(REPOSITORY), arguments
    raise AssertionError(f"GitHub has no {call.method} {call.path}")


def check_request(call, operation):
    assert not operation.get("deprecated")
    assert call.headers["authorization"] == f"Bearer {TOKEN}"
    known = {
        one["name"]: one["schema"]
        for one in map(resolved, operation.get("parameters", []))
        if one["in"] == "query"
    }
    for name, value in call.query.items():
        validate(int(value) if known[name]["type"] == "integer" else value, known[name])
    if call.body:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        validate(json.loads(call.body), schema)
        assert json.loads(call.body).keys() <= schema.get("anyOf", [schema])[-1]["properties"].keys()


class GitHub(Service):
    """Has the repository acme/app, whose branches are those of `bare`."""

    def __init__(self, bare):
        super().__init__()
        self.bare = bare
        self.collaborators = {"robot", "ann"}
        self.pull = None
        self.lists = {}  # by the operation's path, and for checks their commit
        self.interruption = None  # an answer to give instead, whether or not it is described
        self.faults = []
        self.statuses = []
        self.answer = self._checked

    @property
    def integration(self):
        return {"name": "GitHub", "provider": "github", "values": {"base_url": self.url, "token": TOKEN}}

    def add(self, path, within=None, /, commit=None, **fields):
        """Adds an item to a list. What `fields` leaves out comes from the description's example.

        A check belongs to `commit`, or else to the pull request's present head.
        """
        commit = (commit or self._pull()["head"]["sha"]) if within else None
        items = self.lists.setdefault((path, commit), [])
        model = example(path)[within][0] if within else example(path)[0]
        items.append(model | {"id": len(items) + 1} | fields)
        return items[-1]

    def _checked(self, call):
        if self.interruption:
            return self.interruption
        try:
            operation, path, arguments = operation_of(call)
            check_request(call, operation)
            status, body, headers = self._answer(call, path, arguments)
            headers["etag"] = f'"{hashlib.sha256(json.dumps(body).encode()).hexdigest()}"'
            described = resolved(operation["responses"][str(status)])
            if "content" not in described:
                return status, b""
            validate(body, described["content"]["application/json"]["schema"])
        except Exception as fault:
            self.faults.append(fault)
            return 500, {}
        if call.headers.get("if-none-match") == headers["etag"]:
            status, body = 304, b""
        self.statuses.append(status)
        return status, body, headers

    def _answer(self, call, path, arguments):
        asked = json.loads(call.body or "{}")
        match call.method, path:
            case "GET", "":
                found = {name: value for name, value in example("").items() if name not in RELATIVES}
                return 200, found | {"html_url": f"{self.url}/acme/app", "language": None}, {}
            case "GET", "/user":
                return 200, example(path, under="") | {"login": "robot"}, {}
            case "GET", "/collaborators/{username}":
                return 204 if arguments[0] in self.collaborators else 404, None, {}
            case "POST", "/pulls":
                self.pull = example("/pulls/{pull_number}")
                self.pull |= {"labels": [], "requested_teams": []}  # the example's own do not fit the schema
                self.pull |= {
                    "title": asked["title"],
                    "body": asked["body"],
                    "merged": False,
                    "merged_at": None,
                }
                for side in ("head", "base"):
                    self.pull[side]["ref"] = asked[side]
                    self.pull[side]["repo"] |= {"full_name": "acme/app", "id": 7}
                return 201, self._pull(), {}
            case "GET", "/pulls":
                is_open = self.pull and self.pull["state"] == "open"
                is_wanted = is_open and call.query["head"] == f"acme:{self.pull['head']['ref']}"
                return 200, [self._pull()] if is_wanted else [], {}
            case "GET", "/pulls/{pull_number}":
                return (200, self._pull(), {}) if self.pull else (404, {"message": "Not Found"}, {})
            case "GET", "/git/ref/{ref}":
                found = example(path)
                found["object"]["sha"] = git(self.bare, "rev-parse", f"refs/{arguments[0]}")
                return 200, found, {}
            case "PUT", "/pulls/{pull_number}/merge":
                return self._merge(asked)
        return self._page(call, path, arguments[0] if path.startswith("/commits/") else None)

    def _pull(self):
        if self.pull["state"] == "open":
            self.pull["head"]["sha"] = git(self.bare, "rev-parse", self.pull["head"]["ref"])
        return self.pull

    def _merge(self, asked):
        head, base = self._pull()["head"]["sha"], self.pull["base"]["ref"]
        if asked["sha"] != head:
            return 409, {"message": "Head branch was modified. Review and try the merge again."}, {}
        if asked["merge_method"] != "squash":
            return 405, {"message": "Only squash merges are allowed on this repository."}, {}
        tree = git(self.bare, "merge-tree", "--write-tree", base, head)
        message = f"{asked['commit_title']}\n\n{asked['commit_message']}"
        identity = ("-c", "user.name=GitHub", "-c", "user.email=github@example.invalid")
        made = git(self.bare, *identity, "commit-tree", tree, "-p", base, "-m", message)
        git(self.bare, "update-ref", f"refs/heads/{base}", made)
        self.pull |= {"state": "closed", "merged": True, "merge_commit_sha": made}
        return 200, {"sha": made, "merged": True, "message": "Pull Request successfully merged"}, {}

    def _page(self, call, path, commit):
        items, page = self.lists.get((path, commit), []), int(call.query["page"])
        shown = items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        has_more = page * PAGE_SIZE < len(items)
        headers = {"link": f'<{self.url}/repositories/7?page={page + 1}>; rel="next"'} if has_more else {}
        within = {"/commits/{ref}/status": "statuses", "/commits/{ref}/check-runs": "check_runs"}.get(path)
        return 200, example(path) | {within: shown, "total_count": len(items)} if within else shown, headers
