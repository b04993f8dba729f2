"""A table's row as one string, which NumPy parses faster than a list of cells."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")

#: The separator inside a `Row`, whichever one the file used.
GAP = "\0"


_HEAD_ROWS, _HEAD_CHARACTERS = 300, 300_000


class Row(NamedTuple):
    line: int
    text: str

    @property
    def cells(self) -> list[str]:
        """Without the empty ones at the end."""
        return [cell.strip() for cell in self.text.rstrip(GAP + " ").split(GAP)]


def join(cells: Iterable[str]) -> str:
    return GAP.join(cell.replace(GAP, "") for cell in cells)


def has_content(text: str) -> bool:
    return bool(text.strip(GAP + " \t\n\xa0\x1a"))


def take_head(items: Iterator[T], length: Callable[[T], int]) -> list[T]:
    """Enough of a table's start to tell its layout."""
    head, characters = [], 0
    for item in items:
        head.append(item)
        characters += length(item)
        if len(head) >= _HEAD_ROWS or (characters > _HEAD_CHARACTERS and len(head) >= 20):
            break
    return head
