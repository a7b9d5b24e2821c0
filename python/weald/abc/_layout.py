"""Results as labelled tables of text."""

from collections.abc import Iterable, Mapping, Sequence

MOST_ROWS = 20


def _text(cell: object) -> str:
    return f"{cell:.5g}" if isinstance(cell, float) else str(cell)


def table(
    corner: str, rows: Iterable[object], columns: Iterable[tuple[str, Iterable[object]]]
) -> str:
    """`rows` labels the rows, under `corner`. Each column has a heading and its cells."""
    texts = [[name, *map(_text, cells)] for name, cells in [(corner, rows), *columns]]
    hidden = len(texts[0]) - 1 - MOST_ROWS
    texts = [column[: 1 + MOST_ROWS] for column in texts]
    first, *others = (max(map(len, column)) for column in texts)
    lines = [
        "  ".join([label.ljust(first), *map(str.rjust, cells, others)])
        for label, *cells in zip(*texts, strict=True)
    ]
    return "\n".join([*lines, f"... and {hidden:,} more"] if hidden > 0 else lines)


def ranked(names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    """The values by name, from the greatest in size down."""
    return dict(sorted(zip(names, values, strict=True), key=lambda item: -abs(item[1])))


def leaders(importance: Mapping[str, float]) -> str:
    return "Most important: " + ", ".join(list(importance)[:5])
