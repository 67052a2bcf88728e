"""A hook for MkDocs, which shows the repository's changelog as a page of the manual."""

from pathlib import Path

from mkdocs.structure.pages import Page

CHANGELOG = Path(__file__).resolve().parents[1] / "CHANGELOG.md"


def on_page_markdown(markdown: str, *, page: Page, **_: object) -> str:
    if page.file.src_uri == "changelog.md":
        return CHANGELOG.read_text().replace("](docs/", "](")
    return markdown
