"""What `commander usage` prints. It is plain JSON, so that it can come from another process."""

from typing import TextIO, TypedDict

FORMAT = 1
WIDTH_IN_A_PIPE = 160


class Table(TypedDict):
    """A label and then numbers, in each of its lines."""

    header: list[str]
    rows: list[list[str]]
    footer: list[str]


class Output(TypedDict):
    format: int
    text: str  # printed as it is
    tables: list[Table]
    notes: list[str]  # below the tables
    problems: list[str]  # for standard error


def show(output: Output, stream: TextIO) -> None:
    """Prints all but the problems."""
    stream.write(output["text"])
    if output["tables"]:
        _draw(output["tables"], output["notes"], stream)


def _draw(tables: list[Table], notes: list[str], stream: TextIO) -> None:
    from rich import box, console, table

    width = None if stream.isatty() else WIDTH_IN_A_PIPE
    terminal = console.Console(file=stream, markup=False, emoji=False, highlight=False, width=width)
    for words in tables:
        label, *numbers = zip(words["header"], words["footer"], strict=True)
        drawn = table.Table(
            table.Column(*label, overflow="fold"),
            *(table.Column(*texts, justify="right", no_wrap=True) for texts in numbers),
            box=box.SIMPLE,
            show_footer=True,
            collapse_padding=True,
        )
        for row in words["rows"]:
            drawn.add_row(*row)
        terminal.print(drawn)
    for note in notes:
        terminal.print(note)
