"""GitHub's webhook payloads, made from its own description of them."""

import copy
import functools

from tests.support.github import description, resolved

EMPTY = {"string": "", "integer": 1, "number": 1, "boolean": False, "array": []}


def _sample(schema, depth=0):
    """A value with every property that the schema names."""
    schema = resolved(schema)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _sample(choices[-1], depth)
    if "allOf" in schema:
        parts = [_sample(part, depth) for part in reversed(schema["allOf"])]
        return {name: value for part in parts for name, value in part.items()}
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") in EMPTY:
        return EMPTY[schema["type"]]
    properties = schema.get("properties", {}) if depth < 4 else {}
    return {name: _sample(inner, depth + 1) for name, inner in properties.items()}


@functools.cache
def _described(name):
    content = description()["x-webhooks"][name]["post"]["requestBody"]["content"]
    return _sample(content["application/json"]["schema"])


def payload(webhook, site, by="ann", **values):
    """A `__` in a value's name goes one level down. A field that GitHub does not describe is an error."""
    made = copy.deepcopy(_described(webhook))
    usual = {"repository__full_name": "acme/app", "repository__html_url": f"{site}/acme/app"}
    if "issue" in made:
        del made["issue"]["pull_request"]
    for path, value in (usual | {"sender__login": by} | values).items():
        *parents, last = path.split("__")
        holder = functools.reduce(dict.__getitem__, parents, made)
        assert last in holder or path == "issue__pull_request", f"{webhook} has no {path}"
        holder[last] = value
    return made


def labelled(site, number=7, label="agent", **values):
    issue = {"issue__number": number, "issue__title": "Add a greeting", "issue__body": "Say hello."}
    labels = {"label__name": label, "issue__labels": [{"name": "agent"}, {"name": label}]}
    return payload("issues-labeled", site, **(issue | labels | values))
