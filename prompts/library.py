"""Saves, finds and counts the uses of prompts."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from claude_code.terminal import paste
from common.errors import NotFound, Refusal, TooLarge
from core import audit, changes
from core.fulltext import Document, FullTextIndex, Query
from core.fulltext.parts import has_part
from prompts import models
from prompts.models import LIBRARY_TOPIC, SavedPrompt

INDEX = FullTextIndex("prompt_text")


def matching(
    *, q: str = "", tag: str = "", project: int | None = None, scope: str = ""
) -> QuerySet[SavedPrompt]:
    """The saved prompts that match, most used first.

    A project's list has the global ones too, unless `scope` names one of the two.
    """
    prompts = SavedPrompt.objects.all()
    if project is not None:
        prompts = prompts.filter(Q(project=project) | Q(project=None))
    if scope:
        prompts = prompts.filter(project__isnull=scope == "global")
    if tag:
        prompts = prompts.filter(_tagged(tag))
    if q:
        prompts = prompts.filter(INDEX.matches(Query.parse(q)) | _tagged(q) | has_part("title", q))
    return prompts


def _tagged(tag: str) -> Q:
    """A filter for prompts that have this whole tag, in any case."""
    rows = SavedPrompt.objects.values_list("pk", "tags")
    return Q(pk__in=[pk for pk, tags in rows if tag.casefold() in map(str.casefold, tags)])


def check_caps(fields: dict[str, Any]) -> None:
    """Refuses a prompt that is past a size limit.

    Takes any JSON, so that it can run before a slower check of the shape.
    """
    tags = fields["tags"] if isinstance(fields.get("tags"), list) else []
    if len(tags) > models.MAX_TAGS:
        raise TooLarge(f"There are {len(tags)} tags, and the limit is {models.MAX_TAGS}.", field="tags")
    texts = [
        ("title", "The title", fields.get("title"), models.MAX_TITLE),
        ("body", "The body", fields.get("body"), models.MAX_BODY),
        ("category", "The category", fields.get("category"), models.MAX_CATEGORY),
        *(("tags", "A tag", tag, models.MAX_TAG) for tag in tags),
    ]
    for field, what, text, limit in texts:
        if isinstance(text, str) and len(text) > limit:
            raise TooLarge(
                f"{what} has {len(text)} characters, and the limit is {limit}. Shorten it.", field=field
            )


@transaction.atomic
def save(*, actor: audit.Actor, prompt_id: int | None = None, **fields: Any) -> SavedPrompt:
    check_caps(fields)
    prompt = _locked(prompt_id) if prompt_id else SavedPrompt(created_by=audit.name_of(actor))
    for name, value in fields.items():
        setattr(prompt, name, value)
    if not paste.skeleton(prompt.body):
        raise Refusal("The body has no visible text.")
    prompt.tags = list(dict.fromkeys(filter(None, prompt.tags)))
    prompt.save()
    INDEX.add([Document(prompt.pk, "\n".join([prompt.title, prompt.body, prompt.category, *prompt.tags]))])
    _record(actor, "library.change" if prompt_id else "library.create", prompt)
    return prompt


@transaction.atomic
def count_use(*, actor: audit.Actor, prompt_id: int) -> SavedPrompt:
    SavedPrompt.objects.filter(pk=prompt_id).update(use_count=F("use_count") + 1, last_used_at=timezone.now())
    prompt = _locked(prompt_id)
    _record(actor, "library.use", prompt)
    return prompt


@transaction.atomic
def delete(*, actor: audit.Actor, prompt_id: int) -> None:
    prompt = _locked(prompt_id)
    _record(actor, "library.delete", prompt)
    INDEX.remove([(prompt.pk, 0)])
    prompt.delete()


def _locked(prompt_id: int) -> SavedPrompt:
    if prompt := SavedPrompt.objects.select_for_update().filter(pk=prompt_id).first():
        return prompt
    raise NotFound("There is no such prompt. It may have been deleted.")


def _record(actor: audit.Actor, action: str, prompt: SavedPrompt) -> None:
    audit.record(actor, action, prompt)
    changes.announce(LIBRARY_TOPIC)
