"""Lets an admin form be saved after someone else has saved the same thing.

The page carries the values that it was loaded with. On a POST, the fields that the person changed are laid
over what is stored now, and Django handles the result as if it had been typed. If both people changed one
field, nothing is saved, and the page comes back with both values and a choice.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from django.core import signing
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, QueryDict

from core import diff, edits
from core.admin.form_values import FormValues

LOADED = "_loaded"
RESTORE = "_restore"  # draws a draft from the browser, and saves nothing
CHOICE = "_clash:"
SAVE_BUTTONS = {"_save", "_continue", "_addanother"}
SAVED_COOKIE = "commander_saved"
SALT = "core.admin.stale_forms.v1"


@dataclass(frozen=True)
class ShownClash:
    label: str
    input_name: str
    comparison: diff.Comparison


@dataclass(frozen=True)
class Submission:
    """A POST after the merge. `changed` is None if the page did not say what it was loaded with."""

    data: QueryDict
    loaded: str = ""  # for the page to carry, if it is drawn again
    changed: frozenset[str] | None = None
    clashes: list[ShownClash] = field(default_factory=list)

    @property
    def may_be_saved(self) -> bool:
        return not self.clashes and RESTORE not in self.data

    def edited(self, values: dict[str, Any]) -> dict[str, Any]:
        """Those of `values`, by field name, that the person changed."""
        return {name: value for name, value in values.items() if self.changed is None or name in self.changed}


def stamp(page: FormValues) -> str:
    """The value of a page's `_loaded` input."""
    return signing.dumps(page.shown(), salt=SALT, compress=True)


def merge(data: QueryDict, page: FormValues) -> Submission:
    """Merges what was posted with what is stored. `page` is the form as it would be drawn now."""
    if not data.get(LOADED):
        return Submission(data, stamp(page))
    try:
        loaded = signing.loads(str(data[LOADED]), salt=SALT)
    except signing.BadSignature:
        raise BadRequest("This form was not made by this Commander.") from None
    stored = page.shown()
    loaded = {name: loaded.get(name, value) for name, value in stored.items()}
    edit = {"loaded": loaded, "typed": loaded | page.submitted(data), "stored": stored}
    dropped = {path for path in _paths(edit["typed"]) | _paths(loaded) if data.get(_choice(path)) == "stored"}
    merged = edits.merge(**edit, dropped=dropped)
    return Submission(
        data=page.as_data(merged.values, data),
        loaded=stamp(page),
        changed=frozenset(name for name in stored if merged.values.get(name) != stored[name]),
        clashes=[_shown(clash, page) for clash in merged.clashes],
    )


def report_saved(request: HttpRequest, response: HttpResponse) -> None:
    """Tells the next page's script that the draft of this form can go."""
    if SAVE_BUTTONS & request.POST.keys():
        response.set_cookie(SAVED_COOKIE, "1", max_age=60, samesite="Strict", secure=request.is_secure())


def _paths(values: Any, start: edits.Path = ()) -> set[edits.Path]:
    inner = values.items() if isinstance(values, dict) else ()
    return {start}.union(*(_paths(value, (*start, key)) for key, value in inner))


def _choice(path: edits.Path) -> str:
    return CHOICE + signing.b64_encode(json.dumps(path).encode()).decode()


def _shown(clash: edits.Clash, page: FormValues) -> ShownClash:
    label, stored = page.describe(clash.path, clash.stored)
    _, typed = page.describe(clash.path, clash.typed)
    return ShownClash(label, _choice(clash.path), diff.side_by_side(stored, typed))
