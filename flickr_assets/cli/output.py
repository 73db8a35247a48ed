"""Prints results. Values are always plain text: never markup, control codes or formulas."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence


def plain(value: object) -> str:
    """A value as one line that cannot drive the terminal."""
    if value is None:
        return "NULL"
    text = str(value)
    if isinstance(value, float):
        # Six digits are enough for a share, and not for a count or a latitude.
        text = f"{value:.6g}" if abs(value) < 1 else f"{round(value, 6):.15g}"
    return text if text.isprintable() else "".join(_visible(character) for character in text)


def spreadsheet_safe(value: object) -> object:
    """A CSV cell that no spreadsheet runs: text that could start a formula gets an apostrophe."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, with numbers to the right. Rich would cost a quick command half its time."""
    values = list(rows)
    lines = [[plain(value) for value in row] for row in (headings, *values)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    is_number = [
        any(type(row[place]) in (int, float) for row in values) for place in range(len(headings))
    ]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = []
        for text, width, to_right in zip(line, widths, is_number, strict=True):
            gap = " " * (width - _width(text))
            cells.append(gap + text if to_right else text + gap)
        print("  ".join(cells).rstrip())


def print_error(message: object) -> None:
    print("\n".join(plain(line) for line in str(message).splitlines()), file=sys.stderr)


def _visible(character: str) -> str:
    return repr(character)[1:-1] if unicodedata.category(character) == "Cc" else character


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
