"""Export and import in admin."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from django.contrib import messages
from django.core import signing
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from claude_code.definitions import frontmatter, skills
from common.errors import Refusal
from core import diff
from personas.admin.pages import page
from personas.exchange import files, importing
from personas.models import Persona

SALT = "personas.import"


def _download(content: bytes, name: str, kind: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type=kind, headers={"Content-Disposition": disposition})


def as_markdown(persona: Persona) -> HttpResponse:
    return _download(files.render(persona).encode(), f"{persona.pk}.md", "text/markdown; charset=utf-8")


def as_zip(
    personas: Iterable[Persona], others: Mapping[str, str], *, name: str = "personas.zip"
) -> HttpResponse:
    """`others` has the text of more files, by their paths."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for persona in personas:
            archive.writestr(f"{persona.pk}.md", files.render(persona))
        for path, text in others.items():
            archive.writestr(path, text)
    return _download(content.getvalue(), name, "application/zip")


def import_view(
    request: HttpRequest, *, title: str = "Import personas", model: type[Model] = Persona
) -> HttpResponse:
    """The page belongs to `model`'s list, and takes the same files wherever it is."""
    opts = model._meta
    try:
        if request.method != "POST":
            return page(request, "import", title, opts=opts)
        if "previewed" in request.POST:
            _confirm(request)
            return redirect(f"admin:{opts.app_label}_{opts.model_name}_changelist")
        incoming = _uploaded(request)
        outcomes = importing.run(actor=request.user, incoming=incoming, preview=True)
    except Refusal as refusal:
        return page(
            request, "import", title, problems=str(refusal).splitlines(), status=refusal.status, opts=opts
        )
    # The files travel with the form, so that the server keeps nothing between the two steps.
    carried = [importing.fingerprint(outcomes), [(name, content.decode()) for name, content in incoming]]
    changing = [outcome for outcome in outcomes if outcome.action != "unchanged"]
    return page(
        request,
        "import",
        title,
        opts=opts,
        previewed=signing.dumps(carried, salt=SALT, compress=True),
        noun="file" if any(" " in outcome.persona_id for outcome in changing) else "persona",
        changes=[(outcome, diff.side_by_side(outcome.before, outcome.after)) for outcome in changing],
        unchanged=[outcome for outcome in outcomes if outcome.action == "unchanged"],
    )


def _uploaded(request: HttpRequest) -> list[importing.File]:
    incoming, problems = [], []
    for upload in request.FILES.getlist("files"):
        name = upload.name or ""
        if not name.lower().endswith(".zip"):
            incoming.append((name, upload.read(frontmatter.MAX_BYTES + 1)))
            continue
        try:
            members = skills.unpack(upload).items()
        except frontmatter.Unreadable as error:
            problems.append(f"{name} {error}")
        else:
            incoming += [member for member in members if files.is_candidate(PurePosixPath(member[0]))]
    if problems:
        raise importing.BadFiles(problems)
    return incoming


def _confirm(request: HttpRequest) -> None:
    try:
        shown, texts = signing.loads(request.POST["previewed"], salt=SALT)
    except signing.BadSignature:
        raise Refusal("The preview is no longer valid. Choose the files again.") from None
    incoming = [(name, text.encode()) for name, text in texts]
    outcomes = importing.run(actor=request.user, incoming=incoming, preview=False, shown=shown)
    imported = [outcome.persona_id for outcome in outcomes if outcome.action != "unchanged"]
    messages.success(request, f"Imported {len(imported)}: {', '.join(imported[:20])}")
