"""Tables and paragraphs as plain text."""

import textwrap
from collections.abc import Iterable, Sequence

from cumem.text.console import printable

_WIDTH = 96


def paragraph(text: str, indent: str = "") -> list[str]:
    return labelled(indent, text)


def labelled(label: str, text: str) -> list[str]:
    """A paragraph that hangs beside its label."""
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(rows: Iterable[Sequence[str]], alignment: str) -> list[str]:
    """`alignment` has `<` or `>` for each column. No cell is ever cut or wrapped."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "".join(
            f"  {cell:{side}{width}}"
            for cell, side, width in zip(row, alignment, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def page(sections: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        "".join(f"{printable(line)}\n" for line in section) for section in sections if section
    )
