"""What `commander usage` prints. It is plain JSON, so that it can come from another process."""

from typing import TextIO, TypedDict

FORMAT = 1
WIDTH_IN_A_PIPE = 160
EDGES, GAP = 2, 2  # the spaces that rich adds to each line, and to each cell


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


def load_drawing() -> None:
    """Loads what draws tables, for a command that would otherwise only wait."""
    import rich.console
    import rich.table  # noqa: F401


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
        if _width_of(words) <= terminal.width:  # rich draws a few tall cells far sooner than many small ones
            drawn.add_row(*map("\n".join, zip(*words["rows"], strict=True)))
        else:
            for row in words["rows"]:
                drawn.add_row(*row)
        terminal.print(drawn)
    for note in notes:
        terminal.print(note)


def _width_of(table: Table) -> int:
    """The columns that it takes on a screen if no label is folded."""
    from rich.cells import cell_len

    columns = zip(table["header"], *table["rows"], table["footer"], strict=True)
    return EDGES + sum(GAP + max(map(cell_len, column)) for column in columns)
