"""Reads a skill from a folder, a zip or one Markdown file."""

import os
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from claude_code.definitions import frontmatter
from claude_code.definitions.frontmatter import Unreadable
from claude_code.launching.launch import Executable

MAX_BYTES = 25 * 1024 * 1024
MAX_FILES = 2000
MAX_DESCRIPTION = 1024
MAIN_FILES = ("skill.md", "readme.md")
PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
CLUTTER = {".git", "__MACOSX", ".DS_Store", "__pycache__", "node_modules", ".venv"}


@dataclass(frozen=True)
class Skill:
    """A skill's main file, parsed, and its other files."""

    title: str
    description: str
    fields: dict[str, Any]
    body: str
    files: dict[str, bytes]  # all but the main one


def kind_of(path: Path) -> str | None:
    if path.is_dir():
        return "dir"
    return {".zip": "zip", ".md": "md"}.get(path.suffix.lower()) if path.is_file() else None


def find(folder: Path) -> list[Path]:
    """The packs directly in a skills folder. A hidden one counts only if the CLI would load it."""
    return [
        path
        for path in sorted(folder.iterdir())
        if kind_of(path) and path.name not in CLUTTER
        if os.path.isfile(path / "SKILL.md") or not (path.name.startswith(".") or _is_bare_plugin(path))
    ]


def find_in_plugins(folder: Path) -> list[Path]:
    """The skills of the plugins that lie in a skills folder."""
    plugins = [path for path in sorted(folder.iterdir()) if os.path.isfile(path / PLUGIN_MANIFEST)]
    return [main.parent for plugin in plugins for main in sorted(plugin.glob("skills/*/SKILL.md"))]


def _is_bare_plugin(path: Path) -> bool:
    """Whether a folder is a plugin that is not a pack itself."""
    return os.path.isfile(path / PLUGIN_MANIFEST) and not any(
        name.lower() in MAIN_FILES for name in os.listdir(path)
    )


def read(path: Path, *, whole: bool = True) -> Skill:
    """Reads a skill. Without `whole` the pack is checked, but only its main file is read."""
    kind = kind_of(path)
    if kind is None:
        raise Unreadable(f"is no longer at {path}.")
    try:
        if kind == "md":
            files = {"SKILL.md": frontmatter.content_of(path)}
        else:
            files = dict(_folder(path, whole)) if kind == "dir" else unpack(path, whole=whole)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error}.") from None
    by_lower_name = {name.lower(): name for name in files}
    main = next((by_lower_name[name] for name in MAIN_FILES if name in by_lower_name), None)
    if main is None:
        raise Unreadable("has no SKILL.md or README.md at its top.")
    try:
        document = frontmatter.parse(files.pop(main), like_cli=True)
    except frontmatter.BadHeader as error:  # the CLI ignores the block, and loads the skill
        document = frontmatter.MarkdownFile({}, error.body)
    body, description = document.body.strip(), document.fields.get("description")
    if not description or isinstance(description, list | dict):
        description = body.partition("\n")[0].lstrip("# ")
    if not (body or description):
        raise Unreadable("has no instructions in it.")
    return Skill(
        title=_one_line(document.fields.get("name") or "")[:200],
        description=_one_line(description)[:MAX_DESCRIPTION],
        fields=document.fields,
        body=body,
        files={name: data for name, data in files.items() if not name.lower().startswith("skill.md/")},
    )


def _one_line(value: object) -> str:
    return " ".join(str(value).replace("\0", "").split())


def _require_within_limits(count: int, size: int) -> None:
    if count > MAX_FILES:
        raise Unreadable(f"has more than the limit of {MAX_FILES} files.")
    if size > MAX_BYTES:
        raise Unreadable(f"unpacks to more than the limit of {MAX_BYTES >> 20} MB.")


def _with_mode(content: bytes, mode: int) -> bytes:
    return Executable(content) if mode & stat.S_IXUSR else content


def _folder(root: Path, whole: bool) -> Iterator[tuple[str, bytes]]:
    count = size = 0
    # Links are followed, as dotfile managers make them. The limit on entries ends a cycle.
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = sorted(set(subfolders) - CLUTTER)
        count += len(subfolders)
        for path in (Path(folder, name) for name in sorted(set(names) - CLUTTER)):
            if path.is_file():
                facts = path.stat()
                count, size = count + 1, size + facts.st_size
                _require_within_limits(count, size)
                name = path.relative_to(root).as_posix()
                if whole or name.lower() in MAIN_FILES:
                    yield name, _with_mode(path.read_bytes(), facts.st_mode)
        _require_within_limits(count, size)


def unpack(source: Path | IO[bytes], *, whole: bool = True) -> dict[str, bytes]:
    """A zip's files, in memory and within the limits."""
    try:
        return dict(_archive(source, whole))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Unreadable(f"is not a zip that can be unpacked ({error}).") from None


def _archive(source: Path | IO[bytes], whole: bool) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(source) as archive:
        entries = archive.infolist()
        _require_within_limits(len(entries), sum(entry.file_size for entry in entries))
        located = {_safe_name(entry): entry for entry in entries}
        files = {
            name: entry
            for name, entry in located.items()
            if not entry.filename.endswith(("/", "\\")) and not CLUTTER & set(name.parts)
        }
        if clashes := {parent for name in files for parent in name.parents} & files.keys():
            raise Unreadable(f"has both a file and a folder named {min(clashes)}.")
        # Zipping a folder puts everything one level down.
        is_wrapped = len({name.parts[0] for name in files}) == 1 and all(name.parts[1:] for name in files)
        for name, entry in files.items():
            inner = "/".join(name.parts[is_wrapped:])
            if whole or inner.lower() in MAIN_FILES:
                with archive.open(entry) as member:
                    content = member.read(entry.file_size + 1)  # the size in the header may be a lie
                yield inner, _with_mode(content, entry.external_attr >> 16)


def _safe_name(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = PurePosixPath(entry.filename.replace("\\", "/"))
    if name.is_absolute() or ".." in name.parts or str(name)[1:3] == ":/":
        raise Unreadable(f"has an entry that climbs out of its folder: {entry.filename!r}.")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise Unreadable(f"has a link, {entry.filename!r}. Zip the file itself.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
        raise Unreadable("uses an unusual compression. Zip it again with the default one.")
    if len(str(name).encode()) > 255 or not (name.parts or entry.is_dir()):
        raise Unreadable(f"has an entry whose path is empty or over 255 bytes: {entry.filename[:60]!r}.")
    return name
