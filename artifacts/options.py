"""This app's settings."""

import os

from django.core.exceptions import ValidationError

from claude_code.transcript import artifact_kinds
from claude_code.transcript.records import storable
from core.options import Option

PROJECTS = "projects"


def _check_kinds(names: list[object]) -> None:
    for name in names:
        if name not in artifact_kinds.NAMES:
            raise ValidationError(f"{name!r} is no kind. Choose from {', '.join(artifact_kinds.NAMES)}.")


def _check_roots(roots: list[object]) -> None:
    for root in roots:
        is_path = isinstance(root, str) and storable(root) == root and os.path.isabs(os.path.expanduser(root))
        if root != PROJECTS and not is_path:
            raise ValidationError(
                f'{root!r} is not a whole path. Give a list such as ["projects", "/srv/out"].'
            )


KINDS: Option[list[str]] = Option(
    "artifact_kinds",
    [kind.name for kind in artifact_kinds.KINDS if kind.is_default],
    "The kinds of artifact that are captured. Add generic-url for every address in an agent's replies.",
    check=_check_kinds,
)
ROOTS: Option[list[str]] = Option(
    "artifact_serve_roots",
    [PROJECTS],
    'The folders whose files are stored and served. "projects" stands for each project and its worktrees.',
    check=_check_roots,
)
MAX_BYTES = Option(
    "artifact_serve_max_bytes",
    25 << 20,
    "A larger artifact is neither stored nor served.",
    minimum=1,
    maximum=1 << 30,
)
BATCH_RECORDS = Option(
    "artifact_scan_batch_records",
    500,
    "How many found artifacts a scan gathers before it writes them.",
    minimum=1,
    maximum=6000,
)
PAGE_MAX = Option("screenshots_page_max", 200, "The most screenshots on one page.", minimum=1, maximum=1000)
TAGGER_ENABLED = Option(
    "screenshots_tagger_enabled", True, "Has a model describe and tag each screenshot, at the account's cost."
)
TAGGER_MODEL = Option("screenshots_tagger_model", "haiku", "The model that tags screenshots.")
