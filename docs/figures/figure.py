"""A figure of the manual: where it stands, and what was measured for it."""

import re
import string
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Figure:
    """A passage of a page, as a format string whose fields are the measured values.

    The first passage that matches is meant, counting from the text ``after``.
    """

    def __init__(self, page: str, passage: str, *values: object, after: str = "") -> None:
        self.path = ROOT / page if page == "README.md" else ROOT / "docs" / page
        self.after = after
        parts = list(string.Formatter().parse(passage))
        specs = [spec or "" for _, field, spec, _ in parts if field is not None]
        self.measured = [format(value, spec) for value, spec in zip(values, specs, strict=True)]
        self.label = passage.format(*values)
        # A page may break its lines anywhere.
        self.pattern = re.compile(
            "".join(
                r"\s+".join(map(re.escape, literal.split(" "))) + ("" if field is None else r"([^|\n]+?)")
                for literal, field, _, _ in parts
            )
        )

    def find(self) -> re.Match[str] | None:
        text = self.path.read_text(encoding="utf-8")
        return self.pattern.search(text, text.index(self.after)) if self.after in text else None

    def write(self, found: re.Match[str]) -> None:
        text = found.string
        for group, value in reversed(list(enumerate(self.measured, 1))):
            text = text[: found.start(group)] + value + text[found.end(group) :]
        self.path.write_text(text, encoding="utf-8")


Figures = Iterator[Figure]
GROUPS: dict[str, Callable[[], Figures]] = {}


def group(measure: Callable[[], Figures]) -> Callable[[], Figures]:
    """Registers a function that measures some figures, under its name."""
    GROUPS[measure.__name__] = measure
    return measure


def rounded(value: float, digits: int = 2) -> str:
    """With so many significant digits, and commas between thousands."""
    return f"{float(f'{value:.{digits}g}'):,.10g}"
