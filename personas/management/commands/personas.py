import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from claude_code.definitions import frontmatter
from core import audit
from core.commands import ServiceCommand
from personas import registry
from personas import verbs as more_verbs
from personas.exchange import companions, files, importing
from personas.models import Persona


class Command(ServiceCommand):
    help = (
        "Export personas as Markdown files, or import those and Claude Code's agent files. Evaluate a change."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        export = verbs.add_parser("export", help="write one <id>.md for each persona, and your workflows")
        export.add_argument("folder", type=Path, nargs="?", default=Path("personas"))
        export.add_argument("ids", nargs="*", metavar="ID", help="only these personas")
        take = verbs.add_parser("import", help="show what would change, then change all of it or nothing")
        take.add_argument(
            "paths", type=Path, nargs="+", metavar="PATH", help="a .md file, or a folder of them"
        )
        take.add_argument("--dry-run", action="store_true", help="only show what would change")
        take.add_argument("--yes", "-y", action="store_true", help="do not ask first, even in a terminal")
        for name, added in more_verbs.registered.items():
            added.add_arguments(verbs.add_parser(name, help=added.help, description=added.help))

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        try:
            if verb == "export":
                self._export(options["folder"], options["ids"])
            elif verb in more_verbs.registered:
                more_verbs.registered[verb].run(self, options)
            else:
                self._import(options["paths"], dry_run=options["dry_run"], ask=not options["yes"])
        except OSError as error:
            raise CommandError(str(error)) from None

    def _export(self, folder: Path, ids: list[str]) -> None:
        personas = [registry.get(persona_id) for persona_id in ids] or list(Persona.objects.all())
        folder.mkdir(parents=True, exist_ok=True)
        for persona in personas:
            (folder / f"{persona.pk}.md").write_bytes(files.render(persona).encode())
        others = {} if ids else companions.exported()
        for path, text in others.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(text.encode())
        self.stdout.write(f"Exported {len(personas) + len(others)} to {folder}.")

    def _import(self, paths: list[Path], *, dry_run: bool, ask: bool) -> None:
        incoming = self._read(paths)
        outcomes = importing.run(actor=audit.COMMAND_LINE, incoming=incoming, preview=True)
        for outcome in outcomes:
            self.stdout.write(f"{outcome.action} {outcome.persona_id} ({outcome.file})")
            for line in [*outcome.diff(), *(f"Note: {note}" for note in outcome.notes)]:
                self.stdout.write(f"    {_without_controls(line)}")
        counts = Counter(outcome.action for outcome in outcomes)
        summary = f"{counts['create']} new, {counts['update']} changed, {counts['unchanged']} unchanged"
        if dry_run or counts["unchanged"] == len(outcomes):
            self.stdout.write(f"{summary}. Nothing was written.")
            return
        if ask and sys.stdin.isatty() and input(f"{summary}. Import? [y/N] ").lower() not in ("y", "yes"):
            raise CommandError("Nothing was imported.")
        shown = importing.fingerprint(outcomes)
        importing.run(actor=audit.COMMAND_LINE, incoming=incoming, preview=False, shown=shown)
        self.stdout.write(f"Imported: {summary}.")

    def _read(self, paths: list[Path]) -> list[importing.File]:
        incoming, problems = [], []
        for path in dict.fromkeys(file for given in paths for file in _markdown_in(given)):
            name = _without_controls(str(path))
            try:
                incoming.append((name, frontmatter.content_of(path)))
            except frontmatter.Unreadable as error:
                problems.append(f"{name} {error}")
        if problems:
            raise importing.BadFiles(problems)
        return incoming


def _markdown_in(path: Path) -> list[Path]:
    if path.suffix.lower() == ".zip" and path.is_file():
        raise CommandError(f"Unpack {path} and give its folder, or upload it in admin.")
    if not path.is_dir():
        return [path]
    return [file for file in sorted(path.rglob("*")) if files.is_candidate(file.relative_to(path))]


def _without_controls(text: str) -> str:
    """A file's escape sequences could hide lines of its own preview."""
    return "".join(mark if mark.isprintable() or mark == "\t" else ascii(mark)[1:-1] for mark in text)
